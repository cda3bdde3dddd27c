import type { Argv } from './process-groups';

/** In the workspace, but read-only: what is written there would later run outside the sandbox. */
export const READ_ONLY_FOLDERS = ['.headway', '.git/hooks'];
export const READ_ONLY_FILES = ['.git/config', '.git/config.worktree'];

export const PROBE_TIMEOUT_MS = 10_000;

/** What commands may do. Paths are absolute, with links resolved. */
export interface Confinement {
  root: string;
  writable: string[];
  /** Neither read nor written. They need not exist. */
  hidden: string[];
  /** Private to the session. */
  temporary: string;
  /** Where long commands are put. Confined commands can read it, and only read it. */
  scripts: string;
  /** Where cut output is kept, which they can read too. It may not exist yet. */
  outputs?: string;
  network: boolean;
  home: string;
  env: NodeJS.ProcessEnv;
}

/** One operating system's way to enforce a confinement. */
export interface Mechanism {
  /** What goes before a program to confine it. Asked anew for each command, as the workspace changes. */
  prefix: () => Argv;
  /** The temporary folder as commands see it. */
  tmpdir: string;
  /** Ends the sentence "Commands ...", for when they have no network. */
  offline: string;
  /** What to try if it does not start. */
  remedy: string;
  /** Lets commands reach each other over loopback, if `works` finds that they still start. */
  shareLoopback?: (works: () => Promise<boolean>) => Promise<void>;
  cleanUp?: () => void;
}
