// What each hosted model takes and costs: the registries' facts, laid over its family's quirks.
import type { Config, Price } from '../config/schema';
import type { ProtocolName } from '../protocol/providers';
import facts from './model-facts.json';
import { isForChat, isFrom, lineageOf, type ModelName, newestFirst, readName } from './model-names';
import { EFFORTS, surcharge, vendorOf } from './model-quirks';

export type Effort = NonNullable<Config['reasoningEffort']>;

export interface ListPrice extends Price {
  /** A write that is kept for an hour. `cacheWrite` is for the default of five minutes. */
  cacheWriteHour?: number;
  /** A request with more than `above` input tokens costs these multiples, as a whole. */
  long?: { above: number; input: number; output: number };
}

export interface ModelEntry {
  /** The catalogue's own name for it, or for its nearest relative. */
  name: string;
  vendor: string;
  /** What its vendor's own server wants for tool use. */
  protocol: ProtocolName;
  /** Input tokens, as available without a beta header. */
  contextWindow: number;
  maxOutputTokens?: number;
  images: boolean;
  /** In rising order. Holds `none` only if thinking can be turned off, and is empty if there is no choice. */
  efforts: readonly Effort[];
  /** How Claude or Gemini is told to think. */
  thinking?: 'budget' | 'adaptive' | 'level';
  /** When `temperature` and `top_p` are heeded. Otherwise they are refused or ignored. */
  sampling: 'always' | 'without-reasoning' | 'never';
  /** With no effort given. */
  reasonsByDefault: boolean;
  /** A signature covers the system prompt, the tools and all earlier messages. */
  bindsThinking?: true;
  /** Every assistant message must carry `reasoning_content`. */
  echoesReasoning?: true;
  /** Absent for an unknown relative. */
  price?: ListPrice;
  /** Given for open weights: the window, images and price hold on these hosts only. See `isHostedAt`. */
  hosts?: readonly string[];
}

/** One model in model-facts.json. What no registry says is left out. */
export interface Facts {
  /** The vendor's spelling, if it is not the name that the model is filed under. */
  id?: string;
  window?: number;
  output?: number;
  images?: boolean;
  reasons?: boolean;
  reasonsByDefault?: boolean;
  takes?: Effort[];
  lacks?: Effort[];
  sampling?: false;
  /** The day on which it is withdrawn, or true if that day is past and unknown. */
  retired?: string | true;
  price: ListPrice;
  tunedPrice?: ListPrice;
  /** A price that the vendor has announced. */
  next?: { from: string; price: ListPrice };
}

const MODELS = facts.models as Record<string, Facts>;
/** A size, a tag or a file format marks weights that someone runs, whatever they are named after. */
const OWN_WEIGHTS = /:|\db\b|distill|gguf|mlx|awq/;
const FREE: ListPrice = { input: 0, output: 0 };

const today = (): string => new Date().toISOString().slice(0, 10);

export function lookUp(model: string): ModelEntry | undefined {
  const written = readName(model);
  const known = [written.snapshot, written.model].find((name) => Object.hasOwn(MODELS, name));
  if (known !== undefined) return entryOf(known, written);
  if (!vendorOf(written.model) || !isForChat(written.model) || OWN_WEIGHTS.test(written.model))
    return undefined;
  const relative = nearest(written.model, 'window');
  return relative === undefined ? undefined : entryOf(relative);
}

/** The models that a vendor still sells, newest first, without snapshots. All of them call tools. */
export function modelsOf(vendor: string): ModelEntry[] {
  const isSold = ({ retired }: Facts): boolean => !retired || (retired !== true && retired > today());
  const isSecondName = (name: string): boolean =>
    /-\d{4}\b/.test(name) || (name.endsWith('-latest') && lineageOf(name).major !== undefined);
  return Object.entries(MODELS)
    .filter(([name, known]) => vendorOf(name)?.[0] === vendor && isSold(known) && !isSecondName(name))
    .map(([name]) => name)
    .sort((a, b) => newestFirst(lineageOf(a), lineageOf(b)) || a.length - b.length)
    .flatMap((name) => lookUp(name) ?? []);
}

/** Whether the entry's window and price hold at this server. Anyone may serve open weights, in any size. */
export function isHostedAt({ hosts }: ModelEntry, baseUrl: string | undefined): boolean {
  return !hosts || (baseUrl !== undefined && hosts.includes(new URL(baseUrl).host));
}

/** Of the newest generation that is not newer than the model, the latest of those most like it in name. */
function nearest(model: string, having: keyof Facts): string | undefined {
  const wanted = lineageOf(model);
  const shared = (words: string[]): number => words.filter((word) => wanted.words.includes(word)).length;
  return Object.keys(MODELS)
    .filter((name) => name.startsWith(wanted.family) && MODELS[name]?.[having])
    .map((name) => ({ name, ...lineageOf(name) }))
    .filter((it) => it.family === wanted.family && it.major && isFrom(wanted, it.major, it.minor))
    .filter((it) => wanted.major !== undefined || shared(it.words) > 0)
    .sort(
      (a, b) =>
        (b.major ?? 0) - (a.major ?? 0) ||
        shared(b.words) - shared(a.words) ||
        newestFirst(a, b) ||
        a.words.length - b.words.length,
    )[0]?.name;
}

/** `written` is how the user named this very model. A relative has no price. */
function entryOf(name: string, written?: ModelName): ModelEntry | undefined {
  const known = MODELS[name];
  const [vendor, maker] = vendorOf(name) ?? [];
  if (!known || !maker || vendor === undefined) return undefined;
  // A price is often published before anything else.
  const limit = (key: 'window' | 'output'): number | undefined =>
    known[key] ?? MODELS[nearest(name, key) ?? '']?.[key];
  const contextWindow = limit('window');
  if (contextWindow === undefined) return undefined;
  const { takes = [], lacks = [] } = known;
  const quirks = maker.quirks(lineageOf(name), known.reasons);
  const efforts = EFFORTS.filter(
    (it) => takes.includes(it) || (quirks.efforts.includes(it) && !lacks.includes(it)),
  );
  const neverSamples =
    known.sampling === false || (quirks.sampling === 'without-reasoning' && !efforts.includes('none'));
  const price = written && priceFor(written, known);
  return {
    ...quirks,
    name: known.id ?? name,
    vendor,
    contextWindow,
    maxOutputTokens: known.retired === true ? known.output : limit('output'),
    images: known.images ?? quirks.images,
    efforts,
    sampling: neverSamples ? 'never' : quirks.sampling,
    reasonsByDefault: known.reasonsByDefault ?? quirks.reasonsByDefault,
    ...(price && { price }),
    ...(maker.hosts && { hosts: maker.hosts }),
  };
}

function priceFor({ model, isTuned, variant, area }: ModelName, known: Facts): ListPrice | undefined {
  if (variant !== undefined) return variant === 'free' ? FREE : undefined;
  if (isTuned) return known.tunedPrice;
  const { long, ...rates } = known.next && known.next.from <= today() ? known.next.price : known.price;
  const times = surcharge(lineageOf(model), area);
  for (const [kind, rate] of Object.entries(rates)) {
    rates[kind as keyof typeof rates] = Number((rate * times).toPrecision(10));
  }
  return { ...rates, ...(long && { long }) };
}
