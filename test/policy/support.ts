import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
// The policy loads this lazily. Loaded inside a test, its tables would seem to a mutation run to belong to that test.
import '../../shared/policy/commands';
import { Policy } from '../../shared/policy/policy';
import { isNamedLikeTest } from '../../shared/proof/file-kinds';
import { folderWith } from '../support/folder';

const TOOLS = ['bash', 'read_file', 'write_file', 'edit_file', 'glob', 'grep', 'agent', 'todo_write'];
const ALIASES = { Bash: 'bash', Edit: 'edit_file' };

/** A workspace with links, beside a folder named `outside`. */
export function workspace() {
  const files = [
    'a.txt',
    'src/a.ts',
    'secrets/key',
    'test/a.sh',
    'bare/HEAD',
    'odd/-o',
    'odd/-delete',
    '../outside/file',
  ];
  const root = join(folderWith(Object.fromEntries(files.map((name) => [join('work', name), '']))), 'work');
  const links = {
    out: '../outside',
    '.way': '../outside',
    'src/.git': '..',
    vault: 'secrets',
    loop: 'loop',
    hooks: '.git/hooks',
    'test/up': '../src',
    '../door': 'outside',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  return root;
}

export function policyIn(root, options = {}) {
  const toolName = (name) => (TOOLS.includes(name) ? name : ALIASES[name]);
  return new Policy({
    root,
    allow: [],
    deny: [],
    checks: [],
    protect: [],
    toolName,
    isTest: isNamedLikeTest,
    ...options,
  });
}

export const run = (policy, command, mode = 'default') =>
  policy.decide('bash', { kind: 'command', command }, mode);

/** Commands, with ` · ` or a line break between them. `⏎` is a line break inside one, `§` a dollar sign, `´` a backtick. */
export const list = ({ raw }) =>
  raw[0]
    .trim()
    .split(/ · |\n\s*/)
    .map((text) => text.replaceAll('⏎', '\n').replaceAll('§', '$').replaceAll('´', '`'));

/** A test for each row of mode, options, verdict and commands. The commands are only judged, never run. */
export function verdicts(root, rows) {
  for (const [mode, options, verdict, commands] of rows) {
    it(`${mode} ${JSON.stringify(options)}: ${verdict} ${JSON.stringify(commands[0])} and the like`, async () => {
      const policy = policyIn(root(), options);
      const wrong = [];
      for (const command of commands) {
        if ((await run(policy, command, mode)).verdict !== verdict) wrong.push(command);
      }
      assert.deepEqual(wrong, []);
    });
  }
}
