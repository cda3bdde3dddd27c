// The name and the colour of how a run ended, for every surface.
import type { RunSummary } from './summary-schema';
import { spoken } from './words';

export type Tone = 'good' | 'warn' | 'bad' | 'live' | 'plain';

export interface EndingLook {
  /** What runs are counted and filtered by. */
  key: string;
  label: string;
  glyph: string;
  tone: Tone;
}

const LOOKS = new Map<string, [glyph: string, tone: Tone]>([
  ['success', ['✓', 'good']],
  ['running', ['●', 'live']],
  ['paused', ['‖', 'warn']],
  ['replay', ['↺', 'plain']],
  ['idle', ['○', 'plain']],
  ['error_interrupted', ['○', 'plain']],
  ['error_blocked', ['⊘', 'warn']],
  ['error_budget', ['!', 'warn']],
  ['error_unverified', ['?', 'warn']],
]);

/** Also takes a `key` as the ending. */
export function endingOf({ ending, stop }: Pick<RunSummary, 'ending' | 'stop'>): EndingLook {
  // To a reader, a run that was killed and one that was told to stop were both interrupted.
  const key = stop ? 'replay, stuck' : ending === 'interrupted' ? 'error_interrupted' : ending;
  const [glyph, tone] = LOOKS.get(key) ?? ['✕', 'bad'];
  return { key, label: spoken(key), glyph, tone };
}

export const isUnderWay = ({ ending }: Pick<RunSummary, 'ending'>): boolean =>
  ending === 'running' || ending === 'paused';

/** Empty unless the person went back on it. */
export const goneBackText = ({ goneBack }: Pick<RunSummary, 'goneBack'>): string =>
  goneBack ? `${goneBack === 'part' ? 'partly ' : ''}gone back on` : '';
