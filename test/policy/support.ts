import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Policy } from '../../shared/policy/policy';
import { folderWith } from '../support/folder';

const TOOLS = ['bash', 'read_file', 'write_file', 'edit_file', 'glob', 'grep', 'agent', 'todo_write'];
const ALIASES = { Bash: 'bash', Edit: 'edit_file' };

/** A workspace with links, beside a folder named `outside`. */
export function workspace() {
  const files = ['a.txt', 'src/a.ts', 'secrets/key', 'test/a.sh', 'bare/HEAD', 'odd/-o', '../outside/file'];
  const root = join(folderWith(Object.fromEntries(files.map((name) => [join('work', name), '']))), 'work');
  const links = {
    out: '../outside',
    vault: 'secrets',
    loop: 'loop',
    hooks: '.git/hooks',
    'test/up': '../src',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  return root;
}

export function policyIn(root, options = {}) {
  const toolName = (name) => (TOOLS.includes(name) ? name : ALIASES[name]);
  return new Policy({ root, allow: [], deny: [], checks: [], protect: [], toolName, ...options });
}

export const run = (policy, command, mode = 'default') =>
  policy.decide('bash', { kind: 'command', command }, mode);
