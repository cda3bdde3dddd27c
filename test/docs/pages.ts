// What the manual says, in forms that the tests can hold against the product.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'unbash';

export const read = (path: string) => readFileSync(path, 'utf8');

const docs = readdirSync('docs', { recursive: true, encoding: 'utf8' }).map(
  (name) => `docs/${name.replaceAll('\\', '/')}`,
);
export const PAGES = ['README.md', ...docs.filter((name) => name.endsWith('.md'))];
export const WORKFLOWS = docs.filter((name) => name.endsWith('.yml'));

/** The first group of every match, with its page. */
export const found = (pattern: RegExp, pages = PAGES) =>
  pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => ({ page, text })));

export const blocks = (language: string) => found(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'));

export const spansOf = (text: string) =>
  [...text.replace(/^```[^]*?^```/gm, '').matchAll(/`([^`]+)`/g)].map(([, span]) =>
    span.replace(/\s+/g, ' '),
  );

export const spans = (pages = PAGES) =>
  pages.flatMap((page) => spansOf(read(page)).map((text) => ({ page, text })));

/** The cells of the table whose first heading is `heading`. */
export function rowsOf(page: string, heading: string) {
  const table = read(page)
    .split('\n\n')
    .find((part) => part.startsWith(`| ${heading} `));
  if (!table) throw new Error(`${page} has no table that starts with "${heading}".`);
  return table
    .trim()
    .split('\n')
    .slice(2)
    .map((row) => row.split('|').slice(1, -1));
}

/** Every object in a tree of parsed YAML or shell. */
export const nodesOf = (tree) =>
  typeof tree === 'object' && tree ? [tree, ...Object.values(tree).flatMap(nodesOf)] : [];

/** The arguments of each call of our command in a shell script. */
export function callsIn(script: string): string[][] {
  return nodesOf(parse(script))
    .filter(({ type }) => type === 'Command')
    .flatMap(({ name, suffix }) => {
      const words = [name, ...suffix].filter((word) => word?.type === 'Word').map(({ value }) => value);
      if (words.slice(0, 3).join(' ') === 'npm start --') return [words.slice(3)];
      const at = words.findIndex((word) => /(^|\/)headless-runner(\.cjs)?$/.test(word));
      return at < 0 ? [] : [words.slice(at + 1)];
    });
}
