import type { CallResult } from '../../../shared/transcripts/turns';
import { codexResult } from '../../../shared/transcripts/wrappers';
import { type Dialect, type Fields, fieldsOf, type Signal, stringOf } from '../signal';
import { happeningIn, printed, signalOf, specificOutput, tailOf } from './common';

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

/** Its tool hooks cannot end a run, and an answer that tries is dropped whole. */
export const codex: Dialect = {
  agent: 'codex',
  read: (payload) => signalOf(payload, happeningIn(payload, resultOf), repliesIn(payload)),
  answer: specificOutput,
};
