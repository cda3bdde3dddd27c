import { Guard } from './guard';
import type { GuardSettings } from './settings';
import type { Batch, Step, Verdict } from './types';

/** One model reply of a recorded run. */
export interface RecordedTurn extends Omit<Batch, 'turn'> {
  /** A person's message came before it. */
  afterMessage?: boolean;
  /** The history was compacted before it. */
  afterCompaction?: boolean;
}

/** Judges one agent's recorded turns as the guard would have, had the model ignored all advice. */
export class Replay {
  turn = 0;
  /** The turn after whose results the run would have been ended. Later turns are not judged. */
  stoppedAt: number | undefined;
  readonly guard: Guard;

  constructor(settings: GuardSettings) {
    this.guard = new Guard(settings, { tools: [], watched: false });
  }

  next(batch: RecordedTurn): Verdict | undefined {
    const { afterMessage, afterCompaction, reply, tokens, cost } = batch;
    this.turn++;
    if (this.stoppedAt !== undefined) return undefined;
    if (afterMessage) this.guard.reset(this.guard.state.progress.workspace);
    if (afterCompaction) this.guard.compacted();
    // Once a call of the batch has written, the rest meet a workspace that no earlier call has met.
    const firstWrite = batch.steps.findIndex(({ role, changed }) => role === 'write' || changed?.length);
    const steps = batch.steps.map((step, index) =>
      firstWrite >= 0 && index > firstWrite ? step : this.screened(step),
    );
    const verdict = this.guard.observe({ turn: this.turn, steps, reply, tokens, cost });
    if (verdict.halt) this.stoppedAt = this.turn;
    return verdict;
  }

  private screened(step: Step): Step {
    const { workspace, changed } = step;
    const now =
      workspace === undefined
        ? undefined
        : { workspace: this.guard.state.progress.workspace, changesNothing: () => !changed?.length };
    const refused = step.outcome === 'blocked' ? undefined : this.guard.screen(step, now);
    return refused
      ? {
          ...step,
          outcome: 'blocked',
          output: refused.text,
          refusal: { source: 'guard', rule: refused.rule },
        }
      : step;
  }
}
