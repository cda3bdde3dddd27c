// A tool that answers in JSON often says how the call went beside what it found: how long it took, and under which id.
import { parsed } from './roles';

/** Matched against a field's name in snake case. */
const MEASURE =
  /(?:^|_)(?:duration|elapsed|latency|took|timings?|timestamp|(?:wall|response|execution|query|search)_time|token_count|total_tokens)(?:_|$)|_(?:ms|millis|seconds|secs)$|^(?:usage|pid)$/;
const RECEIPT = /(?:^|_)(?:chunk|request|response|trace|span|correlation|invocation|call|tool_use|agent)_id$/;
const MAX_DEPTH = 4;

function isIncidental(name: string): boolean {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();
  return MEASURE.test(words) || RECEIPT.test(words);
}

/** A list is what the tool found, so its rows keep their durations and ids. So does an answer that holds nothing else. */
export function withoutIncidentals(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || depth >= MAX_DEPTH) return value;
  const kept = Object.entries(value).filter(([name]) => !isIncidental(name));
  if (kept.length === 0 && depth === 0) return value;
  return Object.fromEntries(kept.map(([name, field]) => [name, withoutIncidentals(field, depth + 1)]));
}

/** The same for an answer that came as text. */
export function steadyText(text: string): string {
  const value = parsed(text);
  if (typeof value === 'string') return text;
  // With its lines kept apart, since new lines are what counts as news.
  return JSON.stringify(withoutIncidentals(value), null, text.trimEnd().includes('\n') ? 1 : 0);
}
