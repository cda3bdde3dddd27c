import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { journalPath } from '../../shared/journal/format';
import { changesIn, isModelsWork } from '../../shared/protocol/changes';
import type { Entry } from '../../shared/protocol/entry';
import type { FileChange } from '../../shared/protocol/outcome';
import { tryRead, writeAtomically } from '../../shared/workspace/files';
import type { Hunk } from './hunks';

export interface Step extends FileChange {
  entry: number;
}

/** The agent's changes by path, oldest first. */
export function stepsByPath(entries: readonly Entry[]): Map<string, Step[]> {
  const steps = new Map<string, Step[]>();
  for (const { id, event } of entries) {
    for (const change of changesIn(event).filter(isModelsWork)) {
      const ofPath = steps.get(change.path) ?? [];
      ofPath.push({ ...change, entry: id });
      steps.set(change.path, ofPath);
    }
  }
  return steps;
}

const Decisions = z.object({
  /** The file was kept whole when this entry was its last change. */
  keptThrough: z.number(),
  kept: z.array(z.string()),
  reverts: z.array(z.object({ entry: z.number(), marks: z.array(z.string()) })),
});
export type Decisions = z.infer<typeof Decisions>;
const UNDECIDED: Decisions = { keptThrough: 0, kept: [], reverts: [] };

const Stored = z.array(z.tuple([z.string(), Decisions]));

/** What the user kept and reverted in one session. It holds no file's content. */
export class Ledger {
  private readonly file: string;
  private readonly decisions: Map<string, Decisions>;

  constructor(folder: string, sessionId: string) {
    this.file = join(folder, `${encodeURIComponent(sessionId)}.json`);
    try {
      this.decisions = new Map(Stored.parse(JSON.parse(tryRead(this.file)?.toString() ?? '[]')));
    } catch {
      // A damaged ledger only brings changes up for review again.
      this.decisions = new Map();
    }
  }

  of(path: string): Decisions {
    return this.decisions.get(path) ?? UNDECIDED;
  }

  keepFile(path: string, entry: number): void {
    this.decisions.set(path, { ...this.of(path), keptThrough: entry, kept: [] });
  }

  keepHunk(path: string, { marks }: Hunk): void {
    this.decisions.set(path, { ...this.of(path), kept: [...this.of(path).kept, ...marks] });
  }

  noteRevert(path: string, entry: number, hunks: Hunk[]): void {
    if (hunks.length === 0) return;
    const revert = { entry, marks: hunks.flatMap(({ marks }) => marks) };
    this.decisions.set(path, { ...this.of(path), reverts: [...this.of(path).reverts, revert] });
  }

  save(): void {
    writeAtomically(this.file, Buffer.from(JSON.stringify([...this.decisions])));
  }
}

/** Removes the ledgers of sessions whose journal has been pruned. */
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
