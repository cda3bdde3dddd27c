import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { everyReading, literalReading } from './path-readings';
import { globMatcher, locate, type Location } from './paths';

type Side = 'allow' | 'deny';

const GLOB_SIGNS = /[*?[\]{}()!+@|\\]/g;
const ESCAPED_SIGN = new RegExp(`\\\\(${GLOB_SIGNS.source})`, 'g');

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

/** The pattern that matches just this path. */
export function escapeGlob(path: string): string {
  return path.replace(GLOB_SIGNS, '\\$&').replace(/^~/, './~');
}

/** Undefined for a loop of links. */
export function tryLocate(root: string, path: string): Location | undefined {
  try {
    return locate(root, path);
  } catch {
    return undefined;
  }
}

/** Matches absolute paths. What is denied holds under every reading of the pattern; what is allowed, under one. */
export function pathMatcher(root: string, pattern: string, side: Side): (path: string) => boolean {
  const readings = side === 'deny' ? everyReading(pattern) : [likeliestReading(root, pattern)];
  const matchers = readings.map((reading) => readingMatcher(root, reading, side));
  return (path) => matchers.some((matches) => matches(path));
}

/** Brackets are part of a name if there is such a file or folder. */
function likeliestReading(root: string, pattern: string): string {
  const literal = literalReading(pattern);
  const { folder } = split(literal);
  return folder !== split(pattern).folder && existsSync(resolve(root, folder)) ? literal : pattern;
}

/**
 * A pattern reaches only below the folder that it spells, so `**` stays in the workspace.
 * A link in that folder's name widens what is denied; what is allowed, only if the rule points outside anyway.
 */
function readingMatcher(root: string, pattern: string, side: Side): (path: string) => boolean {
  const { folder, glob } = split(pattern);
  const spelt = resolve(root, folder);
  const followsLinks = side === 'deny' || below(root, spelt) === undefined;
  const real = followsLinks ? tryLocate(root, folder)?.absolute : undefined;
  const bases = [...new Set([spelt, real ?? spelt])];
  const matches = globMatcher([glob]);
  return (path) =>
    bases.some((base) => {
      const rest = below(base, path);
      return rest === '' ? glob === '**' : rest !== undefined && matches(rest);
    });
}

/** The folders of the workspace, relative to it, outside which nothing matches the pattern. */
export function patternBases(root: string, pattern: string): string[] {
  const bases = everyReading(pattern).flatMap((reading) => {
    const { folder } = split(reading);
    const spelt = resolve(root, folder);
    return [spelt, tryLocate(root, folder)?.absolute ?? spelt];
  });
  return [
    ...new Set(bases.flatMap((base) => below(root, base) ?? (below(base, root) === undefined ? [] : ''))),
  ];
}

/** Into the folder that the pattern spells, and the glob below it. */
function split(pattern: string): { folder: string; glob: string } {
  const steps = pattern.split('/');
  const firstGlob = steps.findIndex((step) => step.replace(ESCAPED_SIGN, '').search(GLOB_SIGNS) >= 0);
  const glob = firstGlob < 0 ? '**' : steps.splice(firstGlob).join('/');
  return { folder: expandHome(steps.map((step) => `${step.replace(ESCAPED_SIGN, '$1')}/`).join('')), glob };
}

function below(folder: string, path: string): string | undefined {
  const steps = relative(folder, path).split(sep);
  return steps[0] === '..' || isAbsolute(steps.join(sep)) ? undefined : steps.join('/');
}
