import type { AgentEvent } from '../../shared/protocol/events';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { countOf, GuardStatus } from '../../shared/views/guard-status';
import type { Line } from './screen';
import { Tally } from './tally';
import { brief, dollars, tokens } from './words';

const WAITS = { turn: 'waiting for the model', wrap_up: 'asking for a report', compaction: 'compacting' };

/** The live line: turn, spend, the guard's state, and what is going on. */
export class Status {
  private readonly tally = new Tally();
  private turn = 1;
  private readonly guard = new GuardStatus();
  /** By call, agent or check. The newest is shown. */
  private readonly activities = new Map<string, { label: string; since: number }>();

  add(event: AgentEvent): void {
    this.tally.add(event);
    this.guard.add(event);
    switch (event.type) {
      case 'request':
        if (event.agent === MAIN_AGENT && event.purpose === 'turn') this.turn = event.turn;
        this.show(`model ${event.agent}`, WAITS[event.purpose]);
        return;
      case 'delta':
        this.show(`model ${event.agent}`, event.kind === 'text' ? 'writing' : 'thinking');
        return;
      case 'retry':
        this.show(`model ${event.agent}`, 'waiting to retry');
        return;
      case 'reply':
        this.activities.delete(`model ${event.agent}`);
        return;
      case 'tool_start':
        this.show(`call ${event.agent} ${event.call_id}`, brief(`${event.tool} ${event.subject}`, 60));
        return;
      case 'tool_result':
        this.activities.delete(`call ${event.agent} ${event.call_id}`);
        return;
      case 'check_start':
        this.show('check', brief(`check ${event.command}`, 60));
        return;
      case 'check':
        this.activities.delete('check');
        return;
      default:
    }
  }

  describe(): Line {
    const { usage, cost } = this.tally;
    const spend = `${tokens(usage.input_tokens + usage.output_tokens)} tokens${cost === null ? '' : ` ${dollars(cost)}`}`;
    const parts = [`turn ${this.turn}`, spend, `guard ${this.guardState()}`];
    if (this.guard.tests) parts.push(this.guard.tests);
    const activity = [...this.activities.values()].at(-1);
    if (activity) parts.push(`${Math.floor((Date.now() - activity.since) / 1000)}s ${activity.label}`);
    return { text: parts.join(' · '), tone: this.guard.finding ? 'yellow' : 'cyan' };
  }

  private show(key: string, label: string): void {
    this.activities.set(key, { label, since: this.activities.get(key)?.since ?? Date.now() });
  }

  private guardState(): string {
    const { isOff, finding, closest } = this.guard;
    if (isOff) return 'off';
    if (finding) return `${finding.action} (${finding.rule})`;
    return closest ? countOf(closest) : 'ok';
  }
}
