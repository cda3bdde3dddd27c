import type { AgentEvent } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import type { Usage } from '../protocol/messages';
import type { Outcome, Refusal } from '../protocol/outcome';

/** A call of another agent's, and how it ended. */
export interface RecordedCall {
  tool: string;
  args: unknown;
  outcome: Outcome['kind'];
  output: string;
  exitCode?: number;
  refusal?: Refusal;
  /** The files that it changed, where the transcript tells. */
  changed?: string[];
  seconds?: number;
  /** Where the tool's name and arguments do not tell. */
  role?: 'read' | 'write';
  path?: string;
}

/** One model reply of a recorded run, with its calls and their results. */
export interface TranscriptTurn {
  steps: RecordedCall[];
  /** A person's message came before it. */
  afterMessage?: boolean;
  /** The history was compacted before it. */
  afterCompaction?: boolean;
  /** What its request took, where that is known. */
  tokens?: number;
  cost?: number;
  /** From a journal: the events that the guard had for this turn, which it is given again as they were. */
  events?: AgentEvent[];
  /** From a journal: its event in the run's `history`. */
  reply?: AgentEvent;
  metering?: Exclude<MarkedEntry['metering'], 'copy'>;
  /** What the model said. */
  text: string;
  /** The person's message before it; `afterMessage` is then set. */
  user?: string;
  /** Set for a subagent, which is judged by a guard of its own. */
  agent?: string;
  model?: string;
  usage?: Usage;
  /** Of the tokens written to the cache, those that are kept for an hour. */
  hourWrites?: number;
  /** Names the reply alike in every file that holds it, as a session and its forks do. */
  origin?: string;
  /** Another run had it first, and it is judged and paid for there. */
  isCopy?: boolean;
  /** Milliseconds since 1970. */
  at?: number;
}

export interface TranscriptRun {
  /** The transcript's own name for it, if it has one. */
  id?: string;
  cwd?: string;
  turns: TranscriptTurn[];
  /** Only for our own runs: all that was recorded, with what a rewind left behind, which `turns` lack. */
  history?: MarkedEntry[];
}

/** A JSON value of a file: a line of JSON Lines, or the whole of a JSON document (line 1). */
export interface JsonRecord {
  line: number;
  value: unknown;
}

/** Takes a file's records in order, and gives each run as soon as it is whole. */
export interface RunReader {
  /** Throws for a record that should have been readable; it is reported and the rest is read. */
  add(record: JsonRecord): TranscriptRun | undefined;
  end(): TranscriptRun | undefined;
}

export interface Format {
  /** As the audit's JSON has it. */
  name: string;
  /** As people know it. */
  title: string;
  /** Asked of each of a file's first records, until one format says yes. */
  recognises(value: unknown): boolean;
  open(): RunReader;
}

/** For a format in which each record is a whole run. */
export function runPerRecord(read: (value: unknown) => TranscriptRun): () => RunReader {
  return () => ({ add: ({ value }) => read(value), end: () => undefined });
}
