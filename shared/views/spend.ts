import type { EventOf } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { counted, dollars, tokens } from './words';

/** The last three count requests, and are left out at 0. */
export interface Spend {
  turns: number;
  /** Input and output. 0 where the source records none. */
  tokens: number;
  /** In dollars. Null until a reply has a price. */
  cost: number | null;
  /** Their tokens are an estimate. */
  estimated?: number;
  /** They are missing from `cost`. */
  unpriced?: number;
  /** They are missing from `tokens`. */
  unmetered?: number;
}

export const NO_SPEND: Spend = { turns: 0, tokens: 0, cost: null };
const GAPS = ['estimated', 'unpriced', 'unmetered'] as const;

export function spendOf(
  { purpose, usage, cost_usd: cost }: EventOf<'reply'>,
  metering?: MarkedEntry['metering'],
): Spend {
  if (metering === 'copy') return NO_SPEND;
  const tokens = usage.input_tokens + usage.output_tokens;
  const spend: Spend = { turns: purpose === 'turn' ? 1 : 0, tokens, cost };
  if (metering === 'elsewhere') return spend;
  if (metering === 'estimate') spend.estimated = 1;
  else if (tokens === 0) spend.unmetered = 1;
  if (cost === null) spend.unpriced = 1;
  return spend;
}

export function addSpend(a: Spend, b: Spend): Spend {
  const sum: Spend = {
    turns: a.turns + b.turns,
    tokens: a.tokens + b.tokens,
    cost: b.cost === null ? a.cost : (a.cost ?? 0) + b.cost,
  };
  for (const gap of GAPS) if (a[gap] ?? b[gap]) sum[gap] = (a[gap] ?? 0) + (b[gap] ?? 0);
  return sum;
}

export const sumSpend = (spends: Spend[]): Spend => spends.reduce(addSpend, NO_SPEND);

/** `~` marks an estimate, and `+` a sum that lacks some requests. */
export function tokensText({ tokens: count, estimated, unmetered }: Spend): string {
  return count > 0 ? `${estimated ? '~' : ''}${tokens(count)}${unmetered ? '+' : ''}` : '–';
}

export const hasCost = ({ cost, unpriced }: Spend): boolean => cost !== null && (cost > 0 || !unpriced);

export function costText(spend: Spend): string {
  return hasCost(spend) ? `${dollars(spend.cost ?? 0)}${spend.unpriced ? '+' : ''}` : '–';
}

/** In the best unit that is known: dollars, tokens or turns. */
export function amountText(spend: Spend): string {
  if (hasCost(spend)) return costText(spend);
  return spend.tokens > 0 ? `${tokensText(spend)} tokens` : counted(spend.turns, 'turn');
}

/** Leaves out what is not known. */
export function spendText(spend: Spend): string {
  return [
    spend.turns > 0 || spend.tokens === 0 ? counted(spend.turns, 'turn') : [],
    spend.tokens > 0 ? `${tokensText(spend)} tokens` : [],
    hasCost(spend) ? costText(spend) : [],
  ]
    .flat()
    .join(' · ');
}

/** A sentence for each mark that the texts of this spend carry. */
export function spendNotes(spend: Spend): string[] {
  const { estimated, unpriced, unmetered } = spend;
  const requests = (count: number): string => counted(count, 'request');
  return [
    estimated
      ? `~ Estimated for ${requests(estimated)}, from characters or as an even share of one sum.`
      : [],
    unmetered && spend.tokens > 0 ? `+ Without ${requests(unmetered)} whose tokens are unknown.` : [],
    unpriced && hasCost(spend) ? `+ Without ${requests(unpriced)} whose cost is unknown.` : [],
  ].flat();
}
