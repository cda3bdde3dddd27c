import type { AgentEvent, EventOf } from '../protocol/events';
import { MAIN_AGENT } from '../protocol/stream';
import { addSpend, NO_SPEND, spendOf } from './spend';

type Counter = EventOf<'progress'>['counters'][number];

export const countOf = ({ rule, count, threshold }: Counter): string => `${rule} ${count}/${threshold}`;

/** How the guard sees the run right now. */
export class GuardStatus {
  isOff = false;
  /** The guard's last act, until the run makes progress or a person speaks. */
  finding?: EventOf<'guard'>;
  counters: Counter[] = [];
  sinceProgress = NO_SPEND;
  /** Set once the run has ended. */
  result?: EventOf<'result'>;
  /** The latest count of failing tests, after the last one that differed. */
  private failing: number[] = [];

  add(event: AgentEvent): void {
    switch (event.type) {
      case 'run_start':
        this.isOff = event.guard_mode === 'off';
        this.result = undefined;
        this.failing = [];
        this.reset();
        return;
      case 'user':
        if (event.agent === MAIN_AGENT) this.reset();
        return;
      case 'reply':
        this.sinceProgress = addSpend(this.sinceProgress, spendOf(event));
        return;
      case 'guard':
        this.finding = event;
        return;
      case 'compaction':
        if (event.rescue !== undefined) this.reset();
        return;
      case 'progress':
        this.counters = event.counters;
        // A subagent may run other tests, whose count says nothing about these.
        if (
          event.agent === MAIN_AGENT &&
          event.failing_tests !== undefined &&
          event.failing_tests !== this.failing.at(-1)
        )
          this.failing = [...this.failing.slice(-1), event.failing_tests];
        if (!event.progress) return;
        this.sinceProgress = NO_SPEND;
        if (this.finding?.agent !== event.agent || this.finding.turn !== event.turn) this.finding = undefined;
        return;
      case 'result':
        this.result = event;
        return;
      default:
    }
  }

  /** The counter nearest its threshold. One of anything is no pattern yet. */
  get closest(): Counter | undefined {
    return this.counters
      .filter(({ count }) => count > 1)
      .sort((a, b) => b.count / b.threshold - a.count / a.threshold)[0];
  }

  /** Such as `failing 7 → 4`. Undefined while no test has failed. */
  get tests(): string | undefined {
    return this.failing.some(Boolean) ? `failing ${this.failing.join(' → ')}` : undefined;
  }

  private reset(): void {
    this.finding = undefined;
    this.counters = [];
    this.sinceProgress = NO_SPEND;
  }
}
