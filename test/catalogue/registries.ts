// Turns what LiteLLM and genai-prices record into the catalogue's facts.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Effort, Facts, ListPrice } from '../../shared/providers/catalogue';
import { isForChat, lineageOf, newestFirst, readName, withoutDate } from '../../shared/providers/model-names';
import { EFFORTS, vendorOf } from '../../shared/providers/model-quirks';

type Models = Record<string, Facts>;

/** The registries' names for a vendor, where they are not ours. */
const VENDOR_NAMES: Record<string, string> = { gemini: 'google', 'x-ai': 'xai', moonshotai: 'moonshot' };
/** Trials, second names, and models that are not sold to all. */
const LEFT_OUT =
  /-(exp|experimental|beta|gv2|multi-agent|vibe|fim|vision|healthcare|law|decision|gemma)\b|^(claude-(v1|2)|gemini-pro$)/;

function isWanted(provider: string, name: string): boolean {
  return (
    vendorOf(name)?.[0] === (VENDOR_NAMES[provider] ?? provider) && isForChat(name) && !LEFT_OUT.test(name)
  );
}

const round = (value: number): number => Number(value.toPrecision(8));
const some = (efforts: Effort[]): Effort[] | undefined => (efforts.length > 0 ? efforts : undefined);
const hasRatesOf = (a: ListPrice, b: ListPrice): boolean => a.input === b.input && a.output === b.output;
const defined = <T extends object>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

const flag = z.boolean().optional();
const count = z.int().positive().optional();
const Listed = z.looseObject({ litellm_provider: z.string().catch(''), mode: z.string().catch('') });
const LiteModel = z.looseObject({
  litellm_provider: z.string(),
  max_input_tokens: count,
  max_output_tokens: count,
  deprecation_date: z.iso.date().optional(),
  supports_vision: flag,
  supports_reasoning: flag,
  supports_sampling_params: flag,
  thinking_always_on: flag,
  default_reasoning_effort: z.enum(EFFORTS).optional(),
  reasoning_effort_levels: z.array(z.enum(EFFORTS)).optional(),
});
type LiteModel = z.infer<typeof LiteModel>;

function litePrice(model: Record<string, unknown>): ListPrice | undefined {
  // A rate of nothing stands for one that does not apply.
  const rate = (key: string): number | undefined =>
    round((z.number().optional().parse(model[key]) ?? 0) * 1e6) || undefined;
  const [input, output] = [rate('input_cost_per_token'), rate('output_cost_per_token')];
  if (!input || !output) return undefined;
  const tier = Object.keys(model)
    .map((key) => /^input_cost_per_token(_above_(\d+)k_tokens)$/.exec(key))
    .find(Boolean);
  return {
    input,
    output,
    cacheRead: rate('cache_read_input_token_cost'),
    cacheWrite: rate('cache_creation_input_token_cost'),
    cacheWriteHour: rate('cache_creation_input_token_cost_above_1hr'),
    long: tier
      ? {
          above: Number(tier[2]) * 1000,
          input: round((rate(tier[0]) ?? input) / input),
          output: round((rate(`output_cost_per_token${tier[1]}`) ?? output) / output),
        }
      : undefined,
  };
}

/** OpenAI's advertised windows include the longest reply, and the registries give some of them as input. */
function inputWindow(provider: string, window: number | undefined, output = 128_000): number | undefined {
  return provider === 'openai' && (window === 400_000 || window === 1_050_000) ? window - output : window;
}

function liteFacts(model: LiteModel, price: ListPrice): Facts {
  const hasLevel = (effort: Effort): boolean | undefined =>
    model.reasoning_effort_levels?.includes(effort) ??
    (effort === 'none' && model.thinking_always_on !== undefined
      ? !model.thinking_always_on
      : flag.parse(model[`supports_${effort}_reasoning_effort`]));
  return {
    window: inputWindow(model.litellm_provider, model.max_input_tokens, model.max_output_tokens),
    output: model.max_output_tokens,
    images: model.supports_vision ?? false,
    reasons: model.supports_reasoning ?? false,
    reasonsByDefault: model.default_reasoning_effort && model.default_reasoning_effort !== 'none',
    takes: model.supports_reasoning ? some(EFFORTS.filter((it) => hasLevel(it) === true)) : undefined,
    lacks: some(EFFORTS.filter((it) => hasLevel(it) === false)),
    sampling: model.supports_sampling_params === false ? false : undefined,
    retired: model.deprecation_date,
    price,
  };
}

