import { decode, encode, type TextFile, UTF8 } from '../../shared/tools/text-file';
import { blobId } from '../../shared/workspace/contents';
import { type Hunk, hunksOf, replay, revertible, type TextStep, without } from './hunks';
import type { Decisions, Step } from './ledger';
import { splitLines } from './lines';

export type ContentOf = (hash: string) => Promise<Buffer | undefined>;

/** What a revert comes to. */
interface Reversal {
  /** Null takes the file away. Unset if nothing can be done. */
  content?: Buffer | null;
  hunks: Hunk[];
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
  /** Of all, or of one of `hunks`. */
  revert(hunk?: Hunk): Reversal;
}

const NOT_KEPT = 'its earlier content was not kept';

export const blocked = (kind: Pending['kind'], left: string): Pending => ({
  kind,
  hunks: [],
  revert: () => ({ hunks: [], left }),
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
  const unbroken = steps.every(
    ({ after }, at) => after === (at + 1 < steps.length ? steps[at + 1]?.before : now),
  );
  const wasChained = steps.every(({ before }, at) => at === 0 || before === steps[at - 1]?.after);
  if (now === first.before && wasChained) return undefined;
  const contentOf: ContentOf = async (hash) => (current && hash === now ? current : stored(hash));

  if (last.after === null) return deletion(steps, decisions, current, contentOf);
  if (!current) return undefined;
  if (first.before === null) {
    const reversal = unbroken ? { content: null } : { left: 'you have edited this new file' };
    const text = decode(current)?.text;
    return {
      kind: 'added',
      hunks: [],
      ...(text !== undefined && { baseline: '', lines: { added: splitLines(text).length, removed: 0 } }),
      revert: () => ({ hunks: [], ...reversal }),
    };
  }

  const origin = await contentOf(first.before);
  if (!origin) return blocked('changed', NOT_KEPT);
  const exact = unbroken && decisions.kept.length === 0 ? origin : undefined;
  const [file, original, texts] = [decode(current), decode(origin), await textSteps(steps, contentOf)];
  if (!file || !original || typeof texts === 'string') {
    if (exact)
      return {
        kind: 'changed',
        baseline: original?.text,
        hunks: [],
        revert: () => ({ content: exact, hunks: [] }),
      };
    return blocked('changed', texts === NOT_KEPT ? texts : 'it is binary, and you have changed it too');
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
    revert(hunk) {
      if (exact && (!hunk || hunks.length === 1)) return { content: exact, hunks };
      const chosen = hunk ? [hunk] : hunks;
      return merge(file, original, chosen, revertible(weave, decisions.kept, chosen));
    },
  };
}

function merge(file: TextFile, original: TextFile, chosen: Hunk[], hunks: Hunk[]): Reversal {
  const places = chosen.filter(({ overlaps }) => overlaps).map(({ start }) => start + 1);
  const left = places.length > 0 ? `your own edits overlap at line ${places.join(', ')}` : undefined;
  if (hunks.length === 0) return { hunks, left };
  // Plain ASCII does not show its encoding, which the lines that come back may need.
  const isPlain = file.encoding === UTF8 && !/[\u0080-\uffff]/.test(file.text);
  const encoding = isPlain && original.encoding.bom.length === 0 ? original.encoding : file.encoding;
  const content = encode({ text: without(splitLines(file.text), hunks), encoding });
  return content
    ? { content, hunks, left }
    : { hunks: [], left: 'its encoding cannot hold the earlier lines' };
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
  const content = earlier?.content ?? deleted;
  if (current) return current.equals(content) ? undefined : blocked('deleted', 'another file is there now');
  const baseline = decode(content)?.text;
  return {
    kind: 'deleted',
    baseline,
    hunks: [],
    ...(baseline !== undefined && { lines: { added: 0, removed: splitLines(baseline).length } }),
    revert: () => ({ content, hunks: earlier?.hunks ?? [], left: earlier?.left }),
  };
}

async function textSteps(
  steps: Step[],
  contentOf: ContentOf,
): Promise<TextStep[] | typeof NOT_KEPT | 'binary'> {
  const texts: TextStep[] = [];
  for (const { entry, ...step } of steps) {
    const [before, after] = await Promise.all(
      [step.before, step.after].map(async (hash) => (hash === null ? Buffer.alloc(0) : contentOf(hash))),
    );
    if (!before || !after) return NOT_KEPT;
    const [old, next] = [decode(before), decode(after)];
    if (!old || !next) return 'binary';
    texts.push({ entry, before: old.text, after: next.text });
  }
  return texts;
}
