// Finds and installs other people's agents and libraries, in folders of their own.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Agent, type PeerName, PEERS } from './peers';

export interface Installed {
  program: string;
  version: string;
  /** The node_modules that holds it and all that it needs. */
  modules?: string;
  /** The versions of Node that it asks for. */
  engines?: string;
}

const PEERS_DIR = resolve(
  process.env.HEADWAY_PEERS_DIR || fileURLToPath(new URL('../../.cache/peers', import.meta.url)),
);

export function findIn(folder: string, agent: Agent): Installed | undefined {
  const modules = join(folder, 'node_modules');
  const program = join(modules, agent.program);
  if (!existsSync(program)) return undefined;
  const { version, engines } = JSON.parse(readFileSync(join(modules, agent.package, 'package.json'), 'utf8'));
  return { program, version, modules, engines: engines?.node };
}

export const findPeer = (name: PeerName) => findIn(join(PEERS_DIR, name), PEERS[name]);

/** Needs the network. */
function install(folder: string, packages: string[]) {
  const args = ['install', '--ignore-scripts', '--save-exact', '--prefix', folder, ...packages];
  execFileSync('npm', args, { stdio: ['ignore', 2, 2] });
}

/** Gives a folder whose node_modules holds these versions of these packages. */
export function installLibraries(name: string, versions: Record<string, string>): string {
  const folder = join(PEERS_DIR, name);
  const missing = Object.entries(versions).flatMap(([library, version]) => {
    const manifest = join(folder, 'node_modules', library, 'package.json');
    const isThere = existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
    return isThere ? [] : [`${library}@${version}`];
  });
  if (missing.length > 0) install(folder, missing);
  return folder;
}

export function installPeer(name: PeerName, version = 'latest'): Installed {
  install(join(PEERS_DIR, name), [`${PEERS[name].package}@${version}`]);
  const installed = findPeer(name);
  if (!installed) throw new Error(`${PEERS[name].package} was installed, but has no ${PEERS[name].program}.`);
  return installed;
}
