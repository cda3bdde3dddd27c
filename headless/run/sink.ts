import type { Config } from '../../shared/config/schema';
import type { Entry } from '../../shared/protocol/entry';
import type { Result } from '../../shared/protocol/result';

export interface SinkSetting {
  /** The workspace's real path. */
  root: string;
  env: NodeJS.ProcessEnv;
  config: Config;
  /** The folder of earlier file contents. */
  store: string;
  /** The `--journal` file if there is one, else the stored journal. */
  journalPath: string;
  /** The `--patch` file, if one was asked for. */
  patchPath: string | undefined;
  summaryPath?: string;
  warn: (message: string) => void;
}

/** Somewhere that a run is reported besides its output and its journal. */
export interface Sink {
  /** Each stored event of this run, already redacted. The result is the last. */
  add(entry: Entry): void;
  /** Called before the result is published, and gives the result to publish. A throw ends the run with exit code 1. */
  write?(result: Result, warn: (message: string) => void): Result | Promise<Result>;
  /** Called after it. A throw makes the exit code 1. */
  finish?(result: Result): void | Promise<void>;
}
