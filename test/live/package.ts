import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CACHE, runStep } from './programs';

/** A package on npm whose archive holds its tests. */
interface Package {
  name: string;
  version: string;
  testsNeed: string[];
  bug: { file: string; right: string; wrong: string };
}

async function install({ name, version, testsNeed }: Package) {
  const prefix = join(CACHE, `${name}-${version}`);
  if (!existsSync(prefix)) {
    const specs = [`${name}@${version}`, ...testsNeed];
    await runStep('npm', [
      'install',
      '--prefix',
      `${prefix}.part`,
      '--ignore-scripts',
      '--no-audit',
      ...specs,
    ]);
    renameSync(`${prefix}.part`, prefix);
  }
  return join(prefix, 'node_modules');
}

/** Copies the published package to `cwd`, with what its tests need beside that, and plants the bug. */
export async function copyWithBug(cwd: string, published: Package) {
  const modules = await install(published);
  cpSync(modules, join(dirname(cwd), 'node_modules'), { recursive: true });
  renameSync(join(dirname(cwd), 'node_modules', published.name), cwd);
  const { file, right, wrong } = published.bug;
  writeFileSync(join(cwd, file), readFileSync(join(cwd, file), 'utf8').replace(right, wrong));
}
