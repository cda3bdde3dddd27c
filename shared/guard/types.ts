/** What a call is for, whatever the agent names its tools. */
export type Role = 'read' | 'write' | 'command' | 'bookkeeping' | 'other';

export interface Call {
  tool: string;
  args: unknown;
  role: Role;
  /** The file that it reads or writes. */
  path?: string;
  command?: string;
}

/** A call and how it ended. */
export interface Step extends Call {
  outcome: 'ok' | 'error' | 'blocked' | 'cancelled';
  output: string;
  exitCode?: number;
  /** Who blocked it, and by which rule. */
  refusal?: { source: 'permission' | 'plan_mode' | 'hook' | 'guard' | 'person'; rule: string };
  /** The files that it really changed, where the host can tell. */
  changed?: string[];
  /** A hash of the workspace's content afterwards, where the host can tell. */
  workspace?: string;
}

/** The calls of one model turn. */
export interface Batch {
  turn: number;
  steps: Step[];
}

export type Action = 'remind' | 'refuse' | 'wrap_up' | 'pause' | 'stop';

export interface Finding {
  rule: string;
  action: Action;
  /** What repeated, for people. It never holds tool output. */
  message: string;
  turns: number[];
}

/** How near one rule is to firing. */
export interface Counter {
  rule: string;
  count: number;
  threshold: number;
}

export interface Halt {
  /** `wrap_up` is one last request without tools; `pause` leaves the choice to the person. */
  action: 'wrap_up' | 'pause' | 'stop';
  ending: 'error_stuck' | 'error_blocked';
  rule: string;
  reason: string;
}

export interface Verdict {
  progress: boolean;
  findings: Finding[];
  /** Words for the model, to ride on the batch's results. */
  note?: string;
  halt?: Halt;
  counters: Counter[];
}
