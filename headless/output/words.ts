import { harmless } from './harmless';

export { counted, dollars, duration, tokens } from '../../shared/views/words';

/** The start of a text, on one line. */
export function brief(text: string, limit: number): string {
  const line = harmless(text.trimStart().slice(0, limit * 8))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 3).replace(/[\ud800-\udbff]$/, '')}...` : line;
}

export function localTime(ms: number): string {
  const offset = new Date(ms).getTimezoneOffset() * 60_000;
  return new Date(ms - offset).toISOString().slice(0, 16).replace('T', ' ');
}
