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

/** Why a reply without calls is no final answer. `text` is talk in another host's run, which may be one. */
export type Flaw = 'text' | 'empty' | 'chant' | 'cut' | 'announcement';

/** What a rule reports. Only the ladder decides what follows from it. */
export interface Alert {
  rule: string;
  /** What repeated: one sentence without its full stop, and without tool output. */
  what: string;
  /** What to do instead. */
  advice: string;
  turns: number[];
  /** How many more such turns the rule allows. Without it, this is mere advice. */
  left?: number;
  /** Errors or the host's refusals are in the way, so a report of them is an acceptable final answer. */
  blocker?: boolean;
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
  flaw?: Flaw;
  /** The best that its calls did: a write or a command succeeded, or only something else. */
  succeeded?: 'work' | 'look';
  /** What stands in the model's way: errors and the host's refusals, or this guard. */
  obstacle?: 'errors' | 'guard';
  /** Its calls only kept a to-do list or spoke with a person, so they were not meant to bring anything new. */
  onlyBookkeeping: boolean;
  findings: Finding[];
  /** Words for the model, to ride on the turn's results. */
  note?: string;
  halt?: Halt;
  /** In the latest test run, if there has been one. */
  failingTests?: number;
}
