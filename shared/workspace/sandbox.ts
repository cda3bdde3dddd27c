import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Config } from '../config/schema';
import { UsageError } from '../protocol/errors';
import type { Argv } from './process-groups';
import { bubblewrap } from './sandbox-bubblewrap';
import { PROBE_TIMEOUT_MS, type Confinement, type Mechanism } from './sandbox-confinement';
import { hiddenPaths, withHome } from './sandbox-hidden';
import { seatbelt } from './sandbox-seatbelt';

const MECHANISMS: Partial<Record<NodeJS.Platform, (confinement: Confinement) => Mechanism>> = {
  linux: bubblewrap,
  darwin: seatbelt,
};

export interface Sandbox extends Pick<Mechanism, 'prefix'>, Pick<Confinement, 'scripts'> {
  /** For the system prompt. It stays the same from one session to the next. */
  describe: string;
  /** Variables to set for confined commands. */
  env: NodeJS.ProcessEnv;
  /** Removes the temporary folder. Close the shell first. */
  close(): Promise<void>;
}

interface SandboxOptions extends Pick<Confinement, 'outputs'> {
  root: string;
  env: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** Throws a `UsageError` unless a command really runs confined. */
export async function openSandbox(
  settings: Config['sandbox'],
  { root, env, outputs, platform = process.platform }: SandboxOptions,
): Promise<Sandbox> {
  const create = MECHANISMS[platform];
  if (!create) {
    throw new UsageError(
      `The sandbox needs Linux or macOS, and this is ${platform === 'win32' ? 'Windows' : platform}. ` +
        'Run Headway in WSL 2 or a container, or turn the sandbox off.',
    );
  }
  const { network } = settings;
  const workspace = realpathSync(root);
  const home = env.HOME ?? homedir();
  const writable = settings.writable.map((entry) => writableFolder(entry, workspace, env));
  const hidden = hiddenPaths(settings.hide, workspace, env);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'headway-sandbox-')));
  const [temporary, scripts] = [join(folder, 'tmp'), join(folder, 'scripts')];
  let mechanism: Mechanism | undefined;
  const close = async (): Promise<void> => {
    mechanism?.cleanUp?.();
    // What a command made undeletable must not fail a finished run.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  };
  try {
    for (const path of [temporary, scripts]) mkdirSync(path);
    mechanism = create({
      root: workspace,
      writable,
      hidden,
      temporary,
      scripts,
      outputs,
      network,
      home,
      env,
    });
    const { prefix, remedy } = mechanism;
    const reason = await whyNotStarting(prefix);
    if (reason !== undefined) throw new UsageError(`The sandbox could not start: ${reason}\n${remedy}`);
    if (!network) await mechanism.shareLoopback?.(async () => (await whyNotStarting(prefix)) === undefined);
  } catch (error) {
    await close();
    throw error;
  }
  const places = ['the workspace (not .git/config, .git/hooks or .headway)', ...writable].join(', ');
  const reach = network ? 'may use the network' : mechanism.offline;
  const unseen = hidden.length > 0 ? ` Hidden from them: ${settings.hide.join(', ')}.` : '';
  return {
    describe: `Commands run in a sandbox: they may write only in ${places} and $TMPDIR, and ${reach}.${unseen}`,
    env: { TMPDIR: mechanism.tmpdir, TMP: mechanism.tmpdir, TEMP: mechanism.tmpdir },
    prefix: mechanism.prefix,
    scripts,
    close,
  };
}

function writableFolder(entry: string, root: string, env: NodeJS.ProcessEnv): string {
  const path = resolve(root, withHome(entry, env));
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Reported below.
  }
  throw new UsageError(`sandbox.writable names "${entry}", but there is no folder ${path}. Create it first.`);
}

function whyNotStarting(prefix: () => Argv): Promise<string | undefined> {
  const [program, ...args]: Argv = [...prefix(), '/bin/sh', '-c', ':'];
  return new Promise((resolve) => {
    execFile(
      program,
      args,
      { env: {}, timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL' },
      (error, _, stderr) => resolve(error ? stderr.trim() || error.message : undefined),
    );
  });
}
