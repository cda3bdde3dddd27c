import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Config } from '../config/schema';
import { UsageError } from '../protocol/errors';
import type { Argv } from './process-groups';
import { bubblewrap } from './sandbox-bubblewrap';
import type { Confinement, Mechanism } from './sandbox-confinement';
import { seatbelt } from './sandbox-seatbelt';

const PROBE_TIMEOUT_MS = 10_000;
const MECHANISMS: Partial<Record<NodeJS.Platform, (confinement: Confinement) => Mechanism>> = {
  linux: bubblewrap,
  darwin: seatbelt,
};

export interface Sandbox extends Pick<Mechanism, 'prefix'>, Pick<Confinement, 'scripts'> {
  /** One sentence for the system prompt. It stays the same from one session to the next. */
  describe: string;
  /** Variables to set for confined commands. */
  env: NodeJS.ProcessEnv;
  /** Removes the temporary folder. Close the shell first. */
  close(): Promise<void>;
}

interface SandboxOptions {
  root: string;
  env: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** Throws a `UsageError` unless a command really runs confined. */
export async function openSandbox(
  settings: Config['sandbox'],
  { root, env, platform = process.platform }: SandboxOptions,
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
  const writable = settings.writable.map((entry) => writableFolder(entry, workspace, home));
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
    mechanism = create({ root: workspace, writable, temporary, scripts, network, home, env });
    await probe(mechanism);
  } catch (error) {
    await close();
    throw error;
  }
  const places = ['the workspace (not .git/config, .git/hooks or .headway)', ...writable].join(', ');
  const reach = network ? 'may use the network' : mechanism.offline;
  return {
    describe: `Commands run in a sandbox: they may write only in ${places} and $TMPDIR, and ${reach}.`,
    env: { TMPDIR: mechanism.tmpdir, TMP: mechanism.tmpdir, TEMP: mechanism.tmpdir },
    prefix: mechanism.prefix,
    scripts,
    close,
  };
}

function writableFolder(entry: string, root: string, home: string): string {
  const path = resolve(
    root,
    entry.replace(/^~(?=\/|$)/, () => home),
  );
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Reported below.
  }
  throw new UsageError(`sandbox.writable names "${entry}", but there is no folder ${path}. Create it first.`);
}

async function probe({ prefix, remedy }: Mechanism): Promise<void> {
  const [program, ...args]: Argv = [...prefix(), '/bin/sh', '-c', ':'];
  const reason = await new Promise<string | undefined>((resolve) => {
    execFile(
      program,
      args,
      { env: {}, timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL' },
      (error, _, stderr) => resolve(error ? stderr.trim() || error.message : undefined),
    );
  });
  if (reason !== undefined) throw new UsageError(`The sandbox could not start: ${reason}\n${remedy}`);
}
