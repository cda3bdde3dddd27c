// Copilot in VS Code, and its CLI when it runs hooks that were written for Claude Code.
import type { CallResult } from '../../../shared/transcripts/turns';
import { type Dialect, type Fields, fieldsOf } from '../signal';
import { haltOutput, happeningIn, signalOf, specificOutput } from './common';
import { copilot, copilotResult } from './copilot';

function resultOf({ error, tool_result: result, tool_response: response }: Fields): CallResult {
  if (error !== undefined) return copilotResult(error, 'failure');
  return copilotResult(fieldsOf(result).text_result_for_llm ?? response, fieldsOf(result).result_type);
}

export const vscode: Dialect = {
  agent: 'copilot',
  read: (payload) => signalOf(payload, happeningIn(payload, resultOf)),
  // Before a call, the two cannot be told apart, so the answer has both forms.
  answer: (decision, signal, payload) => ({
    ...haltOutput(decision),
    ...specificOutput(decision, signal, payload),
    ...copilot.answer(decision, signal, payload),
  }),
};
