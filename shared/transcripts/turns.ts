import { asJson, imageMark } from '../guard/keys';
import type { RecordedCall, TranscriptTurn } from './format';

/** What a transcript says of how a call ended. */
export interface CallResult {
  output: string;
  isError?: boolean;
  exitCode?: number | null;
  refusal?: RecordedCall['refusal'];
  cancelled?: boolean;
  /** `output` is a tool's own record, which stands in until the host tells what the model saw. */
  isProvisional?: boolean;
}

export const DENIED = { source: 'permission', rule: 'denied' } as const;
export const REJECTED = { source: 'person', rule: 'rejected' } as const;

/** A call without a result never finished. */
export function recordedCall(tool: string, args: unknown, result?: CallResult): RecordedCall {
  return {
    tool,
    args,
    outcome: outcomeOf(result),
    output: result?.output ?? '',
    exitCode: result?.exitCode ?? undefined,
    refusal: result?.refusal,
  };
}

export function turnOf(text: string, steps: RecordedCall[], more?: Partial<TranscriptTurn>): TranscriptTurn {
  const turn: TranscriptTurn = Object.assign({ text, steps }, more);
  if (turn.user !== undefined) turn.afterMessage = true;
  return turn;
}

/** It made calls, and the transcript has the result of none. */
export const lacksResults = ({ steps, events }: TranscriptTurn): boolean =>
  !events && steps.length > 0 && steps.every(({ outcome, output }) => outcome === 'cancelled' && !output);

/** The text of a string, a part or a list of parts. An image leaves a mark of its own, and reasoning nothing. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  if (typeof content !== 'object' || content === null) return '';
  const part = content as { type?: unknown; text?: unknown; thought?: unknown };
  if (part.type === 'image' || part.type === 'image_url' || part.type === 'input_image')
    return imageMark(asJson(part));
  return typeof part.text === 'string' && part.thought !== true ? part.text : '';
}

function outcomeOf(result?: CallResult): RecordedCall['outcome'] {
  if (result?.refusal) return 'blocked';
  if (!result || result.cancelled) return 'cancelled';
  return result.isError || result.exitCode ? 'error' : 'ok';
}
