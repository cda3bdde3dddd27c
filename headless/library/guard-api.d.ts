// The types of `headless-runner/guard`. They ship as they are, and the code is checked against them.

export interface GuardOptions {
  /** `advise` reminds but never refuses or stops. Default: `enforce`. */
  mode?: 'enforce' | 'advise' | 'off';
  /** How soon a run is stopped. Default: `default`. */
  preset?: 'default' | 'strict' | 'frugal';
  /** What `save` gave in this same release, to go on in another process. */
  saved?: string;
}

/** One call and how it ended. Tools are known by their usual names, such as `bash`, `Read` or `edit_file`. */
export interface CallResult {
  tool: string;
  args: unknown;
  /** What the model is shown. Anything but a string is read as JSON, and an `Error` is a failure. */
  output: unknown;
  isError?: boolean;
  exitCode?: number;
  /** Your permissions refused it. */
  denied?: boolean;
}

export interface Finding {
  rule: string;
  action: 'remind' | 'refuse' | 'stop';
  /** What repeated, in which turns, and what was spent since the last progress. */
  message: string;
}

export interface Verdict {
  progress: boolean;
  findings: Finding[];
  /** Show this to the model with the results. With `stop`, it asks for a closing report. */
  note?: string;
  /** Why the run should end now. */
  stop?: string;
}

/** One agent's guard. It does no I/O and reads no clock. */
export interface LoopGuard {
  /** Optional, before a call: if this answers with text, give that as the call's output and do not run it. */
  check(tool: string, args: unknown): string | undefined;
  /** Once for each model reply, with all its calls. */
  observe(calls: CallResult[], spend?: { tokens?: number; cost?: number }): Verdict;
  /** For a new task or a person's message. */
  reset(): void;
  save(): string;
}

/** Throws a `RangeError` for an option that it does not know. */
export declare function createGuard(options?: GuardOptions): LoopGuard;
