import type { AgentEvent } from './events';

/** An event with its place in a journal. */
export interface Entry {
  id: number;
  /** Milliseconds since 1970. */
  at: number;
  event: AgentEvent;
}
