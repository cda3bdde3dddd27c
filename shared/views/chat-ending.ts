// What the card at the end of a run says, and in which colour.
import type { Level } from '../protocol/proof';
import type { Result } from '../protocol/result';
import { STOP_PRESSED } from '../protocol/stop';
import type { EndingItem } from './chat-items';
import { namingSettings } from './editor-words';
import { LEVEL_MEANINGS, reasonBeside } from './proof-words';

const TITLES: Record<EndingItem['ending'], string> = {
  success: 'Finished',
  error_provider: 'The model could not be used',
  error_internal: 'Headway failed',
  error_stuck: 'Stopped: stuck',
  error_blocked: 'Stopped: blocked',
  error_unverified: 'Not verified',
  error_budget: 'Stopped: out of budget',
  error_interrupted: 'This run was cut off',
  lost: 'This run was cut off',
};

const TONES: Record<Level, EndingItem['tone']> = {
  proven: 'good',
  passing: 'good',
  doubtful: 'warn',
  failing: 'bad',
  unchecked: 'warn',
};

/** Nothing that the model did led to these, so it can simply go on. */
const MISHAPS: EndingItem['ending'][] = ['error_provider', 'error_internal', 'error_interrupted'];

export const LOST_ENDING: EndingItem = {
  kind: 'ending',
  ending: 'lost',
  title: TITLES.lost,
  tone: 'bad',
  reason: 'It left no result.',
  canRetry: true,
};

/** Without what the title and the proof already say. */
function reasonOf(result: Result): string {
  const reason = reasonBeside(result)
    .replace(`Interrupted: ${STOP_PRESSED}`, '')
    .replace(/^Interrupted: (.)/, (_, first: string) => first.toUpperCase())
    .replace(/^(The guard ended the run) \(\w+\)/, '$1')
    .replace(result.proof ? /^The model finished( and every check passed)?\./ : /^The model finished\./, '')
    .trim();
  return result.subtype === 'error_provider' ? namingSettings(reason) : reason;
}

/** Undefined where there was nothing to prove: no file changed, and no check ran. */
function proofOf({ proof, files_changed }: Result): Result['proof'] {
  if (proof?.level !== 'unchecked' || files_changed.length > 0) return proof;
  return proof.checks.some(({ before, after }) => before ?? after) ? proof : undefined;
}

function headOf(result: Result): Pick<EndingItem, 'title' | 'tone'> {
  const { subtype, by_person, permission_denials } = result;
  if (by_person) return { title: 'You stopped the run', tone: 'muted' };
  const title = TITLES[subtype];
  if (subtype !== 'success') return { title, tone: subtype === 'error_interrupted' ? 'warn' : 'bad' };
  const level = proofOf(result)?.level;
  if (level) return { title: `${title}: ${level}`, tone: TONES[level] };
  return { title: result.proof ? 'Answered' : title, tone: permission_denials.length > 0 ? 'warn' : 'muted' };
}

export function endingOf(result: Result): EndingItem {
  const { subtype, by_person, fault, num_turns, duration_ms, files_changed } = result;
  return {
    kind: 'ending',
    ending: subtype,
    ...headOf(result),
    reason: reasonOf(result),
    canRetry: MISHAPS.includes(subtype) && !by_person,
    result: { num_turns, duration_ms, files_changed, fault, proof: proofOf(result) },
  };
}

/** The level of proof as a sentence, which names it where the title does not. Empty if there is none. */
export function levelSentence({ ending, result }: EndingItem): string {
  if (!result?.proof) return '';
  const { level, checks } = result.proof;
  const isUnset = level === 'unchecked' && checks.length === 0;
  const meaning = isUnset
    ? 'No check is set, so nothing shows that the change works.'
    : LEVEL_MEANINGS[level];
  return ending === 'success' ? meaning : `Proof: ${level}. ${meaning}`;
}
