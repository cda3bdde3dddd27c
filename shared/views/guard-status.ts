import type { AgentEvent, EventOf } from '../protocol/events';
import { MAIN_AGENT } from '../protocol/stream';
import { addSpend, NO_SPEND, spendOf } from './spend';

type Counter = EventOf<'progress'>['counters'][number];

export const countOf = ({ rule, count, threshold }: Counter): string => `${rule} ${count}/${threshold}`;

const shareOf = (counter?: Counter): number => (counter ? counter.count / counter.threshold : 0);
const byNearness = (a: Counter, b: Counter): number => shareOf(b) - shareOf(a);

const STRENGTHS = { remind: 0, refuse: 1, wrap_up: 2, rescue: 2, pause: 2, stop: 2 };

/** How the guard sees the run right now. */
export class GuardStatus {
  isOff = false;
  surface?: EventOf<'run_start'>['surface'];
  counters: Counter[] = [];
  sinceProgress = NO_SPEND;
  /** Set once the run has ended. */
  result?: EventOf<'result'>;
  /** The latest count of failing tests, after the last one that differed. */
  private failing: number[] = [];
  /** Those of the last turn that had any, until the run makes progress or a person speaks. */
  private findings: EventOf<'guard'>[] = [];

  add(event: AgentEvent): void {
    switch (event.type) {
      case 'run_start':
        this.isOff = event.guard_mode === 'off';
        this.surface = event.surface;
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
        this.findings = [...this.findingsIn(event), event];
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
        this.findings = this.findingsIn(event);
        return;
      case 'result':
        this.result = event;
        return;
      default:
    }
  }

  /** The strongest act, then the rule nearest its threshold, then the first, which is the most specific. */
  get finding(): EventOf<'guard'> | undefined {
    const nearness = (rule: string): number => shareOf(this.counterOf(rule));
    return this.findings.toSorted(
      (a, b) => STRENGTHS[b.action] - STRENGTHS[a.action] || nearness(b.rule) - nearness(a.rule),
    )[0];
  }

  /** Of a rule's counters, the one nearest its threshold. Undefined while they are at 0. */
  counterOf(name: string): Counter | undefined {
    return this.counters.filter(({ rule, count }) => rule === name && count > 0).sort(byNearness)[0];
  }

  /** The counter nearest its threshold. One of anything is no pattern yet. */
  get closest(): Counter | undefined {
    return this.counters.filter(({ count }) => count > 1).sort(byNearness)[0];
  }

  /** Such as `failing 7 → 4`. Undefined while no test has failed. */
  get tests(): string | undefined {
    return this.failing.some(Boolean) ? `failing ${this.failing.join(' → ')}` : undefined;
  }

  private findingsIn({ agent, turn }: { agent: string; turn: number }): EventOf<'guard'>[] {
    return this.findings.filter((finding) => finding.agent === agent && finding.turn === turn);
  }

  private reset(): void {
    this.findings = [];
    this.counters = [];
    this.sinceProgress = NO_SPEND;
  }
}