export function fromLiteLlm(file: unknown): Models {
  const models: Models = {};
  const tuned = new Map<string, ListPrice | undefined>();
  for (const [key, listed] of Object.entries(z.record(z.string(), Listed).parse(file))) {
    const { snapshot: name, model: undated, isTuned } = readName(key);
    if (!isWanted(listed.litellm_provider, name) || !['chat', 'responses'].includes(listed.mode)) continue;
    const price = litePrice(listed);
    if (isTuned) tuned.set(undated, price);
    if (isTuned || !price || listed.supports_function_calling !== true) continue;
    const id = key.slice(key.lastIndexOf('/') + 1);
    models[name] ??= { id: id === name ? undefined : id, ...liteFacts(LiteModel.parse(listed), price) };
  }
  for (const [name, facts] of Object.entries(models)) {
    facts.tunedPrice = tuned.get(name);
    const undated = withoutDate(name);
    if (undated !== name && isDeepStrictEqual(models[undated]?.price, facts.price)) delete models[name];
  }
  return defined(models);
}

const Rate = z.union([
  z.number().transform((base) => ({ base, tiers: [] })),
  z.object({ base: z.number(), tiers: z.array(z.object({ start: z.int(), price: z.number() })) }),
]);
const Rates = z.object({
  input_mtok: Rate.nullish(),
  output_mtok: Rate.nullish(),
  cache_read_mtok: Rate.nullish(),
  cache_write_mtok: Rate.nullish(),
  cache_write_1h_mtok: Rate.nullish(),
});
const Period = z.object({
  constraint: z.object({ start_date: z.iso.date().optional() }).nullable(),
  prices: Rates,
});
const GenaiModel = z.object({
  context_window: z.int().positive().nullable(),
  deprecated: z.boolean().nullable(),
  prices: z.union([z.array(Period), Rates.transform((prices) => [{ constraint: null, prices }])]),
});
const Providers = z.array(z.object({ id: z.string(), models: z.array(z.looseObject({ id: z.string() })) }));

function genaiPrice(rates: z.infer<typeof Rates>): ListPrice | undefined {
  const { input_mtok: input, output_mtok: output } = rates;
  if (!input?.base || !output?.base) return undefined;
  const [tier] = input.tiers;
  return {
    input: input.base,
    output: output.base,
    cacheRead: rates.cache_read_mtok?.base,
    cacheWrite: rates.cache_write_mtok?.base,
    cacheWriteHour: rates.cache_write_1h_mtok?.base,
    long: tier && {
      above: tier.start,
      input: round(tier.price / input.base),
      output: round((output.tiers[0]?.price ?? output.base) / output.base),
    },
  };
}

/** The last period that has begun holds. Where the price goes by the hour, that is the one of the peak. */
export function fromGenaiPrices(providers: unknown, today: string): Models {
  const models: Models = {};
  for (const provider of Providers.parse(providers)) {
    for (const listed of provider.models) {
      const name = readName(listed.id).snapshot;
      if (!isWanted(provider.id, name) || name !== listed.id.replace(/-(latest|0)$/, '')) continue;
      const model = GenaiModel.parse(listed);
      const periods = model.prices.flatMap(({ constraint, prices }) => {
        const price = genaiPrice(prices);
        return price ? [{ from: constraint?.start_date ?? '', price }] : [];
      });
      const price = periods.findLast(({ from }) => from <= today)?.price;
      // No relative tells the window of open weights, which come in all sizes.
      if (!price || name.includes(':') || (!model.context_window && vendorOf(name)?.[1].hosts)) continue;
      models[name] = {
        window: inputWindow(provider.id, model.context_window ?? undefined),
        retired: model.deprecated ? true : undefined,
        price,
        next: periods.find(({ from }) => from > today),
      };
    }
  }
  return defined(models);
}

/**
 * LiteLLM says more, so it leads, and genai-prices fills its gaps. A model that both have dropped stays,
 * as retired: old transcripts still name it.
 */
export function merge(lite: Models, genai: Models, before: Models): { models: Models; disputed: string[] } {
  for (const [source, found] of Object.entries({ LiteLLM: lite, 'genai-prices': genai })) {
    if (Object.keys(found).length === 0)
      throw new Error(`No model was found in ${source}. Has its form changed?`);
  }
  const models: Models = {};
  const disputed: string[] = [];
  for (const [name, facts] of Object.entries(before)) models[name] = { ...facts, retired: true };
  for (const [name, facts] of Object.entries(genai)) {
    // LiteLLM drops what is withdrawn, and genai-prices seldom marks it.
    models[name] = isSuperseded(name, lite) ? { ...facts, retired: true } : facts;
  }
  for (const [name, facts] of Object.entries(lite)) {
    const other = genai[name];
    const agrees = other && hasRatesOf(other.price, facts.price);
    if (other && !agrees) disputed.push(name);
    models[name] = agrees ? { ...other, ...facts, price: { ...other.price, ...facts.price } } : facts;
  }
  return { models, disputed };
}

function isSuperseded(name: string, others: Models): boolean {
  const model = lineageOf(name);
  return Object.keys(others)
    .map(lineageOf)
    .some((other) => other.family === model.family && newestFirst(other, model) < 0);
}
