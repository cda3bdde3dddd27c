import { execFileSync } from 'node:child_process';
import { folderWith } from '../support/folder';

/** Fifty files to a folder, fifty folders to a package. */
export const fileNumber = (n: number) => `p${Math.floor(n / 2500)}/d${Math.floor(n / 50) % 50}/f${n}.txt`;

/** A git repository of that many committed files, each with a text of its own. */
export function repositoryOf(count: number): string {
  const files = Array.from({ length: count }, (_, n) => [
    fileNumber(n),
    `This file holds ${7919 * (n + 1)}.\n`,
  ]);
  const cwd = folderWith({ '.gitignore': 'build/\n*.log\n', ...Object.fromEntries(files) });
  const settings = ['user.name=Bench', 'user.email=bench@example.invalid', 'gc.auto=0'].flatMap((it) => [
    '-c',
    it,
  ]);
  for (const args of ['init --quiet', 'add .', 'commit --quiet --message start'])
    execFileSync('git', [...settings, ...args.split(' ')], { cwd, stdio: 'ignore' });
  return cwd;
}
