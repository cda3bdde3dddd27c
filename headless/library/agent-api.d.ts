// The types of `headless-runner`. They ship as they are, and the code is checked against them.

export interface RunOptions {
  /** The workspace. Default: the current folder. */
  cwd?: string;
  /**
   * The keys of a config file, such as `checks`, `require` and `skipBaseline`.
   * They win over the user's and the workspace's own, as flags do.
   */
  config?: Record<string, unknown>;
  /** For keys, `HEADWAY_*` and commands. Default: `process.env`. */
  env?: Record<string, string | undefined>;
  trustWorkspace?: boolean;
  /** Ends the run as `error_interrupted`. So does leaving the loop over its events. */
  signal?: AbortSignal;
}

export interface CheckRun {
  passed: boolean;
  /** Null where the output gives no counts. */
  tests: { passed: number; failed: number; skipped: number } | null;
}

/** How far a run's "done" can be believed. */
export interface Proof {
  level: 'proven' | 'passing' | 'doubtful' | 'failing' | 'unchecked';
  /** A run is null if it was not made. */
  checks: { command: string; before: CheckRun | null; after: CheckRun | null }[];
  concerns: { kind: string; paths: string[]; message: string }[];
  notes: string[];
  /** The changed files that are tests, and those that say how a check runs. */
  changed?: { tests: string[]; recipes: string[] };
}

export interface FileStat {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  lines?: { added: number; removed: number };
  /** Why `lines` is missing. */
  uncounted?: 'binary' | 'too_large' | 'not_kept';
  /** It held a secret's value, before or after the change. */
  holds_secret?: boolean;
}

export interface Attempt {
  attempt: number;
  subtype: ResultEvent['subtype'];
  reason: string;
  model: string;
  level: Proof['level'];
  failing_tests: number | null;
  dodged: boolean;
  files_changed: string[];
  num_turns: number;
  tokens: number;
  cost_usd: number | null;
  kept: boolean;
}

/** The last event of every run. */
export interface ResultEvent {
  type: 'result';
  subtype:
    | 'success'
    | 'error_provider'
    | 'error_internal'
    | 'error_stuck'
    | 'error_blocked'
    | 'error_unverified'
    | 'error_budget'
    | 'error_interrupted';
  is_error: boolean;
  result: string;
  reason: string;
  /** For `error_provider`, where the cause is one of these. */
  fault?: 'key' | 'sign_in' | 'not_found' | 'unreachable' | 'quota' | 'busy' | 'window';
  session_id: string;
  num_turns: number;
  duration_ms: number;
  usage: { input_tokens: number; output_tokens: number };
  total_cost_usd: number | null;
  files_changed: string[];
  /** Line counts for those that the model had a hand in. Missing if there are none. */
  diffstat?: FileStat[];
  checks: { command: string; passed: boolean }[];
  proof?: Proof;
  /** Where more than one was allowed. The run leaves the files of the one that is `kept`. */
  attempts?: Attempt[];
  permission_denials: { tool_name: string; tool_use_id: string; tool_input: unknown; reason: string }[];
}

export interface GuardEvent {
  type: 'guard';
  rule: string;
  action: 'remind' | 'refuse' | 'wrap_up' | 'rescue' | 'pause' | 'stop';
  turn: number;
  agent: string;
  message: string;
}

/** Good for display. Its kinds and their fields may change in any release. */
export interface OtherEvent {
  type:
    | 'run_start'
    | 'agent_start'
    | 'user'
    | 'note'
    | 'request'
    | 'delta'
    | 'cut_off'
    | 'retry'
    | 'feedback'
    | 'model_change'
    | 'omission'
    | 'reply'
    | 'tool_start'
    | 'tool_output'
    | 'tool_result'
    | 'changes'
    | 'progress'
    | 'todos'
    | 'mode'
    | 'compaction'
    | 'check_start'
    | 'check'
    | 'experiment'
    | 'attempt'
    | 'rewind'
    | 'warning';
  [field: string]: unknown;
}

export type RunEvent = ResultEvent | GuardEvent | OtherEvent;

/** Runs a task unattended, as the command does. Bad configuration throws before the first event. */
export declare function run(task: string, options?: RunOptions): AsyncGenerator<RunEvent, void, undefined>;
