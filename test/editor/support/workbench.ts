// The real workbench and extension host: code-server on loopback, shown in Chromium.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { folderWith } from '../../support/folder';
import { editorPrograms } from './programs';

/** Nothing pops up, moves or goes online by itself. */
export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'window.dialogStyle': 'custom',
  'window.confirmBeforeClose': 'never',
  'files.autoSave': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'telemetry.telemetryLevel': 'off',
};

export interface WorkbenchOptions {
  settings?: Record<string, unknown>;
  env?: NodeJS.ProcessEnv;
  /** In pixels; 1400 by 900 unless given. */
  viewport?: { width: number; height: number };
  /** Folders of extensions to install as they are. */
  unpacked?: string[];
}

export async function startWorkbench(given: WorkbenchOptions) {
  const { settings, env, viewport = { width: 1400, height: 900 }, unpacked = [] } = given;
  const { codeServer, chromium: executablePath } = editorPrograms();
  const [program, ...entry] = codeServer;
  const json = JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2);
  const user = folderWith({
    'data/User/settings.json': json,
    // A remote window reads machine-scoped settings from here alone.
    'data/Machine/settings.json': json,
    'config.yaml': 'auth: none\n',
    'tmp/.keep': '',
  });
  const home = join(user, '.headway');
  const bare = { PATH: process.env.PATH, LANG: 'C.UTF-8', HOME: user };
  const options = {
    env: { ...bare, TMPDIR: join(user, 'tmp'), HEADWAY_HOME: home, EXTENSIONS_GALLERY: '{}', ...env },
  };
  const args = [
    ...entry,
    `--extensions-dir=${join(user, 'extensions')}`,
    `--user-data-dir=${join(user, 'data')}`,
    `--config=${join(user, 'config.yaml')}`,
  ];
  for (const folder of unpacked)
    cpSync(folder, join(user, 'extensions', basename(folder)), { recursive: true });

  const off = ['telemetry', 'update-check', 'workspace-trust', 'proxy'].map((what) => `--disable-${what}`);
  const server = spawn(program, [...args, '--bind-addr=127.0.0.1:0', ...off], options);
  const kill = () => killTree(server);
  process.once('exit', kill);
  let browser: Browser | undefined;
  async function close() {
    await browser?.close();
    process.off('exit', kill);
    if (kill()) await once(server, 'exit');
    rmSync(user, { recursive: true, force: true, maxRetries: 3 });
  }
  try {
    const listening = originOf(server);
    listening.catch(() => {}); // Awaited below, once the browser can be closed.
    browser = await chromium.launch({
      executablePath,
      env: bare,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    });
    const page = await (await browser.newContext({ viewport })).newPage();
    return { page, origin: await listening, user, home, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function originOf(server: ChildProcess) {
  return new Promise<string>((resolve, reject) => {
    let output = '';
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (text) => {
        output += text;
        const origin = /HTTP server listening on (http:\/\/[\d.:]+)/.exec(output)?.[1];
        if (origin) resolve(origin);
      });
    server.on('error', reject).on('exit', () => reject(new Error(`code-server ended:\n${output}`)));
  });
}

/** A signal to the group would miss the agent's commands, which lead groups of their own. False if it had ended. */
function killTree(child: ChildProcess) {
  if (!child.pid || child.exitCode !== null || child.signalCode !== null) return false;
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const rows = table.map((row) => row.trim().split(/\s+/).map(Number));
  const tree = [child.pid];
  for (const pid of tree) tree.push(...rows.filter(([, parent]) => parent === pid).map(([each]) => each));
  for (const pid of tree) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It ended by itself.
    }
  }
  return true;
}
