// What one path would hold without some of its steps: content, kind and mode.
import { FOLDER_MODE, kindOf, LINK_MODE } from '../protocol/changes';
import { holds, isFileMode, NOTHING, type State, type Version, versionOf } from './disk';
import type { Decisions } from './ledger';
import { type ContentOf, NOT_KEPT, type Pending, pendingOf } from './pending';
import { SOME_FILE, stateAfter, stateBefore, type Step } from './steps';

const UNTRACKED = 'it was moved here from a place that is not tracked';
const CHANGED_SINCE = 'it has been changed since';

export interface Sources {
  contentOf: (path: string) => ContentOf;
  decisionsOf: (path: string) => Decisions;
  /** The mode that git has for a path, such as 100755. */
  committedMode: (path: string) => Promise<string | undefined>;
  /** The steps are an undo's, so a file that they made is not theirs line by line. */
  isRedo: boolean;
}

export interface Reversal {
  target: Version;
  /** Why some or all of the steps stay. */
  left?: string;
  pending?: Pending;
  /** The lines that are taken back, and the entries that are taken back whole. */
  marks: string[];
  settles: number[];
}

const unchanged = (target: Version, left?: string): Reversal => ({
  target,
  left,
  marks: [],
  settles: [],
});

/** With `marks`, only the hunks that have one of them. */
export async function reverse(
  allSteps: Step[],
  now: Version,
  sources: Sources,
  marks?: string[],
): Promise<Reversal> {
  // Taking the arrival back would delete the only copy.
  const arrival = allSteps.findLastIndex(({ moved_from }) => moved_from === null);
  const steps = allSteps.slice(arrival + 1);
  const reversal =
    (await byLines(steps, now, sources, marks)) ??
    (marks ? unchanged(now) : await whole(steps, now, sources));
  if (arrival >= 0 && reversal.target.hash !== null) reversal.left ??= UNTRACKED;
  return reversal;
}

/** Undefined where lines cannot tell. */
async function byLines(
  steps: Step[],
  now: Version,
  sources: Sources,
  marks?: string[],
): Promise<Reversal | undefined> {
  const [first] = steps;
  const states = steps.flatMap((step) => [stateBefore(step), stateAfter(step)]);
  const isPlain = ({ hash, mode }: State): boolean =>
    mode === 0 || (isFileMode(mode) && hash !== now.standIn);
  if (!first || ![now, ...states].every(isPlain)) return undefined;
  if (sources.isRedo && (first.before === null || now.hash === null)) return undefined;
  const { path } = first;
  const edits = steps.filter(({ before, after }) => before !== after);
  const pending = await pendingOf(
    edits,
    sources.decisionsOf(path),
    now.content ?? null,
    sources.contentOf(path),
  );
  const chosen = marks && pending?.hunks.filter((hunk) => hunk.marks.some((mark) => marks.includes(mark)));
  if (chosen?.length === 0 || (marks && !pending)) return { ...unchanged(now), pending };
  const { content, marks: taken = [], left } = pending?.revert(chosen) ?? {};
  if (pending && content === undefined)
    return pending.hunks.length > 0 ? { ...unchanged(now, left), pending } : undefined;

  const mode = marks ? now.mode : steps.reduceRight(modeBefore, now.mode);
  let target = now.hash === null ? now : { ...now, mode };
  if (content !== undefined)
    target = content ? await withMode(versionOf(content, mode), now, path, sources) : NOTHING;
  // A file that stays shows by its lines whether the undo still holds.
  const isByLines = now.hash !== null && target.hash !== null && taken.length > 0;
  const settled = isByLines || marks ? [] : left ? edits.slice(-1) : steps;
  return { target, left, pending, marks: taken, settles: settled.map(({ entry }) => entry) };
}

/** Permissions that someone has set since stay. */
function modeBefore(mode: number, step: Step): number {
  const [before, after] = [stateBefore(step).mode, stateAfter(step).mode];
  if (before === 0 || (before === SOME_FILE && mode !== 0)) return mode;
  return mode === after || kindOf(mode) !== kindOf(before) || kindOf(after) !== kindOf(before)
    ? before
    : mode;
}

/** Goes back step by step for as long as each left exactly what is there. */
async function whole(steps: Step[], now: Version, sources: Sources): Promise<Reversal> {
  let state = now;
  let reached = steps.length;
  for (const [index, step] of [...steps.entries()].reverse()) {
    const [before, after] = [stateBefore(step), stateAfter(step)];
    const isLeftByIt = fits(state, after) || (sources.isRedo && state.mode === 0);
    if (isLeftByIt && step.before === step.after && fits(state, before))
      state = { ...state, mode: modeBefore(state.mode, step) };
    else if (isLeftByIt) state = { hash: before.hash, mode: before.mode && modeBefore(state.mode, step) };
    else if (!fits(state, before)) continue;
    reached = index;
  }
  const path = steps[0]?.path ?? '';
  // What the user has deleted, or put in a new folder's place, holds nothing of the run's.
  const isOver =
    reached === 0 ||
    state.mode === 0 ||
    steps.slice(0, reached).every((step) => (step.before ?? step.after) === null);
  const settles = steps.slice(reached).map(({ entry }) => entry);
  const left = isOver
    ? undefined
    : steps[reached - 1]?.after === null
      ? 'another file is there now'
      : CHANGED_SINCE;
  if (holds(now, state)) return { target: { ...now, mode: state.mode }, left, marks: [], settles };
  const content = state.hash === null ? undefined : await sources.contentOf(path)(state.hash);
  if (state.hash !== null && !content) return unchanged(now, NOT_KEPT);
  return { target: await withMode({ ...state, content }, now, path, sources), left, marks: [], settles };
}

/** A journal without modes does not tell a link from a file. */
const fits = (version: Version, state: State): boolean =>
  state.mode === SOME_FILE && kindOf(version.mode) !== FOLDER_MODE
    ? version.hash === state.hash
    : holds(version, state);

async function withMode(
  version: Version,
  now: Version,
  path: string,
  { committedMode }: Sources,
): Promise<Version> {
  if (version.mode !== SOME_FILE) return version;
  if (now.hash !== null) return { ...version, mode: now.mode };
  const mode = parseInt((await committedMode(path)) ?? '', 8);
  return { ...version, mode: isFileMode(mode) || mode === LINK_MODE ? mode : SOME_FILE | 0o644 };
}
