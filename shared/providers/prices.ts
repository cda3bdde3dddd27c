import type { Config, Price } from '../config/schema';
import type { Usage } from '../protocol/messages';

interface ListPrice extends Price {
  /** A request with more than `above` input tokens costs these multiples, as a whole. */
  long?: { above: number; input: number; output: number };
}

const PAST_200K = { above: 200_000, input: 2, output: 1.5 };
const PAST_272K = { above: 272_000, input: 2, output: 1.5 };

/** The source and its date are in docs/reference/models.md. */
const LIST_PRICES: Record<string, ListPrice> = {
  'claude-fable-5': { input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5 },
  'claude-fable-5-1': { input: 10, output: 50, cacheRead: 0.25, cacheWrite: 12.5 },
  'claude-fable-5-2': { input: 8, output: 40, cacheRead: 0.2, cacheWrite: 10 },
  'claude-haiku-4-5': { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 },
  'claude-haiku-5-5': {
    input: 0.1,
    output: 0.5,
    cacheRead: 0.01,
    cacheWrite: 0.125,
    long: { above: 100_000, input: 5, output: 5 },
  },
  'claude-opus-4-5': { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
  'claude-opus-4-6': { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
  'claude-opus-4-7': { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
  'claude-opus-4-8': { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
  'claude-opus-5': { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
  'claude-sonnet-4-5': { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
  'claude-sonnet-4-6': { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
  'claude-sonnet-5': { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 },
  'claude-sonnet-5-5': { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 },
  'gemini-2.5-flash': { input: 0.3, output: 2.5, cacheRead: 0.03 },
  'gemini-2.5-flash-lite': { input: 0.1, output: 0.4, cacheRead: 0.01 },
  'gemini-2.5-pro': { input: 1.25, output: 10, cacheRead: 0.125, long: PAST_200K },
  'gemini-3-flash-preview': { input: 0.5, output: 3, cacheRead: 0.05 },
  'gemini-3.1-flash-lite': { input: 0.25, output: 1.5, cacheRead: 0.025 },
  'gemini-3.1-pro-preview': { input: 2, output: 12, cacheRead: 0.2, long: PAST_200K },
  'gemini-3.1-pro-preview-customtools': { input: 2, output: 12, cacheRead: 0.2, long: PAST_200K },
  'gemini-3.5-flash': { input: 1.5, output: 9, cacheRead: 0.15 },
  'gemini-3.5-flash-lite': { input: 0.3, output: 2.5, cacheRead: 0.03 },
  'gemini-3.6-flash': { input: 0.75, output: 3.75, cacheRead: 0.075 },
  'gemini-3.7-flash': { input: 0.75, output: 3.75, cacheRead: 0.075 },
  'gemini-3.8-flash': { input: 0.75, output: 3.75, cacheRead: 0.075 },
  'gemini-4-carbon': { input: 4, output: 20, cacheRead: 0.2 },
  'gemini-4-hydrogen': { input: 1.5, output: 7.5, cacheRead: 0.075 },
  'gemini-4-neon': { input: 3, output: 15, cacheRead: 0.15 },
  'gpt-4.1': { input: 2, output: 8, cacheRead: 0.5 },
  'gpt-4.1-mini': { input: 0.4, output: 1.6, cacheRead: 0.1 },
  'gpt-4.1-nano': { input: 0.1, output: 0.4, cacheRead: 0.025 },
  'gpt-4o': { input: 2.5, output: 10, cacheRead: 1.25 },
  'gpt-4o-2024-05-13': { input: 5, output: 15 },
  'gpt-4o-mini': { input: 0.15, output: 0.6, cacheRead: 0.075 },
  'gpt-5': { input: 1.25, output: 10, cacheRead: 0.125 },
  'gpt-5-mini': { input: 0.25, output: 2, cacheRead: 0.025 },
  'gpt-5-nano': { input: 0.05, output: 0.4, cacheRead: 0.005 },
  'gpt-5.1': { input: 1.25, output: 10, cacheRead: 0.125 },
  'gpt-5.2': { input: 1.75, output: 14, cacheRead: 0.175 },
  'gpt-5.4': { input: 2.5, output: 15, cacheRead: 0.25, long: PAST_272K },
  'gpt-5.4-mini': { input: 0.75, output: 4.5, cacheRead: 0.075 },
  'gpt-5.4-nano': { input: 0.2, output: 1.25, cacheRead: 0.02 },
  'gpt-5.5': { input: 5, output: 30, cacheRead: 0.5, long: PAST_272K },
  'gpt-5.6': { input: 5, output: 30, cacheRead: 0.5, cacheWrite: 6.25, long: PAST_272K },
  'gpt-5.6-luna': { input: 0.2, output: 1.2, cacheRead: 0.02, cacheWrite: 0.25, long: PAST_272K },
  'gpt-5.6-sol': { input: 5, output: 30, cacheRead: 0.5, cacheWrite: 6.25, long: PAST_272K },
  'gpt-5.6-terra': { input: 2, output: 12, cacheRead: 0.2, cacheWrite: 2.5, long: PAST_272K },
  'gpt-6-astra': { input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5, long: PAST_272K },
  'gpt-6-luna': { input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125, long: PAST_272K },
  'gpt-6-sol': { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5, long: PAST_272K },
  'gpt-6.1-sol': { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, long: PAST_272K },
  'gpt-6.1-terra': { input: 1, output: 5, cacheRead: 0.05, cacheWrite: 1.25, long: PAST_272K },
  'gpt-6.2-astra': { input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, long: PAST_272K },
  'gpt-6.2-sol': { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, long: PAST_272K },
  o3: { input: 2, output: 8, cacheRead: 0.5 },
  'o3-mini': { input: 1.1, output: 4.4, cacheRead: 0.55 },
  'o4-mini': { input: 1.1, output: 4.4, cacheRead: 0.275 },
};

const VENDOR_PREFIX = /^.*\//;
const SNAPSHOT_DATE = /[-@]20\d\d-?\d\d-?\d\d$/;

/** The user's price, else the list price. Names match whole, since a sibling may cost many times more. */
export function priceOf(model: string, extra: Config['prices']): Price | undefined {
  const bare = model.replace(VENDOR_PREFIX, '').toLowerCase();
  const family = bare.replace(SNAPSHOT_DATE, '');
  // Gateways write Claude's versions with a dot.
  const names = [model, bare, family, family.replace(/^(claude-.*)\./, '$1-')];
  for (const table of [extra, LIST_PRICES]) {
    const name = names.find((candidate) => Object.hasOwn(table, candidate));
    if (name !== undefined) return table[name];
  }
  return undefined;
}

/** US dollars for one request. Cached input with no price of its own costs as much as any other. */
export function costOf(usage: Usage, price: ListPrice): number {
  const { input, output, cacheRead = input, cacheWrite = input, long } = price;
  const fresh = Math.max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens);
  const inputCost =
    fresh * input + usage.cache_read_tokens * cacheRead + usage.cache_write_tokens * cacheWrite;
  const times = long && usage.input_tokens > long.above ? long : { input: 1, output: 1 };
  return (inputCost * times.input + usage.output_tokens * output * times.output) / 1e6;
}
