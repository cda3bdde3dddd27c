// The bulky part of a step, which a view asks for when it shows it.
import type { EventOf } from '../protocol/events';
import { isObject, parseJson } from '../protocol/json';
import { uncoloured } from './words';

const MAX_DETAIL = 2000;

export interface CallDetail {
  tool: string;
  arguments: string;
  /** Missing while the call runs. */
  outcome?: EventOf<'tool_result'>['kind'];
  result: string;
}

export interface StepDetail {
  step: number;
  text: string;
  calls: CallDetail[];
  /** What the guard told the model after it. */
  notes: string[];
}

/** The events of one step. */
export interface StepSource {
  reply: EventOf<'reply'>;
  starts: EventOf<'tool_start'>[];
  results: EventOf<'tool_result'>[];
  notes: string[];
}

/** Both ends, since a command's verdict comes last. */
function excerpt(raw: string): string {
  const text = uncoloured(raw);
  if (text.length <= MAX_DETAIL) return text;
  const half = MAX_DETAIL / 2;
  return `${text.slice(0, half)}\n… ${text.length - MAX_DETAIL} characters left out …\n${text.slice(-half)}`;
}

/** A line for each argument. What is no JSON object stays as the model wrote it. */
function readable(json: string): string {
  const parsed = parseJson(json);
  if (!isObject(parsed)) return json;
  return Object.entries(parsed)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

export function detailOf(step: number, { reply, results, notes }: StepSource): StepDetail {
  const calls = reply.calls.map((call): CallDetail => {
    const result = results.find(({ call_id }) => call_id === call.id);
    return {
      tool: call.name,
      arguments: excerpt(readable(call.arguments)),
      outcome: result?.kind,
      result: excerpt(result?.text ?? ''),
    };
  });
  return { step, text: excerpt(reply.text), calls, notes: notes.map(excerpt) };
}

/** The call that a step is named for: the one that was refused, else one that failed, else the first. */
export function leadingCall({ reply, starts, results }: StepSource): string {
  const result =
    results.find(({ kind }) => kind === 'blocked') ?? results.find(({ kind }) => kind === 'error');
  const call = reply.calls.find(({ id }) => id === result?.call_id) ?? reply.calls[0];
  const start = starts.find(({ call_id }) => call_id === call?.id);
  return start ? `${start.tool} ${start.subject}` : (call?.name ?? reply.text);
}

/** The tools of a turn that a finding is about: those that it names, else the refused, else the failed, else all. */
export function blamedTools({ message }: EventOf<'guard'>, { results }: StepSource): string[] {
  const words = new Set(message.split(/[^\w-]+/));
  const suspects = [
    results.filter(({ tool }) => words.has(tool)),
    results.filter(({ kind }) => kind === 'blocked'),
    results.filter(({ kind }) => kind === 'error'),
  ];
  return [...new Set((suspects.find(({ length }) => length > 0) ?? results).map(({ tool }) => tool))];
}
