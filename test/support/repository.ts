import { execFileSync } from 'node:child_process';
import { folderWith } from './folder';

const AUTHOR = { NAME: 't', EMAIL: 't@example.com' };
const identity = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(AUTHOR).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  ),
);

/** Runs a script in which git can commit. Any line that fails throws. */
export const sh = (cwd: string, script: string) =>
  execFileSync('sh', ['-ec', script], {
    cwd,
    env: { ...process.env, ...identity },
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** A repository with one commit, of what `script` makes. */
export function committed(script: string) {
  const root = folderWith();
  sh(root, `git init -q -b main\n${script}\ngit add -A; git commit -qm First --allow-empty`);
  return root;
}
