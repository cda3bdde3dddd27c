// Keeps a run going when a server refuses one of our settings or fields: it is changed, and the user is told.
import type { Reply } from '../protocol/messages';
import { EFFORTS } from './model-quirks';
import { type ModelRequest, type Provider, type ProviderError, type ReplyOptions } from './provider';
import { blamesHistory, isRejection, saidIn } from './rejection';
import { type Adjustment, fitToModel, nearestEffort, withEffort, without } from './settings';
import type { Endpoint, Quirk } from './wire';

type Connect = (endpoint: Endpoint) => Promise<Provider>;
/** What to change for a server that said this, if it is about that and there is something left to change. */
type Remedy = (said: string, endpoint: Endpoint) => Adjustment | undefined;

const UNKNOWN_FIELD = /unsupported|unknown|unrecognized|unexpected|extra|not (permitted|allowed|supported)/i;

const protocol: Remedy = (said, { provider, model, mayChangeProtocol, reasoningEffort }) => {
  if (provider !== 'openai' || !/v1\/responses|Responses API/i.test(said)) return undefined;
  if (mayChangeProtocol) return { change: { provider: 'openai-responses' } };
  if (reasoningEffort === 'none' || !said.includes('reasoning_effort')) return undefined;
  return {
    change: { reasoningEffort: 'none' },
    warning: `Over chat completions ${model} calls tools only with reasoning off, so the reasoning effort is "none". The provider openai-responses lets it reason.`,
  };
};

function quirk(name: Quirk, needs: RegExp[], warning?: string): Remedy {
  return (said, { quirks = [] }) =>
    quirks.includes(name) || !needs.every((pattern) => pattern.test(said))
      ? undefined
      : { change: { quirks: [...quirks, name] }, warning };
}

/** For the form of a request, which any turn may be the first to show. */
const FORM_REMEDIES: Remedy[] = [
  protocol,
  quirk('echo_reasoning', [/reasoning_content/, /passed back|missing|required/i]),
  quirk(
    'no_reasoning',
    [/reasoning_(content|details)/, UNKNOWN_FIELD],
    "The server does not take the model's reasoning back, so it is left out.",
  ),
  quirk('new_limit_name', [/max_tokens/, /max_completion_tokens/, UNKNOWN_FIELD]),
  quirk(
    'no_extras',
    [
      /cache_control|prompt_cache_key|stream_options|\binclude\b|thinking\b.*\b(display|adaptive)/,
      UNKNOWN_FIELD,
    ],
    'The server refuses optional fields, so they are left out. Its prompt cache and token counts may not work.',
  ),
];

const sampling =
  (setting: 'temperature' | 'topP', name: RegExp): Remedy =>
  (said, endpoint) =>
    endpoint[setting] !== undefined && name.test(said) ? without(endpoint, setting) : undefined;

const effort: Remedy = (said, endpoint) => {
  const wanted = endpoint.reasoningEffort;
  if (!wanted || !/effort|thinking|reasoning/i.test(said)) return undefined;
  // Only a list that follows the refusal is an offer.
  const listed = /(?:supported|valid|allowed) (?:values|levels)(.*)|(?:one of|should be)(.*)/i.exec(
    said,
  )?.[0];
  const offered = EFFORTS.filter((it) => it !== wanted && listed?.split(/\W+/).includes(it));
  return withEffort(endpoint, nearestEffort(wanted, offered));
};

const outputLimit: Remedy = (said, { model, provider, maxOutputTokens }) => {
  if (!/max_?(completion_|output_?)?tokens/i.test(said)) return undefined;
  const most =
    Number(/(?:at most|> |up to|or equal to|<=|\[1, )\D{0,3}(\d{3,})/i.exec(said)?.[1]) || undefined;
  // Of the protocols, only Anthropic's sends a limit that the user did not set.
  const isSent = maxOutputTokens !== undefined || provider === 'anthropic';
  if (!isSent || most === maxOutputTokens) return undefined;
  const outcome = most ? `it is ${most} tokens` : 'it is left out';
  return { change: { maxOutputTokens: most }, warning: `${model} refuses the output limit, so ${outcome}.` };
};

/** For the user's settings. Once a request with them has been answered, they are not the cause of a refusal. */
const SETTING_REMEDIES = [
  sampling('topP', /top[_ ]?p\b/i),
  sampling('temperature', /temperature/i),
  effort,
  outputLimit,
];
/** Two servers behind one gateway could ask for opposite things for ever. */
const MAX_ADJUSTMENTS = 12;

const applied = (endpoint: Endpoint, adjustments: Adjustment[]): Endpoint =>
  adjustments.reduce((sum, { change }) => ({ ...sum, ...change }), endpoint);

/** What to try for a refusal that names nothing: no sampling settings, no effort, and neither. */
function guesses(endpoint: Endpoint): Adjustment[][] {
  const samplers = (['temperature', 'topP'] as const)
    .filter((setting) => endpoint[setting] !== undefined)
    .map((setting) => without(endpoint, setting));
  const efforts = endpoint.reasoningEffort ? [withEffort(endpoint, undefined)] : [];
  const alone = [samplers, efforts].filter((guess) => guess.length > 0);
  return alone.length > 1 ? [...alone, alone.flat()] : alone;
}

/** `connect` makes the provider for an endpoint, and is called again after each change. */
export async function adaptingProvider(connect: Connect, wanted: Endpoint): Promise<Provider> {
  const fitted = fitToModel(wanted);
  const untold = fitted.flatMap(({ warning }) => warning ?? []);
  let endpoint = applied(wanted, fitted);
  let provider = await connect(endpoint);
  let adjusted = 0;
  let accepted = false;

  async function reply(request: ModelRequest, options: ReplyOptions): Promise<Reply> {
    for (;;) {
      for (const warning of untold.splice(0)) options.onWarning?.(warning);
      const used = provider;
      try {
        const answer = await used.reply(request, options);
        accepted = true;
        return answer;
      } catch (error) {
        if (!isRejection(error)) throw error;
        // A subagent's request has met the same refusal meanwhile.
        if (used !== provider) continue;
        const maySettingsBeWrong = !accepted && !blamesHistory(error);
        const remedies = [...FORM_REMEDIES, ...(maySettingsBeWrong ? SETTING_REMEDIES : [])];
        const found = remedies.map((remedy) => remedy(saidIn(error), endpoint)).find(Boolean);
        if (found && adjusted++ < MAX_ADJUSTMENTS) await adopt([found]);
        else if (maySettingsBeWrong && error.status !== 404) return guess(request, options, error);
        else throw error;
      }
    }
  }

  /** A guess is kept only if the server then answers. */
  async function guess(request: ModelRequest, options: ReplyOptions, refusal: ProviderError): Promise<Reply> {
    for (const adjustments of guesses(endpoint)) {
      try {
        const answer = await (await connect(applied(endpoint, adjustments))).reply(request, options);
        await adopt(adjustments);
        accepted = true;
        for (const warning of untold.splice(0)) options.onWarning?.(warning);
        return answer;
      } catch (error) {
        if (!isRejection(error)) throw error;
      }
    }
    throw refusal;
  }

  async function adopt(adjustments: Adjustment[]): Promise<void> {
    endpoint = applied(endpoint, adjustments);
    untold.push(...adjustments.flatMap(({ warning }) => warning ?? []));
    provider = await connect(endpoint);
  }

  return {
    get name() {
      return provider.name;
    },
    get secrets() {
      return provider.secrets;
    },
    model: wanted.model,
    baseUrl: wanted.baseUrl,
    reply,
    capabilities: async (signal) => (await provider.capabilities?.(signal)) ?? {},
  };
}
