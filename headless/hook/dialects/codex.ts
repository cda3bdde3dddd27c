import { parseJson } from '../../../shared/protocol/json';
import type { CallResult } from '../../../shared/transcripts/turns';
import { codexResult } from '../../../shared/transcripts/wrappers';
import { type Dialect, type Fields, fieldsOf, type Signal, stringOf } from '../signal';
import { happeningIn, printed, signalOf, specificOutput, tailOf } from './common';

const ITEM = /"type":"response_item".*?"type":"(function|custom_tool)_call(_output)?"/;

function resultOf({ tool_response: response }: Fields): CallResult {
  const { output, content, metadata, exit_code, isError } = fieldsOf(response);
  const text = printed(output ?? content ?? response);
  const code = exit_code ?? fieldsOf(metadata).exit_code;
  return (
    codexResult(text) ?? {
      output: text,
      isError: isError === true,
      exitCode: typeof code === 'number' ? code : undefined,
    }
  );
}

/** A rollout names a call twice, with its request and its output, and holds all requests of a reply before any output. */
function repliesIn(payload: Fields): Signal['sameReply'] {
  return (earlier, later) => {
    const items = tailOf(stringOf(payload.transcript_path))
      .split('\n')
      .filter((line) => line.includes('"response_item"'));
    const [first, second] = [earlier, later].map((id) =>
      items.findIndex((line) => line.includes(`"call_id":${JSON.stringify(id)}`)),
    ) as [number, number];
    if (first < 0) return undefined;
    const between = items.slice(first, second < 0 ? undefined : second);
    if (between.some((line) => /"type":"\w+_call_output"/.test(line))) return false;
    return second < 0 ? 'lagging' : true;
  };
}

/**
 * A hook hears of each call that a script makes, but not of the script. That is in the rollout's latest reply,
 * waits for it aside.
 */
function scriptOf(payload: Fields, id = ''): string | undefined {
  const tail = tailOf(stringOf(payload.transcript_path));
  if (tail === '' || tail.includes(`"call_id":${JSON.stringify(id)}`)) return undefined;
  let reply = '';
  let isOpen = false;
  let hasScript = false;
  for (const line of tail.split('\n')) {
    const [, type, output] = ITEM.exec(line) ?? [];
    if (output) isOpen = false;
    else if (type && !line.includes('"name":"wait"')) {
      if (!isOpen) [reply, hasScript] = [/"call_id":"([^"]+)"/.exec(line)?.[1] ?? '', false];
      isOpen = true;
      hasScript ||= line.includes('"name":"exec"');
    }
  }
  return id.startsWith('exec-') || (isOpen && hasScript) ? reply : undefined;
}

/** A patch that does not apply gets no event. The output of the call, or of its script, says why. */
function failedPatchesIn(payload: Fields): Signal['missedResult'] {
  return ({ tool, id, script }) => {
    if (tool !== 'apply_patch') return undefined;
    const line = tailOf(stringOf(payload.transcript_path))
      .split('\n')
      .findLast((entry) => entry.includes(`"call_id":${JSON.stringify(script ?? id)}`));
    const { output } = fieldsOf(fieldsOf(parseJson(line ?? '')).payload);
    const failure = /apply_patch verification failed[^]*/.exec(printed(output))?.[0];
    return failure === undefined ? undefined : { output: failure, isError: true };
  };
}

/** Its tool hooks cannot end a run, and an answer that tries is dropped whole. */
export const codex: Dialect = {
  agent: 'codex',
  read(payload) {
    const happening = happeningIn(payload, resultOf);
    if (happening && 'call' in happening) happening.call.script = scriptOf(payload, happening.call.id);
    const signal = signalOf(payload, happening, repliesIn(payload));
    return signal && { ...signal, missedResult: failedPatchesIn(payload) };
  },
  answer: specificOutput,
};
