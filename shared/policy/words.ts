import { readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { CommandArgument, WordPart } from 'unbash';
import { expandHome } from '../workspace/path-pattern';
import { wildcard } from './rules';

/** The most names that one wildcard may match at any step. */
const MAX_MATCHES = 2000;

/** One word of a command. */
export interface Arg {
  /** As written. */
  text: string;
  /** Without quotes and backslashes. Expansions stay as written. */
  value: string;
  /** A `glob` is fixed but for its `*` signs. */
  kind: 'fixed' | 'glob' | 'unknown';
}

export function toArg(word: CommandArgument): Arg {
  const { text } = word;
  if (word.type === 'Assignment') return { text, value: text, kind: 'unknown' };
  const parts = word.parts ?? [];
  // It becomes the name of a pipe, and the command inside is judged by itself.
  if (parts.length === 1 && parts[0]?.type === 'ProcessSubstitution')
    return { text, value: '/dev/stdin', kind: 'fixed' };
  // Bash drops the rest of a `$'…'` string from its first NUL.
  const plain = parts.reduce(
    (rest, part) =>
      part.type === 'AnsiCQuoted' && part.value.includes('\0')
        ? rest.replace(part.value.slice(part.value.indexOf('\0')), '')
        : rest,
    word.value,
  );
  const value = text.startsWith('~') ? expandHome(plain) : plain;
  const open = parts.filter((part) => !isFixed(part));
  const otherHome = text.startsWith('~') && value.startsWith('~');
  if (otherHome) return { text, value, kind: 'unknown' };
  if (open.length === 0) return { text, value, kind: 'fixed' };
  const onlyStars = open.every((part) => part.type === 'Glob' && part.kind === 'star');
  return { text, value, kind: onlyStars ? 'glob' : 'unknown' };
}

function isFixed(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isFixed);
  return ['Literal', 'SingleQuoted', 'AnsiCQuoted'].includes(part.type);
}

/** What the word may become in this folder, or undefined if only running it would tell. */
export function expand({ kind, value }: Arg, folder: string): string[] | undefined {
  if (kind !== 'glob') return kind === 'fixed' ? [value] : undefined;
  let prefixes = [''];
  for (const step of value.split('/')) {
    prefixes = prefixes.flatMap((prefix) =>
      (step.includes('*') ? namesIn(from(folder, prefix), step) : [step]).map((name) => `${prefix}${name}/`),
    );
    if (prefixes.length > MAX_MATCHES) return undefined;
  }
  return prefixes.length > 0 ? prefixes.map((prefix) => prefix.slice(0, -1)) : [value];
}

function namesIn(folder: string, pattern: string): string[] {
  try {
    // Older shells also match `..`.
    return ['..', ...readdirSync(folder)]
      .filter((name) => wildcard(pattern, name) && (pattern.startsWith('.') || !name.startsWith('.')))
      .sort();
  } catch {
    return [];
  }
}

/** Joins without tidying, since `link/..` is not where it seems. */
export function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

export function programOf(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}
