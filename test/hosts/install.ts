// Finds and installs other people's agents, each in a folder of its own.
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
export function installPeer(name: PeerName): Installed {
  const args = ['install', '--ignore-scripts', '--prefix', join(PEERS_DIR, name), PEERS[name].package];
  execFileSync('npm', args, { stdio: ['ignore', 2, 2] });
  const installed = findPeer(name);
  if (!installed) throw new Error(`${PEERS[name].package} was installed, but has no ${PEERS[name].program}.`);
  return installed;
}
