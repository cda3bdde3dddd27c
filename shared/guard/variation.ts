// Noise that no list names: what varies between the results of one call while nothing else happens, such as an id.
import { hash, type Key, mix } from './keys';
import { recall, remember } from './memory';
import { withoutNoise } from './noise';
import type { Seen } from './progress';
import type { Step } from './steps';

const REMEMBERED = 8;
/** A result with more values, or a longer one, is judged by its lines alone. */
const MAX_VALUES = 100;
const MAX_LENGTH = 20_000;
const CHUNK = /[^\s"',;=(){}[\]<>]+/g;
/** A chunk with a digit, or a random mix of capitals and small letters. */
const VALUE = /\d|[a-z][A-Z]{2}|[A-Z]{3}[a-z]/;
const NUMBER = /^\D*(\d{1,8}(?:\.\d+)?)(?:\/\d+)?\D*$/;
/** After these a number rises with each call or with the clock, whatever the work does. */
const SERIAL = /(?:id|seq|request|job|elapsed|uptime)\W*$/i;
/** A logger puts its process id beside the level. */
const LEVEL = /^(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL):?$/;
/** A turn of direction costs two steps' trust, so a percentage that starts again stays steady and a random number does not. */
const MAX_TRUST = 5;

/** A number's latest value, the sign of its latest move, and how steadily it has moved. */
type Trend = [value: number, direction: number, trust: number];

export interface Sample {
  /** `Seen.changes` just after the call. */
  changes: number;
  /** All that must stay for the rest to be noise. */
  shape: Key;
  trends: Trend[];
  response: Key;
  error: Step['error'];
}

/** -1 for a value that measures nothing. */
function numberIn(chunk: string, before = '', after = ''): number {
  const isProcessId = /^\d{4,}$/.test(chunk) && (LEVEL.test(before) || LEVEL.test(after));
  return isProcessId || SERIAL.test(before) ? -1 : Number(NUMBER.exec(chunk)?.[1] ?? -1);
}

/** The shape ignores order. That of an error is only how its lines begin, since even words may be made up. */
function split(text: string, isError: boolean): { shape: Key; numbers: number[] } {
  let shape = 0;
  const numbers: number[] = [];
  for (const line of withoutNoise(text).split('\n')) {
    const chunks: string[] = line.match(CHUNK) ?? [];
    chunks.forEach((chunk, index) => {
      const isValue = VALUE.test(chunk);
      if (!isError || index === 0) shape = (shape + (isValue ? 1 : hash(chunk))) & 0x3fffffff;
      if (isValue) numbers.push(numberIn(chunk, chunks[index - 1], chunks[index + 1]));
    });
  }
  return { shape, numbers };
}

function moved([last, direction, trust]: Trend, value: number): Trend {
  const sign = Math.sign(value - last);
  if (sign === 0) return [value, direction, trust];
  const isSteady = sign !== -direction && value >= 0 && last >= 0;
  return [value, sign, Math.max(-MAX_TRUST, Math.min(MAX_TRUST, trust + (isSteady ? 1 : -2)))];
}

/**
 * How the result differs from the call's last one: by a number that moves steadily, or by noise alone, in which case
 * the step is given the earlier response. Undefined if it differs in more, or something has changed in between.
 */
export function compare(seen: Seen, step: Step, text: string): 'advance' | 'noise' | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const { shape: words, numbers } = split(text, step.error !== undefined);
  if (numbers.length > MAX_VALUES) return undefined;
  const shape = mix(mix(words, step.result.exit_code ?? 0), step.failingTests ?? -1);
  const known = recall(seen.samples, step.intent);
  const last = known?.shape === shape && known.changes === seen.changes ? known : undefined;
  const trends = numbers.map((value, index) => moved(last?.trends[index] ?? [value, 0, 0], value));
  const advances = trends.some(([value, , trust], index) => trust > 0 && value !== last?.trends[index]?.[0]);
  if (last && !advances) Object.assign(step, { response: last.response, error: last.error });
  const { response, error } = step;
  remember(seen.samples, step.intent, { changes: seen.changes, shape, trends, response, error }, REMEMBERED);
  return last && (advances ? 'advance' : 'noise');
}
