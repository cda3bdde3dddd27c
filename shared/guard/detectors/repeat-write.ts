import { callKey } from '../keys';
import { emptyMemory, type Memory, NONE, recall, remember, type Tally, tally } from '../memory';
import { withheldBy } from '../reading';
import type { Call } from '../types';
import { preview } from '../words';
import type { Detector } from './detector';

const THRESHOLD = 3;
const LIMIT = 8;
const REMEMBERED = 100;

export interface RepeatWriteState {
  writes: Memory<Tally>;
  /** How often the latest write has been made. */
  latest: number;
}

/** Whether this very write has already succeeded so often that another is one too many. */
export function isOverwritten(state: RepeatWriteState, { role, tool, args }: Call): boolean {
  return role === 'write' && (recall(state.writes, callKey(tool, args))?.count ?? 0) >= THRESHOLD - 1;
}

/** The same content written to a file that already holds it. */
export const repeatWrite: Detector<RepeatWriteState> = {
  rule: 'repeat_write',
  initial: () => ({ writes: emptyMemory(), latest: 0 }),

  observe(state, { turn, steps }) {
    let idle: { path: string; made: Tally } | undefined;
    for (const step of steps) {
      const refused = withheldBy(step) === this.rule;
      if (step.role !== 'write' || (step.status !== 'success' && !refused)) continue;
      const made = tally(recall(state.writes, step.key) ?? NONE, turn);
      remember(state.writes, step.key, made, REMEMBERED);
      state.latest = made.count;
      const changedNothing = refused || step.after === step.before;
      if (made.count >= THRESHOLD && changedNothing) idle = { path: step.path ?? 'a file', made };
    }
    return (
      idle && {
        left: LIMIT - idle.made.count,
        what: `The same content was written to ${preview(idle.path)} ${idle.made.count} times`,
        advice: 'The file already holds it. Go on to the next step.',
        turns: idle.made.turns,
      }
    );
  },

  counter: ({ latest }) => ({ count: latest, threshold: THRESHOLD }),
};
