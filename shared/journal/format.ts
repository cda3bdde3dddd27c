import { join } from 'node:path';
import type { AgentEvent } from '../protocol/events';

/**
 * A journal is JSON Lines. The first line is `{"type":"journal","version":N}`; each later one is an event
 * with an `id`, the id of its `parent` (0 for none) and `at`, the time in milliseconds.
 */
export const JOURNAL_VERSION = 1;
export const JOURNAL_EXTENSION = '.jsonl';

export const sessionsFolder = (home: string): string => join(home, 'sessions');
export const journalPath = (home: string, id: string): string =>
  join(sessionsFolder(home), id + JOURNAL_EXTENSION);

/** What a session has spent over all its runs. Replies and results carry it, so that a list reads only tails. */
export interface Totals {
  turns: number;
  cost_usd: number | null;
  /** `cost_usd` lacks replies that had no price. */
  is_partial?: boolean;
}

export const NO_TOTALS: Totals = { turns: 0, cost_usd: null };

export function totalsAfter(totals: Totals, event: AgentEvent): Totals {
  if (event.type !== 'reply') return totals;
  const isMixed = totals.turns > 0 && (totals.cost_usd === null) !== (event.cost_usd === null);
  return {
    turns: totals.turns + (event.purpose === 'turn' ? 1 : 0),
    cost_usd: event.cost_usd === null ? totals.cost_usd : (totals.cost_usd ?? 0) + event.cost_usd,
    ...((totals.is_partial ?? isMixed) && { is_partial: true }),
  };
}

export const HEADER_LINE = `${JSON.stringify({ type: 'journal', version: JOURNAL_VERSION })}\n`;

/** An event as it is stored now. `totals` include it. */
export function entryLine(event: AgentEvent, id: number, parent: number, totals: Totals): string {
  const isMilestone = event.type === 'reply' || event.type === 'result';
  return `${JSON.stringify({ ...event, id, parent, at: Date.now(), ...(isMilestone && { totals }) })}\n`;
}
