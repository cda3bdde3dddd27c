// Ollama's own API. Its OpenAI-compatible one can neither set the window nor forbid truncation.
import * as z from 'zod';
import type { Message } from '../../protocol/messages';
import type { ReplyDraft } from '../draft';
import { jsonLines } from '../framing';
import { orNothing, sendable, sendableId } from '../history';
import type { ModelRequest } from '../provider';
import { type Ask, type Endpoint, maybeNumber, maybeText, type ModelFacts, type Wire } from '../wire';

/** The server sets memory aside for the whole window, and a model's own maximum can outgrow a laptop. */
const DEFAULT_WINDOW = 16_384;
/** The first release to obey `truncate` and `shift`. */
const NEVER_TRUNCATES_SINCE = '0.12.6';
const THINK_LEVELS = {
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'high',
  max: 'high',
};

const Shown = z.lazy(() =>
  z.object({
    parameters: maybeText,
    remote_host: maybeText,
    capabilities: z.array(z.string()).nullish(),
    model_info: z.record(z.string(), z.unknown()).nullish(),
  }),
);
const Version = z.object({ version: z.string() });

const Chunk = z.lazy(() =>
  z.object({
    message: z
      .object({
        content: maybeText,
        thinking: maybeText,
        tool_calls: z
          .array(
            z.object({
              id: maybeText,
              function: z.object({ name: maybeText, arguments: z.unknown().optional() }),
            }),
          )
          .nullish(),
      })
      .nullish(),
    done: z.boolean().nullish(),
    done_reason: maybeText,
    prompt_eval_count: maybeNumber,
    eval_count: maybeNumber,
  }),
);

export const wire: Wire = {
  framing: jsonLines,
  route: ({ apiKey }) => ({
    path: '/api/chat',
    headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
  }),
  inspect,
  body,
  read,
};

async function inspect({ model, contextWindow }: Endpoint, ask: Ask): Promise<ModelFacts> {
  const [shown, release] = await Promise.all([ask('/api/show', { model }), ask('/api/version')]);
  const { parameters, remote_host, capabilities, model_info: info } = Shown.safeParse(shown).data ?? {};
  const most = z
    .int()
    .positive()
    .safeParse(info?.[`${String(info['general.architecture'])}.context_length`]).data;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(parameters ?? '')?.[1]) || undefined;
  const wanted = contextWindow ?? inModelfile ?? (remote_host ? most : undefined) ?? DEFAULT_WINDOW;
  const version = Version.safeParse(release).data?.version ?? '';
  return {
    // The server lowers a larger window to the model's maximum without a word.
    contextWindow: Math.min(wanted, most ?? wanted),
    images: capabilities?.includes('vision'),
    thinks: capabilities?.includes('thinking'),
    truncates: version.localeCompare(NEVER_TRUNCATES_SINCE, 'en', { numeric: true }) < 0,
  };
}

function body(request: ModelRequest, endpoint: Endpoint, facts?: ModelFacts): object {
  const { system, messages, tools, toolsOff } = request;
  return {
    model: endpoint.model,
    stream: true,
    truncate: false,
    shift: false,
    // A model that cannot think refuses to be asked to.
    think: facts?.thinks === false ? undefined : think(endpoint),
    options: {
      num_ctx: facts?.contextWindow,
      num_predict: endpoint.maxOutputTokens,
      temperature: endpoint.temperature,
      top_p: endpoint.topP,
    },
    // There is no `tool_choice`: leaving the tools out is the only way to forbid calls.
    ...(tools.length > 0 &&
      !toolsOff && {
        tools: tools.map(({ name, description, parameters }) => ({
          type: 'function',
          function: { name, description, parameters },
        })),
      }),
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.map(turn)],
  };
}

/** Only gpt-oss has levels, and older servers refuse one for any other model. */
function think({ reasoningEffort: effort, model }: Endpoint): boolean | string | undefined {
  if (effort === undefined) return undefined;
  return effort !== 'none' && (model.includes('gpt-oss') ? THINK_LEVELS[effort] : true);
}

function turn(message: Message): object {
  if (message.role !== 'assistant') {
    return {
      role: message.role,
      content: orNothing(message.text),
      images: message.images?.map(({ base64 }) => base64),
      ...(message.role === 'tool' && { tool_name: message.name, tool_call_id: sendableId(message.callId) }),
    };
  }
  const { text, reasoning, calls } = message;
  if (calls.length === 0) return { role: 'assistant', content: orNothing(text) };
  return {
    role: 'assistant',
    content: text,
    thinking: reasoning.find(({ provider }) => provider === 'ollama')?.text,
    tool_calls: calls
      .map(sendable)
      .map(({ id, name, input }) => ({ id, function: { name, arguments: input } })),
  };
}

function read(event: unknown, draft: ReplyDraft): void {
  const { message, done, done_reason: reason, prompt_eval_count, eval_count } = Chunk.parse(event);
  draft.addThinking(message?.thinking);
  draft.addText(message?.content);
  for (const { id, function: called } of message?.tool_calls ?? []) {
    // Calls arrive whole, so each is a new one whatever index it bears.
    draft.calls.add({
      index: draft.calls.calls.length,
      id,
      name: called.name,
      arguments: called.arguments ?? {},
    });
  }
  if (!done) return;
  draft.count({ input_tokens: prompt_eval_count, output_tokens: eval_count });
  if (reason === 'length') draft.endWith('length');
  draft.close();
}
