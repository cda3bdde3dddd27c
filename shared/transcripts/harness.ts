import * as z from 'zod';
import type { Usage } from '../protocol/messages';
import type { RunReader, TranscriptRun } from './format';
import type { CallResult } from './turns';

/** A field that only adds detail: missing, null or of another type, it costs no run. */
export const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);
export const Text = maybe(z.string());
export const Amount = maybe(z.number());

/** Usage as Chat Completions reports it, with what LiteLLM and OpenRouter add. */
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
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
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

export const timeOf = (stamp?: string): number | undefined => Date.parse(stamp ?? '') || undefined;

/** For a format in which each record is a whole run. */
export function runPerRecord(read: (value: unknown) => TranscriptRun): () => RunReader {
  return () => ({ add: ({ value }) => read(value), end: () => undefined });
}

/** How harnesses open the messages that they send in a person's place. */
const NUDGE = new RegExp(
  `^\\s*(?:${[
    'Please continue (?:working on the task )?on whatever approach',
    'Your last response did not include a function call',
    'Please always provide EXACTLY ONE action',
    'Your output was not formatted correctly',
    '(?:Format|Tool call) error:',
    'No tool calls found',
    'Previous response had (?:parsing errors|warnings)',
    'New Terminal Output:',
    'Current terminal (?:state|screen):',
    'Are you sure you want to mark the task as complete',
    'OBSERVATION:',
    'EXECUTION RESULT of',
    '<(?:returncode|tool_response)>',
  ].join('|')})`,
  'i',
);

/** A person's message resets the guard, so a harness's own must not pass for one. */
export const isNudge = (text: string): boolean => NUDGE.test(text);

const CODE_BEFORE = /^(?:<exception>[^]*?<\/exception>\s*)?<returncode>(-?\d+)<\/returncode>\s*/;
const CODE_AFTER = /\(exit_code=(-?\d+)\)\s*$|\[Command finished with exit code (-?\d+)\]\s*$/;
const SHELL_NOTES = /^\[(?:The command completed with|Current working directory:|Python interpreter:).*\]$/gm;

/** A command's output without what its harness put around it. */
export function unwrapped(text: string): CallResult {
  const before = CODE_BEFORE.exec(text);
  if (before) {
    const rest = text.slice(before[0].length);
    return {
      output: /^<output>\n?([^]*)<\/output>\s*$/.exec(rest)?.[1] ?? rest,
      exitCode: Number(before[1]),
    };
  }
  const after = CODE_AFTER.exec(text);
  if (!after) return { output: text };
  const output = text.slice(0, after.index).replace(SHELL_NOTES, '').trimEnd();
  return { output: output === '(no output)' ? '' : output, exitCode: Number(after[1] ?? after[2]) };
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
