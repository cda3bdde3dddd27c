import { createReadStream } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import * as z from 'zod';
import { causeOf } from '../protocol/causes';
import { messageOf, UsageError } from '../protocol/errors';
import type { Format, JsonRecord, RunReader, TranscriptRun } from './format';
import { FORMATS } from './formats';
import { type Damage, readRecords } from './records';

/** A file shows its format within this many records, or is no transcript. */
const FIRST_RECORDS = 200;

export type NamedRun = TranscriptRun & { id: string; format: string };

export interface ReadListener {
  /** Something was damaged and left out. The message names the file and the line. */
  onProblem(message: string): void;
  /** So many more bytes of the file, as stored, have been read. */
  onBytes?(count: number): void;
}

/** The file could be read, but is in no format that we know. */
export class NotATranscript extends UsageError {
  constructor(
    name: string,
    readonly detail?: string,
  ) {
    super(`${name} is not a transcript in a known format${detail ? ` (${detail})` : ''}.`);
  }
}

/** These have the same name in every run, so the folder around them names it. */
const SHARED_NAME = /^(?:events|api_conversation_history\.json)$/;
const runName = (name: string): string =>
  basename(SHARED_NAME.test(basename(name)) ? dirname(resolve(name)) : name);

type Entry = (JsonRecord | Damage) & { file: string };

async function* bytesOf(source: string, name: string, listener: ReadListener): AsyncGenerator<Buffer> {
  try {
    const stream: AsyncIterable<Buffer> = source === '-' ? process.stdin : createReadStream(source);
    for await (const chunk of stream) {
      listener.onBytes?.(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${name}: ${causeOf(error)}.`);
  }
}

function faultOf(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `${issue.path.join('.') || 'record'}: ${issue.message}` : messageOf(error);
}

const formatOf = (value: unknown): Format | undefined => FORMATS.find((format) => format.recognises(value));

/** A list of records, such as `jq --slurp` makes of JSON Lines, stands for its items. */
function* unlisted(entries: Iterable<JsonRecord | Damage>, file: string): Generator<Entry> {
  for (const entry of entries) {
    const items: unknown[] = 'value' in entry && Array.isArray(entry.value) ? entry.value : [];
    const isList = items.length > 0 && !formatOf(items) && items.slice(0, FIRST_RECORDS).some(formatOf);
    if (isList) for (const value of items) yield { line: entry.line, value, file };
    else yield Object.assign(entry, { file });
  }
}

const nameOf = (source: string): string => (source === '-' ? 'standard input' : source);

async function* entriesIn(files: string[], listener: ReadListener): AsyncGenerator<Iterable<Entry>> {
  for (const file of files)
    for await (const group of readRecords(bytesOf(file, nameOf(file), listener)))
      yield unlisted(group, nameOf(file));
}

/**
 * The runs in a file, in standard input for `-`, or in a folder whose `parts` are read as one file.
 * Throws a `UsageError` if it is unreadable or no transcript.
 */
export async function* readRuns(
  source: string,
  listener: ReadListener,
  parts = [source],
): AsyncGenerator<NamedRun> {
  const name = nameOf(source);
  const early: Entry[] = [];
  let open: { format: string; reader: RunReader } | undefined;
  let [runs, problems, lastLine, lastFile] = [0, 0, 1, name];

  const report = ({ line, problem }: Damage): void => {
    problems++;
    listener.onProblem(`${lastFile}, line ${line}: ${problem}; left out.`);
  };
  function attempt(format: string, read: () => TranscriptRun | undefined): NamedRun | undefined {
    try {
      const run = read();
      if (!run) return undefined;
      runs++;
      return { ...run, id: run.id ?? runName(name) + (runs > 1 ? `#${runs}` : ''), format };
    } catch (error) {
      report({ line: lastLine, problem: faultOf(error) });
      return undefined;
    }
  }
  function refusal(): NotATranscript {
    const damage = early.find((entry) => 'problem' in entry);
    if (damage) return new NotATranscript(name, `line ${damage.line}: ${damage.problem}`);
    return new NotATranscript(name, early.length === 0 ? 'it is empty' : undefined);
  }

  for await (const group of entriesIn(parts, listener)) {
    for (const next of group) {
      if (!open) {
        const format = 'value' in next && formatOf(next.value);
        if (!format) {
          if (early.push(next) >= FIRST_RECORDS) throw refusal();
          continue;
        }
        open = { format: format.name, reader: format.open() };
      }
      const { format, reader } = open;
      for (const entry of [...early.splice(0), next]) {
        lastLine = entry.line;
        lastFile = entry.file;
        if ('problem' in entry) report(entry);
        const run = 'value' in entry && attempt(format, () => reader.add(entry));
        if (run) yield run;
      }
    }
  }
  if (!open) throw refusal();
  const { format, reader } = open;
  const last = attempt(format, () => reader.end());
  if (last) yield last;
  if (runs === 0 && problems > 0) throw new UsageError(`No run in ${name} could be read.`);
}
