// Copilot's CLI and cloud agent. The payload does not name its event, so the fields have to tell.
import { type CallResult, DENIED, REJECTED } from '../../../shared/transcripts/turns';
import { type Dialect, type Fields, fieldsOf, type Happening, stringOf } from '../signal';
import { denial, printed, signalOf } from './common';

const EXIT = /\n?<(?:exited|shellId: \S+ completed) with exit code (-?\d+)>\s*$/;

export function copilotResult(text: unknown, type: unknown): CallResult {
  const output = printed(text);
  if (type === 'denied') return { output, refusal: DENIED };
  if (type === 'rejected') return { output, refusal: REJECTED };
  const exit = EXIT.exec(output);
  return {
    output: output.slice(0, exit?.index),
    isError: type === 'failure',
    exitCode: exit && Number(exit[1]),
  };
}

function happeningIn(payload: Fields): Happening | undefined {
  const { toolName, toolArgs, toolResult, error, prompt } = payload;
  if (typeof toolName === 'string') {
    const call = { tool: toolName, args: toolArgs ?? {} };
    const { textResultForLlm, resultType } = fieldsOf(toolResult);
    if (toolResult) return { kind: 'post', call, result: copilotResult(textResultForLlm, resultType) };
    return error === undefined
      ? { kind: 'pre', call }
      : { kind: 'post', call, result: copilotResult(error, 'failure') };
  }
  if (typeof prompt === 'string') return { kind: 'prompt', text: prompt };
  if (stringOf(payload.stopReason)) return { kind: 'stop', text: '' };
  return stringOf(payload.trigger) ? { kind: 'compaction' } : undefined;
}

export const copilot: Dialect = {
  agent: 'copilot',
  read: (payload) => signalOf(payload, happeningIn(payload)),
  answer: ({ words }, { kind }) => (kind === 'pre' ? denial(words) : { additionalContext: words }),
};
