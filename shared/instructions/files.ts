// AGENTS.md and its stand-ins, with the files that they import.
import { dirname, join, resolve } from 'node:path';
import { foldersDownTo, isInside, kindOf, readWithin, realPathOf, type Search } from './places';

export const INSTRUCTION_NAMES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];
const MAX_FILE_BYTES = 32_768;
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 50;

export interface InstructionFile {
  /** Its real path. */
  path: string;
  /** The folder that it governs. Undefined for the user's own. */
  folder: string | undefined;
  importedBy?: string;
  text: string;
}

/** Those that hold from the start: the user's own, then the repository's from the top down. */
export function standingInstructions(search: Search): InstructionFile[] {
  const known = new Set<string>();
  return [undefined, ...foldersDownTo(search.root)].flatMap((folder) =>
    instructionsIn(search, folder, known),
  );
}

/** One folder's file, or the user's own, and then its imports. Skips the paths in `known`, and adds to them. */
export function instructionsIn(
  search: Search,
  folder: string | undefined,
  known: Set<string>,
): InstructionFile[] {
  const { root, home, problems } = search;
  const first = INSTRUCTION_NAMES.map((name) => join(folder ?? home, name)).find(
    (path) => kindOf(path) === 'file',
  );
  if (first === undefined) return [];
  const files: InstructionFile[] = [];
  const add = (spelt: string, bound: string | undefined, depth: number, importedBy?: string): void => {
    const path = realPathOf(spelt);
    if (known.has(path)) return;
    if (depth > MAX_IMPORT_DEPTH || files.length > MAX_IMPORTS) {
      const message = `is left out: a file may have ${MAX_IMPORTS} imports, ${MAX_IMPORT_DEPTH} deep.`;
      problems.push({ path, message });
      return;
    }
    const text = readWithin(search, spelt, bound, MAX_FILE_BYTES);
    if (!text) return;
    known.add(path);
    files.push({ path, folder, importedBy, text });
    for (const name of importsOf(text)) {
      const target = [name, name.replace(/[.,;:!?)\]*_]+$/, '')]
        .map((each) => resolve(dirname(path), each))
        .find((each) => kindOf(each) === 'file');
      if (target) add(target, folder === undefined ? dirname(realPathOf(first)) : root, depth + 1, path);
      // Anything else is more likely a person or a package.
      else if (name.endsWith('.md'))
        problems.push({
          path,
          message: `imports ${name}, which is no file in the workspace.`,
          harmless: true,
        });
    }
  };
  add(first, folder !== undefined && isInside(root, folder) ? root : folder, 0);
  return files;
}

/** The `@path` words of Markdown, outside code and comments. `\ ` is a space in a name. */
function importsOf(text: string): string[] {
  let fence: string | undefined;
  const prose = text.split('\n').map((line) => {
    const [, marks, rest = ''] = /^[\s>]*(?:[-*+] |\d+\. )?(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    const isCode = (fence ?? marks) !== undefined;
    if (fence === undefined) fence = marks;
    else if (marks?.startsWith(fence) && !rest.trim()) fence = undefined;
    return isCode ? '' : line;
  });
  const words = prose
    .join('\n')
    .replace(/<!--[^]*?-->|(?<!`)(`+)(?!`)(?:(?!\n\n)[^])*?(?<!`)\1(?!`)/g, ' ')
    .matchAll(/(?<=^|[\s(*])@((?:\\ |[^\s#])+)/g);
  return [...new Set([...words].map(([, name = '']) => name.replaceAll('\\ ', ' ')))];
}
