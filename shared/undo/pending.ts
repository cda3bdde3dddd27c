// One regular file's changes line by line: which are the run's, and what the file would hold without them.
import { decode, encode, type TextFile, UTF8 } from '../tools/text-file';
import { blobId } from '../workspace/contents';
import { type Hunk, hunksOf, marksOf, replay, revertible, type TextStep, without } from './hunks';
import type { Decisions } from './ledger';
import { joinLines, splitLines } from '../workspace/lines';
import type { Step } from './steps';
import { textsOf, undo } from './weave';

/** In a larger file, steps that follow one another directly are compared as one. */
const MAX_BYTES_STEP_BY_STEP = 128 * 1024;

export type ContentOf = (hash: string) => Promise<Buffer | undefined>;

/** What a revert comes to. */
interface Reversal {
  /** Null takes the file away. Unset if nothing can be done. */
  content?: Buffer | null;
  /** The lines that it takes back. */
  marks: string[];
  /** Why some or all of the change stays. */
  left?: string;
}

/** One file's changes that await a decision. */
export interface Pending {
  kind: 'added' | 'changed' | 'deleted';
  /** The text without them. Unset if it is binary or was not kept. */
  baseline?: string;
  /** Empty where the file can only be taken whole. */
  hunks: Hunk[];
  lines?: { added: number; removed: number };
  /** Of all, or of some of `hunks`. */
  revert(chosen?: Hunk[]): Reversal;
}

export const NOT_KEPT = 'its earlier content was not kept';
const BINARY = 'it is binary, and you have changed it too';
const UNENCODABLE = 'its encoding cannot hold the earlier lines';

const blocked = (kind: Pending['kind'], left: string): Pending => ({
  kind,
  hunks: [],
  revert: () => ({ marks: [], left }),
});

/** `current` is what the user sees, unsaved edits included. Undefined if nothing of the steps is left to decide. */
export async function pendingOf(
  allSteps: Step[],
  decisions: Decisions,
  current: Buffer | null,
  stored: ContentOf,
): Promise<Pending | undefined> {
  const undecided = allSteps.filter(({ entry }) => entry > decisions.keptThrough);
  // Where the user deleted or made the file between two steps, nothing earlier is left in it.
  const fresh = undecided.findLastIndex(
    ({ before }, at) => at > 0 && (before === null) !== (undecided[at - 1]?.after === null),
  );
  const steps = undecided.slice(Math.max(fresh, 0));
  const [first, last] = [steps[0], steps.at(-1)];
  const now = current && blobId(current);
  if (!first || !last || (now === null && last.after !== null)) return undefined;
  // Steps that are undone already are passed over.
  const start = steps.reduceRight((hash, { before, after }) => (hash === after ? before : hash), now);
  const unbroken = start === first.before;
  if (unbroken && now === start) return undefined;
  const contentOf: ContentOf = async (hash) => (current && hash === now ? current : stored(hash));

  if (last.after === null && (!current || !unbroken)) return deletion(steps, decisions, current, contentOf);
  if (!current) return undefined;
  if (first.before === null) return addition(steps, decisions, current, unbroken, contentOf);

  const origin = await contentOf(first.before);
  if (!origin) return blocked('changed', NOT_KEPT);
  const isAnyKept = decisions.kept.some((mark) => parseInt(mark) >= first.entry);
  const exact = unbroken && !isAnyKept ? origin : undefined;
  const [file, original] = [decode(current), decode(origin)];
  const texts = file && original ? await textSteps(steps, decisions, contentOf) : 'binary';
  if (!file || !original || typeof texts === 'string') {
    if (exact)
      return {
        kind: 'changed',
        baseline: original?.text,
        hunks: [],
        revert: () => ({ content: exact, marks: [] }),
      };
    return blocked('changed', texts === NOT_KEPT ? texts : BINARY);
  }
  const weave = replay(texts, decisions.reverts, file.text);
  const hunks = hunksOf(weave, new Set(decisions.kept));
  if (hunks.length === 0 && !exact) return undefined;
  const lines = splitLines(file.text);
  return {
    kind: 'changed',
    baseline: without(lines, hunks),
    hunks,
    lines: {
      added: hunks.reduce((sum, { start, end }) => sum + end - start, 0),
      removed: hunks.reduce((sum, { old }) => sum + old.length, 0),
    },
    revert(chosen = hunks) {
      if (exact && chosen.length === hunks.length) return { content: exact, marks: marksIn(hunks) };
      return merge(file, original, chosen, revertible(weave, decisions.kept, chosen));
    },
  };
}

