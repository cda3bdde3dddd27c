import type { EventOf } from '../protocol/events';
import { counted, dollars, tokens } from './words';

export interface Spend {
  turns: number;
  /** Input and output. 0 where the source records none. */
  tokens: number;
  /** In dollars. Null until a reply has a price. */
  cost: number | null;
}

export const NO_SPEND: Spend = { turns: 0, tokens: 0, cost: null };

export function spendOf({ purpose, usage, cost_usd }: EventOf<'reply'>): Spend {
  return {
    turns: purpose === 'turn' ? 1 : 0,
    tokens: usage.input_tokens + usage.output_tokens,
    cost: cost_usd,
  };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    turns: a.turns + b.turns,
    tokens: a.tokens + b.tokens,
    cost: b.cost === null ? a.cost : (a.cost ?? 0) + b.cost,
  };
}

/** Leaves out what is not known. */
export function spendText(spend: Spend): string {
  return [
    spend.turns > 0 || spend.tokens === 0 ? counted(spend.turns, 'turn') : [],
    spend.tokens > 0 ? `${tokens(spend.tokens)} tokens` : [],
    spend.cost === null ? [] : dollars(spend.cost),
  ]
    .flat()
    .join(' · ');
}
