// Installs other people's agents and starts them against the scripted model, cut off from all else. Linux only.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Call } from './mock';

export interface Peer {
  package: string;
  /** Under node_modules. */
  program: string;
  /** For an unattended run. The task follows them. */
  args: string[];
  env: (url: string) => Record<string, string>;
  /** By their paths in the home folder. */
  files?: (url: string) => Record<string, string>;
  shell: (command: string) => Call;
}

const KEY = 'not-a-real-key';
const PEERS_DIR = resolve(
  process.env.HEADWAY_PEERS_DIR || fileURLToPath(new URL('../../.cache/peers', import.meta.url)),
);

export const PEERS = {
  claude: {
    package: '@anthropic-ai/claude-code',
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    args: ['--dangerously-skip-permissions', '-p'],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    shell: (command) => ({ name: 'Bash', args: { command } }),
  },
  codex: {
    package: '@openai/codex',
    program: '.bin/codex',
    // Nobody is there to trust a hook in /hooks.
    args: [
      'exec',
      '--skip-git-repo-check',
      '--dangerously-bypass-approvals-and-sandbox',
      '--dangerously-bypass-hook-trust',
    ],
    env: () => ({ SCRIPTED_KEY: KEY }),
    files: (url) => ({
      '.codex/config.toml': [
        'model = "scripted"',
        'model_provider = "scripted"',
        'analytics.enabled = false',
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY" }`,
      ].join('\n'),
    }),
    shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
  },
  gemini: {
    package: '@google/gemini-cli',
    program: '.bin/gemini',
    args: ['--yolo', '-p'],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
  },
} satisfies Record<string, Peer>;

export type PeerName = keyof typeof PEERS;

/** Installs it if it is missing, and gives its version. Needs the network. */
export function installPeer(name: PeerName): string {
  const folder = join(PEERS_DIR, name);
  const modules = join(folder, 'node_modules');
  if (!existsSync(join(modules, PEERS[name].program)))
    execFileSync('npm', ['install', '--ignore-scripts', '--prefix', folder, PEERS[name].package], {
      stdio: 'inherit',
    });
  return JSON.parse(readFileSync(join(modules, PEERS[name].package, 'package.json'), 'utf8')).version;
}

const SYSTEM_PATH = `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`;

/**
 * Runs a script with only a loopback device, and gives what it printed. What it leaves running ends with it.
 * Inside, it is an ordinary user, since Claude Code does not run unattended as root.
 */
export function runIsolated(script: string, args: string[]): string {
  const namespaces = ['--map-root-user', '--net', '--pid', '--mount-proc', '--kill-child'];
  const enter = 'ip link set lo up && unshare --map-user=1000 --map-group=1000 "$@"';
  const command = [process.execPath, ...process.execArgv, script, ...args];
  const { status, stdout, error } = spawnSync(
    'unshare',
    [...namespaces, 'sh', '-c', enter, 'sh', ...command],
    {
      env: { PATH: SYSTEM_PATH, HEADWAY_PEERS_DIR: PEERS_DIR },
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
    },
  );
  if (status !== 0)
    throw new Error(`The isolated run failed. It needs Linux with user namespaces, unshare and ip.`, {
      cause: error,
    });
  return stdout;
}

/** Makes a fresh home and workspace in `folder` for an agent whose model is at `url`. */
export function preparePeer(name: PeerName, folder: string, url: string) {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('Start agents only under runIsolated.');
  const peer: Peer = PEERS[name];
  const [home, cwd, temporary] = ['home', 'workspace', 'tmp'].map((it) => join(folder, it));
  for (const path of [home, cwd, temporary]) mkdirSync(path);
  for (const [path, content] of Object.entries(peer.files?.(url) ?? {})) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const env = {
    PATH: SYSTEM_PATH,
    HOME: home,
    TMPDIR: temporary,
    SHELL: '/bin/bash',
    NO_COLOR: '1',
    ...peer.env(url),
  };
  const program = join(PEERS_DIR, name, 'node_modules', peer.program);
  const start = (task: string) =>
    spawn(program, [...peer.args, task], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  return { cwd, env, start };
}
