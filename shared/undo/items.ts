// Works out what undoing one path, or one move, comes to. Nothing here writes.
import { resolve } from 'node:path';
import { FILE_MODE, isFolderMode, isLinkMode } from '../protocol/changes';
import { messageOf } from '../protocol/errors';
import type { Actor } from '../protocol/outcome';
import { decode, encode, UTF8 } from '../tools/text-file';
import { MAX_TRACKED_BYTES } from '../workspace/scanner';
import { isSame, look, type Version, versionOf } from './disk';
import type { Hunk } from './hunks';
import { unmove, type Unmoved } from './moves';
import { reverse, type Sources } from './reversal';
import type { Step, Steps } from './steps';

/** The editor's documents with unsaved edits, by absolute path. */
export interface Buffers {
  /** Undefined unless the file has unsaved edits. */
  unsaved(absolute: string): string | undefined;
  /** Changes the text without saving it. Rejects, and changes nothing, if it is no longer `expected`. */
  replace(absolute: string, expected: string, text: string): Promise<void>;
}

/** What is to become of one path. */
export interface Write extends Omit<Unmoved, 'pending' | 'left'> {
  path: string;
  now: Version;
  unsaved?: { before: string; after: string };
}

/** One path's changes, or those of all the paths that moves tie together. It is undone whole, or as `reason` says. */
export interface Item {
  /** As the record names it. Of a move, where a file is now. */
  path: string;
  paths: string[];
  /** As the run made them. */
  moves: { from: string; to: string }[];
  kind: 'added' | 'changed' | 'deleted' | 'moved' | 'mode' | 'link' | 'folder';
  actors: Actor[];
  /** Its last change. */
  entry: number;
  /** `unsure` is left alone because it may be the user's own; it is described as if it were not. */
  outcome: 'undo' | 'partly' | 'cannot' | 'unsure';
  /** Why it is not undone whole. */
  reason?: string;
  /** Some of its changes have an unknown actor, whether or not the plan includes them. */
  mayBeUsers: boolean;
  /** The text without the changes. Unset if it is binary or was not kept. */
  baseline?: string;
  /** In the text that the user sees, unsaved edits included. Empty where it can only be taken whole. */
  hunks: Hunk[];
  lines?: { added: number; removed: number };
  /** For `apply`. */
  writes: Write[];
}

export interface Scene extends Sources {
  root: string;
  buffers?: Buffers;
  /** Only the hunks that have one of these marks. */
  marks?: string[];
  /** The steps that a path's unsaved text went through, if they are not those of its file. */
  unsavedSteps?: (path: string) => Step[] | undefined;
}

type Findings = Pick<Item, 'writes' | 'reason'> &
  Partial<Pick<Item, 'kind' | 'baseline' | 'hunks' | 'lines'>>;

export const refuse = (item: Item, reason: string, outcome: Item['outcome'] = 'cannot'): Item =>
  Object.assign(item, { outcome, reason, writes: [] });

/** Undefined if nothing of the steps is left to undo. */
export async function itemOf(steps: Steps, scene: Scene): Promise<Item | undefined> {
  const all = [...steps.values()].flat().sort((a, b) => a.entry - b.entry);
  const [first, last] = [all[0], all.at(-1)];
  if (!first || !last) return undefined;
  const moves = all.flatMap(({ source, path }) => (source ? { from: source.path, to: path } : []));
  const actors = [...new Set(all.map(({ actor = 'model' }) => actor))];
  const item: Item = {
    path: moves.at(-1)?.to ?? first.path,
    paths: [...steps.keys()],
    moves,
    kind: moves.length > 0 || last.moved_from === null ? 'moved' : kindOf(first, last),
    actors,
    entry: last.entry,
    outcome: 'undo',
    mayBeUsers: actors.includes('unknown'),
    hunks: [],
    writes: [],
  };
  try {
    Object.assign(item, await (moves.length > 0 ? ofMoves(steps, scene) : ofPath(first.path, all, scene)));
  } catch (error) {
    return refuse(item, messageOf(error));
  }
  const { writes, reason } = item;
  if (!writes.some(({ now, target, unsaved }) => unsaved ?? !isSame(now, target)))
    return reason === undefined ? undefined : refuse(item, reason);
  if (writes.some((write) => needsStoring(write, writes) && !write.now.content))
    return refuse(item, `it is over ${MAX_TRACKED_BYTES / 2 ** 20} MiB, too large to store first`);
  return reason === undefined ? item : { ...item, outcome: 'partly' };
}

/** The write that takes this one's file to another path as it is. */
export const renameOf = ({ path }: Write, writes: Write[]): Write | undefined =>
  writes.find((other) => other.path !== path && other.target.at === path);

const needsStoring = (write: Write, writes: Write[]): boolean =>
  write.now.hash !== null && write.target.at !== write.path && !renameOf(write, writes);

function kindOf({ before, before_mode }: Step, { after, after_mode }: Step): Item['kind'] {
  if (before === null && after === null && (isFolderMode(before_mode) || isFolderMode(after_mode)))
    return 'folder';
  if (isLinkMode(before_mode) || isLinkMode(after_mode)) return 'link';
  if (before === null) return 'added';
  if (after === null) return 'deleted';
  return before === after && before_mode !== after_mode ? 'mode' : 'changed';
}

async function ofMoves(steps: Steps, scene: Scene): Promise<Findings> {
  const now = new Map([...steps.keys()].map((path) => [path, look(scene.root, path)]));
  const reversals = await unmove(steps, now, scene);
  const writes = [...now].flatMap(([path, version]) => {
    const reversal = reversals.get(path);
    return reversal ? { ...reversal, path, now: version } : [];
  });
  const edited = writes.find(
    ({ path, now, target }) =>
      !isSame(now, target) && scene.buffers?.unsaved(resolve(scene.root, path)) !== undefined,
  );
  if (edited) throw new Error(`${edited.path} has unsaved edits`);
  return { writes, reason: writes.find(({ left }) => left)?.left };
}

async function ofPath(path: string, steps: Step[], scene: Scene): Promise<Findings> {
  const now = look(scene.root, path);
  const text = scene.buffers?.unsaved(resolve(scene.root, path));
  const onDisk = await reverse(steps, now, scene, scene.marks);
  const write: Write = { ...onDisk, path, now };
  let { pending, left } = onDisk;
  if (text !== undefined) {
    const encoding = (now.content && decode(now.content)?.encoding) ?? UTF8;
    const content = encode({ text, encoding }) ?? Buffer.from(text);
    const typed = versionOf(content, now.hash === null ? FILE_MODE : now.mode);
    const inBuffer = await reverse(scene.unsavedSteps?.(path) ?? steps, typed, scene, scene.marks);
    const after = inBuffer.target.content ? decode(inBuffer.target.content)?.text : '';
    if (after !== undefined && after !== text) write.unsaved = { before: text, after };
    write.marks = [...new Set([...write.marks, ...inBuffer.marks])];
    if (inBuffer.left) write.settles = [];
    // The lines of the file on disk are not those on show.
    pending = inBuffer.pending ?? (pending && { ...pending, hunks: [] });
    left ??= inBuffer.left;
  }
  const { kind, baseline, hunks = [], lines } = pending ?? {};
  return { writes: [write], reason: left, baseline, hunks, lines, ...(kind && { kind }) };
}
