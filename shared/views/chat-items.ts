import type { EventOf } from '../protocol/events';
import type { Outcome, Refusal } from '../protocol/outcome';
import type { Ending, Result } from '../protocol/result';
import type { Todo } from '../protocol/todos';
import type { Attached } from './chat-attachments';

export interface ToolItem {
  kind: 'tool';
  /** A tool's name, or `check`, `baseline` or `experiment` for what the host ran. */
  tool: string;
  subject: string;
  status: 'running' | Outcome['kind'];
  output: string;
  diff?: string;
  exitCode?: number;
  refusal?: Refusal;
  /** The files that the call changed. */
  changed: string[];
  durationMs?: number;
}

export interface GuardItem {
  kind: 'guard';
  /** The strongest first. */
  findings: (Pick<EventOf<'guard'>, 'rule' | 'action' | 'message'> & { sentence: string })[];
}

export interface EndingItem {
  kind: 'ending';
  /** `lost`: the journal stops in the middle of a run. */
  ending: Ending | 'lost';
  title: string;
  /** `good` only for a success that is proven or passing. */
  tone: 'good' | 'warn' | 'bad' | 'muted';
  /** May be empty. */
  reason: string;
  canRetry: boolean;
  /** Another run has started since. */
  isPast?: boolean;
  /** Without `proof` if there was nothing to prove. */
  result?: Pick<Result, 'num_turns' | 'duration_ms' | 'files_changed' | 'fault' | 'proof'>;
}

export type ItemBody =
  /** `caption` says what the words answer, if they were given to a prompt. */
  | { kind: 'user'; text: string; attached: Attached[]; images: number; caption?: string }
  | { kind: 'reply'; text: string; reasoning: string; streaming: boolean; isCutOff?: boolean }
  | ToolItem
  | GuardItem
  | { kind: 'notice'; topic: 'retry' | 'compaction' | 'warning' | 'mode'; text: string; detail?: string }
  | EndingItem;

/** One row of the transcript. A change makes a new object, so that a view can skip the rest. */
export type ChatItem = ItemBody & {
  /** Its place among the session's items. */
  index: number;
  /** For a subagent's item, the index of the call that started the subagent. */
  parent?: number;
  /** The entry that "go back to here" takes out, with all after it. */
  rewindTo?: number;
};

/** A request that has no reply yet. */
export interface Wait {
  host: string | undefined;
  /** How long it has taken so far. */
  ms: number;
  retries: number;
}

export interface ChatSummary {
  wait?: Wait;
  todos: Todo[];
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Of the replies whose price is known. */
  cost: number;
  /** Whether any reply had no known price. */
  unpriced: boolean;
}

export const EMPTY_SUMMARY: ChatSummary = {
  todos: [],
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  cost: 0,
  unpriced: false,
};
