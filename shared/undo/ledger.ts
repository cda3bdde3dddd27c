// What was kept, undone and redone in one session. Lines are only ever added, so two windows cannot overwrite each other.
import {
  appendFileSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { linesOf, parseLine } from '../journal/files';
import { journalPath } from '../journal/format';
import { ledgerPath } from '../journal/ledger-path';
import { parseJson } from '../protocol/json';
import { FileChange } from '../protocol/outcome';
import { tryRead } from '../workspace/files';

const marks = z.array(z.string());

/** What an undo or a redo did to one path. */
const Swap = FileChange.extend({
  /** The path's last change in the journal at the time. */
  entry: z.number(),
  /** The lines that it took back. */
  marks,
  /** The entries whose change of this path it took back whole. */
  settles: z.array(z.number()),
  /** The name that the file has between leaving this path and reaching another. */
  parked: z.string().optional(),
  unsaved: z.object({ before: z.string(), after: z.string() }).optional(),
});
export type Swap = z.infer<typeof Swap>;

const Line = z.discriminatedUnion('type', [
  /** Without marks, all of the path's changes up to that entry. */
  z.object({ type: z.literal('keep'), path: z.string(), entry: z.number(), marks: marks.optional() }),
  /** Written before any file is touched. A redo names the undo that it is `of`. */
  z.object({
    type: z.literal('begin'),
    id: z.string(),
    root: z.string(),
    of: z.string().optional(),
    note: z.unknown().optional(),
    /** When a run did this itself. Its journal records the changes, so the line only serves after a kill. */
    withinRunAt: z.number().optional(),
    swaps: z.array(Swap),
  }),
  /** `failed` were not touched. `left` are those of the undo's paths that a redo did not wholly bring back. */
  z.object({
    type: z.literal('end'),
    id: z.string(),
    failed: z.array(z.string()),
    left: z.array(z.string()),
  }),
]);
type Line = z.infer<typeof Line>;

export interface Operation extends Omit<Extract<Line, { type: 'begin' }>, 'type'> {
  hasEnded: boolean;
  /** Of an undo: the swaps that no redo has taken back, and whether one has tried. */
  standing: Swap[];
  wasRedone: boolean;
}

const Decisions = z.object({
  /** The file was kept whole when this entry was its last change. */
  keptThrough: z.number(),
  kept: marks,
  reverts: z.array(z.object({ entry: z.number(), marks })),
});
export type Decisions = z.infer<typeof Decisions> & {
  /** The entries at which single hunks were kept. Unset if that is not known of all. */
  keptAt?: number[];
};
export const undecided = (): Decisions => ({ keptThrough: 0, kept: [], reverts: [], keptAt: [] });

/** An earlier release kept one JSON file for each session in a folder of the editor's. */
const ReleasedLedger = z.array(z.tuple([z.string(), Decisions]));

/** The ledger as it is when this is made. It names contents by hash, and holds none. */
export class Ledger {
  /** Oldest first. */
  readonly operations: Operation[] = [];
  private readonly file: string;
  private readonly decisions = new Map<string, Decisions>();

  constructor(home: string, sessionId: string, releasedFolder?: string) {
    this.file = ledgerPath(home, sessionId);
    const released = releasedFolder && tryRead(join(releasedFolder, `${encodeURIComponent(sessionId)}.json`));
    // A damaged record only brings changes up for review again.
    const earlier = released ? ReleasedLedger.safeParse(parseJson(released.toString())).data : undefined;
    for (const [path, old] of earlier ?? []) this.decisions.set(path, old);
    for (const text of existsSync(this.file) ? linesOf(this.file) : []) {
      const line = text.length > 0 && Line.safeParse(parseLine(text)).data;
      if (line) this.take(line);
    }
  }

  of(path: string): Decisions {
    const decisions = this.decisions.get(path) ?? undecided();
    this.decisions.set(path, decisions);
    return decisions;
  }

  /** Returns once the lines are on disk. */
  add(...lines: Line[]): void {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const descriptor = openSync(this.file, 'a', 0o600);
    try {
      // The first line end closes whatever a killed writer left open.
      appendFileSync(descriptor, `\n${lines.map((line) => JSON.stringify(line)).join('\n')}\n`);
      if (lines.some(({ type }) => type === 'begin')) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    for (const line of lines) this.take(line);
  }

  private take(line: Line): void {
    if (line.type === 'keep') {
      const decisions = this.of(line.path);
      if (line.marks) {
        decisions.kept.push(...line.marks);
        decisions.keptAt?.push(line.entry);
      } else decisions.keptThrough = Math.max(decisions.keptThrough, line.entry);
    } else if (line.type === 'begin' && line.withinRunAt) {
      this.operations.push({ ...line, hasEnded: false, standing: [], wasRedone: false });
    } else if (line.type === 'begin') {
      this.operations.push({ ...line, hasEnded: false, standing: line.swaps, wasRedone: false });
      for (const swap of line.of === undefined ? line.swaps : [])
        if (swap.marks.length > 0) this.of(swap.path).reverts.push(swap);
    } else this.end(line);
  }

  private end({ id, failed, left }: Extract<Line, { type: 'end' }>): void {
    const operation = this.operations.findLast((it) => it.id === id);
    if (!operation) return;
    const [untouched, stays] = [new Set(failed), new Set([...failed, ...left])];
    operation.hasEnded = true;
    operation.standing = operation.standing.filter(({ path }) => !untouched.has(path));
    const undo = this.operations.findLast((it) => it.id === operation.of);
    for (const swap of operation.swaps) if (untouched.has(swap.path)) this.forget(swap);
    if (!undo) return;
    // With no later change between, the lines that came back are those that went.
    const redoneAt = new Map(operation.standing.map(({ path, entry }) => [path, entry]));
    for (const swap of undo.standing)
      if (!stays.has(swap.path) && redoneAt.get(swap.path) === swap.entry) this.forget(swap);
    undo.wasRedone = true;
    undo.standing = undo.standing.filter(({ path }) => stays.has(path));
  }

  private forget(swap: Swap): void {
    const decisions = this.of(swap.path);
    decisions.reverts = decisions.reverts.filter((revert) => revert !== swap);
  }
}

/** Removes the released ledgers of sessions whose journal has been pruned. */
export function pruneLedgers(folder: string, home: string): void {
  try {
    for (const name of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
      const sessionId = decodeURIComponent(basename(name, '.json'));
      if (!existsSync(journalPath(home, sessionId))) rmSync(join(folder, name), { force: true });
    }
  } catch {
    // There is none yet, or the next session tries again.
  }
}
