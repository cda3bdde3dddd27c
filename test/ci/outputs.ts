import { readFileSync } from 'node:fs';

/** A GITHUB_OUTPUT file, read as the runner reads it. */
export function outputsIn(path): Record<string, string> {
  const entries = readFileSync(path, 'utf8').matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm);
  return Object.fromEntries([...entries].map(([, name, line, , block]) => [name, line ?? block]));
}
