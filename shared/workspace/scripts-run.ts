// What a command line is likely to run, judged by its words. Good enough for a hint, and for nothing else.
import { resolve } from 'node:path';
import * as z from 'zod';
import { tryLstat, tryRead } from './files';
import { locate } from './paths';

const MAX_SCRIPTS = 16;
const MAX_WORDS = 500;
const MAX_SCRIPT_BYTES = 2 ** 18;
const SHELL_NAME = /\.(ba|z)?sh$/;
const PROGRAM_NAME = /\.([cm]?[jt]s|py|rb|pl|php|go|ps1|bat|cmd)$/;
/** These look at the files that they name, and run none. */
const LOOKS = /^([ef]?grep|rg|cat|head|tail|sed|ls|wc|diff|cmp|test|\[|git|cp|mv|rm|chmod|echo|#.*)$/;
const Package = z.object({ scripts: z.record(z.string(), z.string()) });

function smallFile(folder: string, name: string): string {
  try {
    const { absolute } = locate(folder, name);
    return (tryLstat(absolute)?.size ?? 0) > MAX_SCRIPT_BYTES ? '' : (tryRead(absolute)?.toString() ?? '');
  } catch {
    return '';
  }
}

function packageScripts(folder: string, names: string[]): string[] {
  try {
    const { scripts } = Package.parse(JSON.parse(smallFile(folder, 'package.json').trim()));
    const wanted = names.flatMap((name) => [`pre${name}`, name, `post${name}`]);
    return Object.entries(scripts).flatMap(([name, script]) => (wanted.includes(name) ? script : []));
  } catch {
    return [];
  }
}

/** The texts of the script files, package scripts and makefile that `command` runs, and that those run. */
export function scriptsRunBy(command: string, root: string): string[] {
  const found = new Set<string>();
  let wordsLeft = MAX_WORDS;

  function add(text: string, folder: string, isShell: boolean): void {
    if (text === '' || found.has(text) || found.size >= MAX_SCRIPTS) return;
    found.add(text);
    if (isShell) follow(text, folder);
  }

  function follow(text: string, start: string): void {
    let folder = start;
    for (const part of text.split(/[\n;&|()]+/)) {
      const words = (part.match(/"[^"]*"|'[^']*'|[^\s<>]+/g) ?? []).map((word) => word.replace(/["']/g, ''));
      const [program = '', target = ''] = words;
      if (program === 'cd') folder = resolve(folder, target);
      if (program === 'cd' || LOOKS.test(program)) continue;
      for (const word of words) {
        if (wordsLeft-- <= 0) return;
        if (/^(npm|pnpm|yarn|bun)$/.test(word))
          for (const script of packageScripts(folder, words)) add(script, folder, true);
        const script = smallFile(folder, word === 'make' ? 'Makefile' : word);
        const isShell = word === 'make' || SHELL_NAME.test(word) || /^#!.*sh\b/.test(script);
        if (isShell || PROGRAM_NAME.test(word) || script.startsWith('#!')) add(script, folder, isShell);
      }
    }
  }

  follow(command, root);
  return [...found];
}
