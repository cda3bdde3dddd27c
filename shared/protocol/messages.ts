import * as z from 'zod';

export const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  /** Exactly as the model wrote them, so possibly not JSON. */
  arguments: z.string(),
  /** A provider's token that must return with the call. */
  signature: z.string().optional(),
  /** In the Responses API, what ties the call to the reasoning before it. */
  itemId: z.string().optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Reasoning = z.object({
  text: z.string(),
  /** The provider that made it. No other is sent it, since none could verify it. */
  provider: z.string(),
  id: z.string().optional(),
  signature: z.string().optional(),
  /** Reasoning that the provider gave in encrypted form only. */
  encrypted: z.string().optional(),
  /** In the Responses API, what ties the reply's text to the reasoning before it. */
  itemId: z.string().optional(),
  /** Its place in the reply, where that is not the start: after so many calls, or after the text began. */
  callsBefore: z.number().optional(),
  afterText: z.boolean().optional(),
  /** Set for one of OpenRouter's `reasoning_details`, which must return as they came. */
  detail: z
    .object({ type: z.string(), format: z.string().optional(), index: z.number().optional() })
    .optional(),
  /** A secret was taken out of `text`, so a signature no longer fits it. */
  redacted: z.boolean().optional(),
});
export type Reasoning = z.infer<typeof Reasoning>;

export const Image = z.object({ media_type: z.string(), base64: z.string() });
export type Image = z.infer<typeof Image>;

export const Usage = z.object({
  /** All input, whether cached or not. */
  input_tokens: z.number(),
  output_tokens: z.number(),
  cache_read_tokens: z.number(),
  cache_write_tokens: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const Reply = z.object({
  text: z.string(),
  reasoning: z.array(Reasoning),
  calls: z.array(ToolCall),
  /** `length`: the token limit cut it. `cut`: we did. */
  stop: z.enum(['end', 'length', 'refusal', 'cut']),
  usage: Usage,
});
export type Reply = z.infer<typeof Reply>;

/** One entry of a conversation. Each call of an assistant message is followed directly by its result. */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  /** `prefixChanged`: the system prompt, tools or earlier messages are no longer those that it answered. */
  | { role: 'assistant'; text: string; reasoning: Reasoning[]; calls: ToolCall[]; prefixChanged?: boolean }
  | { role: 'tool'; callId: string; name: string; text: string; isError: boolean; images?: Image[] };

/** A tool as the model is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: Record<string, unknown>;
}
