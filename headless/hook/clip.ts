import { hash } from '../../shared/guard/keys';

/** Keeps both ends. The mark differs when the middle does, so that two texts never come to look alike. */
export function clipped(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const middle = text.slice(limit / 2, -limit / 2);
  const mark = `[${middle.length} characters left out, checksum ${hash(middle)}]`;
  return `${text.slice(0, limit / 2)}\n${mark}\n${text.slice(-limit / 2)}`;
}

/** The same value with `clip` applied to each of its strings. */
export function clippedDeep<Value>(value: Value, clip: (text: string) => string): Value {
  if (typeof value === 'string') return clip(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => clippedDeep(item, clip)) as Value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, clippedDeep(field, clip)]),
  ) as Value;
}
