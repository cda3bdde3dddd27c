// Who takes part: Headway as a user would install it, and the peers that are there and can run.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findIn, findPeer, type Installed, installPeer } from '../../hosts/install';
import type { PeerName } from '../../hosts/peers';
import { HEADWAY } from './headway';

export interface Entrant extends Installed {
  name: string;
}

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const output = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Packing builds, so it is done in a copy: the checkout's dist/ keeps the bytecode of the Node that made it. */
export function packedHeadway(scratch: string): Entrant {
  const [source, target] = ['source', 'headway'].map((it) => join(scratch, it));
  const files = output(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  mkdirSync(target);
  output(source, 'npm', 'pack', '--offline', '--pack-destination', target);
  const [tarball] = readdirSync(target);
  output(target, 'npm', 'install', '--offline', '--no-audit', '--prefix', target, `./${tarball}`);
  return { name: 'headway', ...findIn(target, HEADWAY) };
}

export function builtHeadway(program: string): Entrant {
  if (!existsSync(program)) throw new Error(`There is no ${program}. \`npm run build\` makes the runner.`);
  return { name: 'headway', program, version: output(ROOT, process.execPath, program, '--version').trim() };
}

/** Every peer states a lowest version and no more. Any other range is given the benefit of the doubt. */
function fitsThisNode(engines = ''): boolean {
  const lowest = /^>=\s*([\d.]+)$/.exec(engines)?.[1] ?? '0';
  return process.versions.node.localeCompare(lowest, 'en', { numeric: true }) >= 0;
}

/** The peer, or the reason why it cannot take part. */
export function enterPeer(name: PeerName, install: boolean): Entrant | string {
  const found = findPeer(name) ?? (install ? installPeer(name) : undefined);
  if (!found) return `${name} is skipped: it is not installed (--install fetches it).`;
  if (fitsThisNode(found.engines)) return { name, ...found };
  return `${name} ${found.version} is skipped: it needs Node ${found.engines}, and this is ${process.version}.`;
}

export const installedMib = ({ modules }: Entrant) =>
  modules ? parseInt(output(ROOT, 'du', '-sk', modules)) / 1024 : undefined;
