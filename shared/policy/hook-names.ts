// Which of a tool's names a hook is told. A gate that is told one that it does not know lets everything pass.
import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expandHome } from '../workspace/path-pattern';

const MAX_SCRIPTS = 20;
const MAX_SCRIPT_BYTES = 256 * 1024;
const PROJECT_DIR = /"?\$\{?(CLAUDE|HEADWAY)_PROJECT_DIR\}?"?/g;
const FILE_NAMES = /"[^"\n]+"|'[^'\n]+'|[\w~./@-]+/g;
const IMPORTED = ['', '.js', '.cjs', '.ts', '.py'];
const APPENDS = />>|\btee\b|append/;
const MAY_BLOCK = /exit|deny|block|\btee\b.*\|/i;

/** The command, with the scripts that it names and those that they name. */
export function sourceOf(command: string, root: string): string {
  const texts = new Map([['', command]]);
  for (const [script, text] of texts) {
    const local = text.replace(PROJECT_DIR, (found) => found.replace(/\$[^"]+/, '.').replace(/^"\."$/, '.'));
    // What a hook appends to is its log, which holds whatever it was told before.
    const names = local.replace(/(>>?|\btee( -a)?)\s*\S+/g, '').match(FILE_NAMES) ?? [];
    for (const name of new Set(names.map((word) => expandHome(word.replace(/["']/g, ''))))) {
      for (const path of [root, dirname(script)].flatMap((folder) =>
        IMPORTED.map((ending) => resolve(root, folder, name + ending)),
      )) {
        const found = texts.size > MAX_SCRIPTS || texts.has(path) ? undefined : readScript(path);
        if (found !== undefined) texts.set(path, found);
      }
    }
  }
  return [...texts.values()].join('\n').replace(/^#!.*/gm, '');
}

function readScript(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_SCRIPT_BYTES || /(\blog|\.jsonl|\.md)$/.test(path))
      return undefined;
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** `usual` is the name that the matcher suggests. Gives both, the likelier first, where the source leaves doubt. */
export function namesToTell(source: string, usual: string, other: string): string[] {
  // Neither part of a path nor a program with arguments, as `bash` is in `bash gate.sh`.
  const mentions = (name: string): boolean =>
    new RegExp(`(?<![\\w/.-])${name}(?![\\w.-]|/\\w+/|[ \\t]+["$\\w./-])|/${name}/`).test(source);
  const quotes = (name: string): boolean => new RegExp(`["']${name}\\\\?["']`).test(source);
  if (mentions(other)) return quotes(other) && !mentions(usual) ? [other] : [usual, other];
  const ignoresName = source.includes('tool_input') && !source.includes('tool_name');
  // A second line in a log is the lesser harm beside a gate that lets everything pass.
  const onlyLogs = APPENDS.test(source) && !MAY_BLOCK.test(source);
  return quotes(usual) || ignoresName || onlyLogs ? [usual] : [usual, other];
}