const marksIn = (hunks: Hunk[]): string[] => hunks.flatMap(({ marks }) => marks);

/** A file that the run made goes, unless it holds lines of the user's: then those are all that stays. */
async function addition(
  steps: Step[],
  decisions: Decisions,
  current: Buffer,
  isUntouched: boolean,
  contentOf: ContentOf,
): Promise<Pending | undefined> {
  const file = decode(current);
  const added = (baseline: string, reversal: Reversal): Pending => ({
    kind: 'added',
    hunks: [],
    ...(file && {
      baseline,
      lines: { added: Math.max(splitLines(file.text).length - splitLines(baseline).length, 0), removed: 0 },
    }),
    revert: () => reversal,
  });
  if (isUntouched) return added('', { content: null, marks: [] });
  const texts = file ? await textSteps(steps, decisions, contentOf) : 'binary';
  if (!file || typeof texts === 'string') return blocked('added', texts === NOT_KEPT ? texts : BINARY);
  const weave = replay(texts, decisions.reverts, file.text);
  const marks = weave.flatMap(marksOf);
  const text = joinLines(textsOf(undo(weave, marks)));
  if (text === file.text) return undefined;
  const content = text === '' ? null : encode({ ...file, text });
  return added(text, content === undefined ? { marks: [], left: UNENCODABLE } : { content, marks });
}

function merge(file: TextFile, original: TextFile, chosen: Hunk[], hunks: Hunk[]): Reversal {
  const places = chosen.filter(({ overlaps }) => overlaps).map(({ start }) => start + 1);
  const left = places.length > 0 ? `your own edits overlap at line ${places.join(', ')}` : undefined;
  if (hunks.length === 0) return { marks: [], left };
  // Plain ASCII does not show its encoding, which the lines that come back may need.
  const isPlain = file.encoding === UTF8 && !/[\u0080-\uffff]/.test(file.text);
  const encoding = isPlain && original.encoding.bom.length === 0 ? original.encoding : file.encoding;
  const content = encode({ text: without(splitLines(file.text), hunks), encoding });
  return content ? { content, marks: marksIn(hunks), left } : { marks: [], left: UNENCODABLE };
}

async function deletion(
  steps: Step[],
  decisions: Decisions,
  current: Buffer | null,
  contentOf: ContentOf,
): Promise<Pending | undefined> {
  const hash = steps.at(-1)?.before;
  const deleted = hash ? await contentOf(hash) : undefined;
  if (!deleted) return blocked('deleted', NOT_KEPT);
  const earlier = (await pendingOf(steps.slice(0, -1), decisions, deleted, contentOf))?.revert();
  if (earlier?.content === null) return undefined;
  const content = earlier?.content ?? deleted;
  if (current) return current.equals(content) ? undefined : blocked('deleted', 'another file is there now');
  const baseline = decode(content)?.text;
  return {
    kind: 'deleted',
    baseline,
    hunks: [],
    ...(baseline !== undefined && { lines: { added: 0, removed: splitLines(baseline).length } }),
    revert: () => ({ content, marks: earlier?.marks ?? [], left: earlier?.left }),
  };
}

async function textSteps(
  steps: Step[],
  { reverts, keptAt, keptThrough }: Decisions,
  contentOf: ContentOf,
): Promise<TextStep[] | typeof NOT_KEPT | 'binary'> {
  const read = async (hash: string | null): Promise<Buffer | undefined> =>
    hash === null ? Buffer.alloc(0) : contentOf(hash);
  // A decision names lines by their step, so no later step may be joined to that one.
  const decidedAt = new Set([keptThrough, ...(keptAt ?? []), ...reverts.map(({ entry }) => entry)]);
  const texts: TextStep[] = [];
  for (let at = 0, first = steps[0]; first; first = steps[++at]) {
    const before = await read(first.before);
    const joins = keptAt !== undefined && (before?.length ?? 0) > MAX_BYTES_STEP_BY_STEP;
    let last = first;
    for (
      let next = steps[at + 1];
      joins && next?.before === last.after && !decidedAt.has(last.entry);
      next = steps[++at + 1]
    )
      last = next;
    const after = await read(last.after);
    if (!before || !after) return NOT_KEPT;
    const [old, next] = [decode(before), decode(after)];
    if (!old || !next) return 'binary';
    texts.push({
      entry: last.entry,
      since: last === first ? undefined : first.entry,
      before: old.text,
      after: next.text,
    });
  }
  return texts;
}
