// Finds a model's window and whether it takes images.
import * as z from 'zod';
import { isHostedAt, lookUp } from './catalogue';
import { isOwnServer } from '../protocol/providers';
import type { Capabilities } from './provider';
import type { Ask, Endpoint } from './wire';

const tokens = z.int().positive().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);
const lenient = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodCatch<z.ZodOptional<z.ZodObject<Shape>>> =>
  z.object(shape).optional().catch(undefined);

/** What any server says of one model, each under its own names. */
const Described = z.object({
  id: z.unknown().optional(),
  // llama.cpp
  default_generation_settings: lenient({ n_ctx: tokens }),
  modalities: lenient({ vision: flag }),
  chat_template_caps: lenient({ supports_tool_calls: flag }),
  // vLLM
  max_model_len: tokens,
  // LM Studio. Its `max_context_length` is not what it loads the model with.
  loaded_context_length: tokens,
  type: z.unknown().optional(),
  // OpenRouter, Groq
  context_length: tokens,
  context_window: tokens,
  architecture: lenient({ input_modalities: z.array(z.string()) }),
  // Anthropic
  max_input_tokens: tokens,
  capabilities: lenient({ image_input: lenient({ supported: flag }), vision: flag }),
  // Gemini
  inputTokenLimit: tokens,
});
const Listed = z.union([
  z.object({ data: z.array(z.unknown()) }).transform(({ data }) => data),
  z.array(z.unknown()),
]);

/** The user's word first, then the server's, then the catalogue's. `chatPath` is where replies are asked for. */
export async function findCapabilities(
  endpoint: Endpoint,
  chatPath: string,
  ask: Ask,
): Promise<Capabilities> {
  const { provider, baseUrl, model, contextWindow } = endpoint;
  const entry = lookUp(model);
  const listed = entry && isHostedAt(entry, baseUrl) ? entry : undefined;
  const said = listed && isOwnServer(provider, baseUrl) ? [] : await askServer(endpoint, chatPath, ask);
  const sources: Capabilities[] = [{ contextWindow }, ...said, listed ?? {}];
  return {
    contextWindow: sources.find((it) => it.contextWindow !== undefined)?.contextWindow,
    images: sources.find((it) => it.images !== undefined)?.images,
    ...(sources.some((it) => it.dropsCalls) && { dropsCalls: true }),
  };
}

async function askServer({ provider, model }: Endpoint, chatPath: string, ask: Ask): Promise<Capabilities[]> {
  if (provider === 'gemini') return [read(await ask(chatPath.replace(/:[^:]*$/, '')))];
  const name = encodeURIComponent(model);
  if (provider === 'anthropic') {
    const path = chatPath.replace(/messages$/, `models/${name}`);
    return (await Promise.all([ask('/props'), ask(path)])).map(read);
  }
  // The base URL ends in /v1, and a server's own API lies beside that.
  const [props, list, studio] = await Promise.all([
    ask('/../props'),
    ask('/models'),
    ask('/../api/v0/models'),
  ]);
  return [props, entryFor(model, studio), entryFor(model, list)].map(read);
}

function entryFor(model: string, list: unknown): unknown {
  return Listed.safeParse(list).data?.find((entry) => Described.safeParse(entry).data?.id === model);
}

function read(answer: unknown): Capabilities {
  const it = Described.safeParse(answer).data ?? {};
  return {
    contextWindow:
      it.default_generation_settings?.n_ctx ??
      it.loaded_context_length ??
      it.max_model_len ??
      it.context_length ??
      it.context_window ??
      it.max_input_tokens ??
      it.inputTokenLimit,
    dropsCalls: it.chat_template_caps?.supports_tool_calls === false,
    images:
      it.modalities?.vision ??
      it.architecture?.input_modalities.includes('image') ??
      it.capabilities?.image_input?.supported ??
      it.capabilities?.vision ??
      (it.type === 'vlm' || it.type === 'llm' ? it.type === 'vlm' : undefined),
  };
}
