import type { Config } from '../config/schema';
import type { Usage } from '../protocol/messages';
import { isHostedAt, type ListPrice, lookUp } from './catalogue';
import { readName, withoutDate } from './model-names';

/**
 * The user's price, else the list price. Names match whole, since a sibling may cost many times more.
 * A model with open weights has a list price only if `baseUrl` is its maker's server.
 */
export function priceOf(model: string, extra: Config['prices'], baseUrl?: string): ListPrice | undefined {
  const bare = model.slice(model.lastIndexOf('/') + 1).toLowerCase();
  const read = readName(model);
  const isPlain = !read.isTuned && read.variant === undefined;
  const names = [model, bare, ...(isPlain ? [withoutDate(bare), read.snapshot, read.model] : [])];
  const own = names.find((name) => Object.hasOwn(extra, name));
  if (own !== undefined) return extra[own];
  const entry = lookUp(model);
  return entry && isHostedAt(entry, baseUrl) ? entry.price : undefined;
}

/**
 * US dollars for one request. Cached input with no price of its own costs as much as any other.
 * `hourWrites` of the cache writes are kept for an hour, for which Anthropic asks twice the input price.
 */
export function costOf(usage: Usage, price: ListPrice, hourWrites = 0): number {
  const { input, output, cacheRead = input, cacheWrite = input, cacheWriteHour = 2 * input, long } = price;
  const forAnHour = Math.min(hourWrites, usage.cache_write_tokens);
  const writeCost = (usage.cache_write_tokens - forAnHour) * cacheWrite + forAnHour * cacheWriteHour;
  const fresh = Math.max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens);
  const inputCost = fresh * input + usage.cache_read_tokens * cacheRead + writeCost;
  const times = long && usage.input_tokens > long.above ? long : { input: 1, output: 1 };
  return (inputCost * times.input + usage.output_tokens * output * times.output) / 1e6;
}
