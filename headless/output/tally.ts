import type { AgentEvent } from '../../shared/protocol/events';
import { addUsage, NO_USAGE } from '../../shared/protocol/stream';

/** What a run has spent and touched so far. */
export class Tally {
  turns = 0;
  usage = NO_USAGE;
  /** Null until a reply has a price. */
  cost: number | null = null;
  readonly filesTouched = new Set<string>();
  private readonly started = Date.now();

  add(event: AgentEvent): void {
    if (event.type === 'tool_result') for (const { path } of event.changes) this.filesTouched.add(path);
    if (event.type !== 'reply') return;
    if (event.purpose === 'turn') this.turns += 1;
    this.usage = addUsage(this.usage, event.usage);
    if (event.cost_usd !== null) this.cost = (this.cost ?? 0) + event.cost_usd;
  }

  elapsedMs(): number {
    return Date.now() - this.started;
  }
}
