// The shapes of OpenAI's Chat Completions, which many harnesses store as they are.
import * as z from 'zod';
import type { Usage } from '../protocol/messages';
import { Amount, Anything, maybe, Text } from './fields';

/** With what LiteLLM and OpenRouter add. */
export const ChatUsage = z.object({
  prompt_tokens: z.number(),
  completion_tokens: Amount,
  prompt_tokens_details: maybe(z.object({ cached_tokens: Amount })),
  cache_read_input_tokens: Amount,
  cache_creation_input_tokens: Amount,
  cost: Amount,
});
export const ChatResponse = z.object({ id: Text, model: Text, usage: maybe(ChatUsage) });
export const ChatCall = z.object({
  id: Text,
  function: z.object({ name: z.string(), arguments: Anything }),
});

export function spendOf(counts?: z.infer<typeof ChatUsage>): { usage?: Usage; tokens?: number } {
  if (!counts) return {};
  const usage = {
    input_tokens: counts.prompt_tokens,
    output_tokens: counts.completion_tokens ?? 0,
    cache_read_tokens: counts.prompt_tokens_details?.cached_tokens ?? counts.cache_read_input_tokens ?? 0,
    cache_write_tokens: counts.cache_creation_input_tokens ?? 0,
  };
  return { usage, tokens: usage.input_tokens + usage.output_tokens };
}

/** Gives each call its result: by id, or else the next one that names no call. */
export function paired<T extends { id?: string }>(calls: { id?: string }[], results: T[]): (T | undefined)[] {
  const named = new Map(results.map((result) => [result.id, result]));
  const ids = new Set(calls.map(({ id }) => id));
  // Some servers give all calls of a reply one id.
  if (ids.size < calls.length) return calls.map((_, index) => results[index]);
  const loose = results.filter(({ id }) => id === undefined || !ids.has(id));
  return calls.map(({ id }) => (id === undefined ? undefined : named.get(id)) ?? loose.shift());
}

/** A conversation is saved as a request's body, or as its bare list of messages. */
export const withMessages = (value: unknown): unknown => (Array.isArray(value) ? { messages: value } : value);
