// What a host tells us and what we tell it, apart from any host's wording.
// Payloads are narrowed by hand here: loading a schema library would take longer than all the rest of a call.
import { isObject } from '../../shared/protocol/json';
import type { CallResult } from '../../shared/transcripts/turns';

export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});

export const stringOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export interface HostCall {
  /** Not every host gives one. */
  id?: string;
  tool: string;
  args: unknown;
  /** For a call that a script made: the reply that held the script. Empty if that lies too far back to be found. */
  script?: string;
}

export type Happening =
  | { kind: 'pre'; call: HostCall }
  | { kind: 'post'; call: HostCall; result: CallResult }
  /** The model is about to be asked again. `calls` are those of its last reply, where the host lists them. */
  | { kind: 'boundary'; calls: (HostCall & { result: CallResult })[]; takesContext: boolean }
  | { kind: 'prompt'; text: string }
  | { kind: 'stop'; text: string }
  | { kind: 'compaction' | 'news' | 'exit' };

export type Signal = Happening & {
  session: string;
  subagent?: string;
  cwd?: string;
  model?: string;
  /** Whether the host's transcript has both calls in one reply. `lagging`: it is kept, but does not hold them yet. */
  sameReply?: (earlier: string, later: string) => boolean | 'lagging' | undefined;
  /** The result of an earlier call that the host did not report, if its transcript tells. */
  missedResult?: (call: HostCall) => CallResult | undefined;
};

/** There is no `allow`: that would bypass the host's own permissions. */
export interface Decision {
  /** Words for the model. They deny a call that has not run yet, and otherwise go with the results. */
  words: string;
  /** Why the run ends, for the person. */
  halt?: string;
}

export interface Dialect {
  agent: string;
  read: (payload: Fields) => Signal | undefined;
  answer: (decision: Decision, signal: Signal, payload: Fields) => Fields;
}
