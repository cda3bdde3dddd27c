/** What a call is for, whatever the agent names its tools. */
export type Role = 'read' | 'write' | 'command' | 'bookkeeping' | 'wait' | 'other';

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
  /** How long it took. Only a `wait` needs it. */
  seconds?: number;
}

/** The calls of one model turn. */
export interface Batch {
  turn: number;
  steps: Step[];
  /** What a reply without calls was, if it was no final answer. By default `text`. */
  reply?: 'text' | 'empty' | 'chant' | 'cut' | 'announcement';
  /** What the turn's request took, where that is known. */
  tokens?: number;
  cost?: number;
}

export interface Spend {
  turns: number;
  tokens?: number;
  /** US dollars. */
  cost?: number;
}

export type Action = 'remind' | 'refuse' | 'wrap_up' | 'rescue' | 'pause' | 'stop';

export interface Finding {
  rule: string;
  action: Action;
  /** What repeated, for people. It never holds tool output. */
  message: string;
  turns: number[];
  /** Since the last progress. */
  spent?: Spend;
}

/** How near one rule is to firing. */
export interface Counter {
  rule: string;
  count: number;
  threshold: number;
}

export interface Halt {
  /** `wrap_up` is one last request without tools, `rescue` a fresh start; `pause` leaves the choice to the person. */
  action: 'wrap_up' | 'rescue' | 'pause' | 'stop';
  ending: 'error_stuck' | 'error_blocked';
  rule: string;
  reason: string;
  turns: number[];
}

export interface Verdict {
  progress: boolean;
  /** Set for a reply without calls: why it is no final answer. */
  flaw?: Batch['reply'];
  /** The best that its calls did: a write or a command succeeded, or only something else. */
  succeeded?: 'work' | 'look';
  /** What stands in the model's way: errors and the host's refusals, or this guard. */
  obstacle?: 'errors' | 'guard';
  /** Its calls only kept a to-do list or spoke with a person, so they were not meant to bring anything new. */
  onlyBookkeeping: boolean;
  findings: Finding[];
  /** Words for the model, to ride on the batch's results. */
  note?: string;
  halt?: Halt;
  /** In the latest test run, if there has been one. */
  failingTests?: number;
}
