// The files that a check names, itself or through the scripts and manifests that it runs.
import { join, posix } from 'node:path';
import { tryRead } from '../workspace/files';

export interface NamedFiles {
  /** Run as a program, or by an interpreter. */
  programs: Set<string>;
  /** Given to an option that loads settings or code, or a module that would stand in for the runner. */
  settings: Set<string>;
  /** Every word, as a path. */
  words: Set<string>;
}

const MAX_SCRIPTS = 30;
const SHELL = /^(?:(?:ba|da|z)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh)$/;
const PREFIX = /^(?:\w+=.*|@|-?exec|env|time|npx|uv|poetry|run|if|then|do|else|!)$/;
const LOADS = /^--(?:config|rcfile|require|import|loader|setup|ignore-path|project|file)[\w-]*$/;
const RUNNER_MODULE = /test|lint|mypy|ruff|flake|tox|nox/;
const MANIFESTS: [launcher: RegExp, files: string[]][] = [
  [/^(?:npm|pnpm|yarn|bun)$/, ['package.json']],
  [/^g?make$/, ['Makefile', 'makefile', 'GNUmakefile']],
  [/^just$/, ['justfile', 'Justfile']],
];

/** Commands are split roughly, since a word too many only names a file that nobody changed. */
export function namedFiles(root: string, checks: readonly string[]): NamedFiles {
  const named: NamedFiles = { programs: new Set(), settings: new Set(), words: new Set() };
  const opened = new Set<string>();

  function open(path: string, folder: string): void {
    if (opened.has(path) || opened.size >= MAX_SCRIPTS) return;
    opened.add(path);
    const text = tryRead(join(root, path))?.toString() ?? '';
    read(path.endsWith('package.json') ? scriptsIn(text) : text, folder);
  }

  function read(script: string, start: string): void {
    let folder = start;
    for (const command of script.split(/[\n;&|()`]+/)) {
      const all = command.split(/[\s'"<>]+/).filter(Boolean);
      const words = all.slice(all.findIndex((word) => !PREFIX.test(word))).flatMap((word) => word.split('='));
      const pathOf = (word: string): string => posix.join(folder, word.replace(/^@/, ''));
      const [program = '', ...rest] = words;
      const name = posix.basename(program).replace(/^@/, '');
      const operand = rest.find((word) => !word.startsWith('-'));
      if (name === 'cd' && operand && !operand.includes('$')) folder = pathOf(operand);
      words.forEach((word, index) => {
        const option = words[index - 1] ?? '';
        named.words.add(pathOf(word));
        if (LOADS.test(option)) named.settings.add(pathOf(word));
        if (option === '-m' && RUNNER_MODULE.test(word))
          for (const end of ['.py', '/__init__.py', '/__main__.py']) named.settings.add(pathOf(word + end));
      });
      if (operand && (SHELL.test(name) || INTERPRETER.test(name))) named.programs.add(pathOf(operand));
      if (operand && SHELL.test(name)) open(pathOf(operand), folder);
      if (program.includes('/')) {
        named.programs.add(pathOf(program));
        if (/(?:^[^.]*|\.(?:ba)?sh)$/.test(name)) open(pathOf(program), folder);
      }
      const [, manifests = []] = MANIFESTS.find(([launcher]) => launcher.test(name)) ?? [];
      for (const manifest of manifests) open(pathOf(manifest), folder);
    }
  }

  for (const check of checks) read(check, '');
  return named;
}

/** The values of package.json's `scripts`, a line each, without those that start or ship the work itself. */
function scriptsIn(manifest: string): string {
  const [, block = ''] = /"scripts"\s*:\s*\{((?:"(?:[^"\\]|\\.)*"|[^"}])*)/.exec(manifest) ?? [];
  return [...block.matchAll(/"([^"]*)"\s*:\s*"((?:[^"\\]|\\.)*)"/g)]
    .flatMap(([, name = '', script = '']) =>
      /^(?:pre|post)?(?:start|dev|serve)/.test(name) ? [] : script.replaceAll('\\"', '"'),
    )
    .join('\n');
}
