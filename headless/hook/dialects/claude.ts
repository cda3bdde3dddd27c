import { isObject } from '../../../shared/protocol/json';
import type { CallResult } from '../../../shared/transcripts/turns';
import { claudeResult } from '../../../shared/transcripts/wrappers';
import { type Dialect, type Fields, fieldsOf, type Happening, type Signal, stringOf } from '../signal';
import { callIn, haltOutput, happeningIn, printed, signalOf, specificOutput, tailOf } from './common';

function resultOf(payload: Fields): CallResult {
  if (payload.is_interrupt === true) return { output: '', cancelled: true };
  if (payload.hook_event_name === 'PostToolUseFailure') return claudeResult(printed(payload.error), true);
  const { stdout, stderr, interrupted, file, content, exit_code, exitCode } = fieldsOf(payload.tool_response);
  if (typeof stdout !== 'string') {
    const output = printed(fieldsOf(file).content ?? content ?? payload.tool_response);
    return { output, isProvisional: isObject(payload.tool_response) && (file ?? content) === undefined };
  }
  const code = exit_code ?? exitCode;
  return {
    output: [stdout, stringOf(stderr)].filter(Boolean).join('\n'),
    cancelled: interrupted === true,
    exitCode: typeof code === 'number' ? code : undefined,
  };
}

/** A batch's list does not say which calls failed, so the wording has to. */
function listedResult(text: string): CallResult {
  const result = claudeResult(text, true);
  return { ...result, isError: text.includes('<tool_use_error>') };
}

/** It also lists the calls that fail validation or are denied, which get no event of their own. */
function batchIn({ tool_calls: calls }: Fields): Happening {
  return {
    kind: 'boundary',
    takesContext: true,
    calls: (Array.isArray(calls) ? calls : []).map(fieldsOf).map((call) => ({
      ...callIn(call),
      result: listedResult(printed(call.tool_response)),
    })),
  };
}

function replyOf(tail: string, call: string): string | undefined {
  const at = tail.lastIndexOf(`"id":${JSON.stringify(call)}`);
  if (at < 0) return undefined;
  return /"message":\{.*?"id":"([^"]+)"/.exec(tail.slice(tail.lastIndexOf('\n', at) + 1, at))?.[1];
}

function repliesIn(payload: Fields): Signal['sameReply'] {
  return (earlier, later) => {
    const subagent = stringOf(payload.agent_id);
    const path = stringOf(payload.transcript_path);
    const tail = tailOf(
      subagent ? path?.replace(/\.jsonl$/, () => `/subagents/agent-${subagent}.jsonl`) : path,
    );
    const [first, second] = [replyOf(tail, earlier), replyOf(tail, later)];
    if (first && second) return first === second;
    return tail.includes('"sessionId"') ? 'lagging' : undefined;
  };
}

export const claude: Dialect = {
  agent: 'claude',
  read(payload) {
    if (payload.hook_event_name === 'PostToolBatch') return signalOf(payload, batchIn(payload));
    // The program reports on background work in the person's name.
    if (stringOf(payload.prompt)?.startsWith('<task-notification'))
      return signalOf(payload, { kind: 'news' });
    return signalOf(payload, happeningIn(payload, resultOf), repliesIn(payload));
  },
  answer: (decision, signal, payload) => ({
    // A halt would end the whole session, whose main agent may be doing well.
    ...(signal.subagent === undefined && haltOutput(decision)),
    ...specificOutput(decision, signal, payload),
  }),
};
