import type { Entry } from '../protocol/entry';
import type { Wait } from './chat-items';

/** Follows the requests that have no reply yet. */
export class Waits {
  private readonly open = new Map<string, { since: number; retries: number }>();
  private host: string | undefined;

  add({ at, event }: Entry): void {
    if (event.type === 'request' || event.type === 'model_change') this.host = event.host;
    if (event.type === 'request') this.open.set(event.agent, { since: at, retries: 0 });
    else if (event.type === 'reply') this.open.delete(event.agent);
    else if (event.type === 'retry') {
      const wait = this.open.get(event.agent);
      if (wait) wait.retries++;
    } else if (['run_start', 'result', 'rewind'].includes(event.type)) this.open.clear();
  }

  /** The longest, since subagents ask side by side. */
  at(now: number): Wait | undefined {
    const [wait] = [...this.open.values()].sort((a, b) => a.since - b.since);
    return wait && { host: this.host, ms: Math.max(0, now - wait.since), retries: wait.retries };
  }
}
