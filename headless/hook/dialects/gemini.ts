import type { CallResult } from '../../../shared/transcripts/turns';
import { geminiShellResult, unmarked } from '../../../shared/transcripts/wrappers';
import { type Dialect, type Fields, fieldsOf, type Happening, stringOf } from '../signal';
import { callIn, haltOutput, printed, signalOf, specificOutput } from './common';

function resultOf(payload: Fields): CallResult {
  const { llmContent, error } = fieldsOf(payload.tool_response);
  const text = printed(llmContent ?? fieldsOf(error).message ?? error ?? payload.tool_response);
  const output = unmarked(text);
  const isError = Boolean(error);
  return payload.tool_name === 'run_shell_command' ? geminiShellResult(output, isError) : { output, isError };
}

function happeningIn(payload: Fields): Happening | undefined {
  switch (payload.hook_event_name) {
    case 'BeforeTool':
      return { kind: 'pre', call: callIn(payload) };
    case 'AfterTool':
      return { kind: 'post', call: callIn(payload), result: resultOf(payload) };
    case 'BeforeModel':
      return { kind: 'boundary', calls: [], takesContext: false };
    case 'BeforeAgent':
      return { kind: 'prompt', text: stringOf(payload.prompt) ?? '' };
    case 'AfterAgent':
      return { kind: 'stop', text: stringOf(payload.prompt_response) ?? '' };
    case 'PreCompress':
      // `auto` is sent whenever it considers compressing, which would excuse every repeat.
      return payload.trigger === 'auto' ? undefined : { kind: 'compaction' };
    case 'SessionEnd':
      return { kind: 'exit' };
    default:
      return undefined;
  }
}

export const gemini: Dialect = {
  agent: 'gemini',
  read: (payload) => signalOf(payload, happeningIn(payload)),
  answer: (decision, signal, payload) => ({
    ...haltOutput(decision),
    ...(signal.kind === 'pre'
      ? { decision: 'deny', reason: decision.words }
      : specificOutput(decision, signal, payload)),
  }),
};
