// What many small edits of a large file cost the built runner, on Linux.
import '../support/isolate';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { playScript } from './scripted-run';

const EDITS = 100;
const LINES = 48_000;
const TICKS_PER_SECOND = 100;

/** User and system time of the children that have ended. */
function childSeconds() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

function judge(what: string, value: number, limit: number, unit: string) {
  console.log(`${what}: ${value.toFixed(1)} ${unit}, limit ${limit}${value > limit ? ' MISSED' : ''}`);
  if (value > limit) process.exitCode = 1;
}

const name = (n: number) => `value${String(n).padStart(5, '0')}`;
const text = Array.from(
  { length: LINES },
  (_, n) => `export const ${name(n)} = compute(${1e6 + n * 7}, 1);\n`,
).join('');
const root = folderWith({ 'large.js': text });
// The runner's HOME is the one folder that playScript adds beside the workspace.
const parent = join(root, '..');
const earlier = new Set(readdirSync(parent));
const before = childSeconds();
await playScript(root, EDITS, (n) => {
  const old_string = name((n * 7919) % LINES);
  return ['edit_file', { path: 'large.js', old_string, new_string: `${old_string}Edited` }];
});
const seconds = childSeconds() - before;
const edited = readFileSync(join(root, 'large.js'), 'utf8').split('Edited').length - 1;
if (edited !== EDITS) throw new Error(`${edited} of ${EDITS} edits were made.`);
const stored = readdirSync(parent)
  .filter((entry) => !earlier.has(entry))
  .flatMap((home) =>
    readdirSync(join(parent, home), { recursive: true }).map((path) => join(parent, home, String(path))),
  )
  .reduce((sum, path) => sum + statSync(path).size, 0);

console.log(`${EDITS} edits of a file of ${(text.length / 1e6).toFixed(1)} MB`);
judge('  CPU', seconds, 10, 's');
judge('  store and journal', stored / 1e6, 30, 'MB');
