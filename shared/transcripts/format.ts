import type { RecordedTurn } from '../guard/replay';
import type { Usage } from '../protocol/messages';

/** One model reply of another agent's run, with its calls and their results. */
export interface TranscriptTurn extends RecordedTurn {
  /** What the model said. */
  text: string;
  /** The person's message before it; `afterMessage` is then set. */
  user?: string;
  /** Set for a subagent, which is judged by a guard of its own. */
  agent?: string;
  model?: string;
  usage?: Usage;
  /** Milliseconds since 1970. */
  at?: number;
}

export interface TranscriptRun {
  /** The transcript's own name for it, if it has one. */
  id?: string;
  cwd?: string;
  turns: TranscriptTurn[];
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
