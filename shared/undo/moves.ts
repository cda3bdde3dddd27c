// Takes back the steps of paths that moves tie together. A file goes back with the edits that the user has made to it.
import { holds, NOTHING, type Version } from './disk';
import { undecided } from './ledger';
import { NOT_KEPT } from './pending';
import { reverse, type Reversal, type Sources } from './reversal';
import { isMove, stateAfter, stateBefore, type Step, type Steps } from './steps';

export interface Unmoved extends Reversal {
  /** The path whose file comes here. */
  from?: string;
}

/** A version on its way back, and the path at which the file is now. */
type Carried = Version & { from?: string };

/** The paths that moves tie to this one, itself first. */
export function tiedTo(path: string, steps: Steps): string[] {
  const paths = new Set([path]);
  for (const member of paths)
    for (const { source, destination } of steps.get(member) ?? [])
      for (const end of [source, destination]) if (end) paths.add(end.path);
  return [...paths];
}

/** Throws the reason why a move cannot be undone whole. */
export async function unmove(
  steps: Steps,
  now: Map<string, Version>,
  sources: Sources,
): Promise<Map<string, Unmoved>> {
  const held = new Map<string, Carried>(
    [...now].map(([path, version]) => [path, { ...version, from: version.at }]),
  );
  const rest = new Map(steps);
  const moves = [...steps.values()].flat().filter(isMove);
  const at = (path: string): Carried => held.get(path) ?? NOTHING;
  const back = async (later: Step[], version: Carried, using = sources): Promise<Carried> => {
    const { target, left } = await reverse(later, version, using);
    if (left) throw new Error(`${later[0]?.path ?? ''}: ${left}`);
    return { ...target, from: target.hash === null ? undefined : version.from };
  };

  for (const entry of [...new Set(moves.map((step) => step.entry))].sort((a, b) => b - a)) {
    const batch = moves.filter((step) => step.entry === entry);
    for (const step of batch) {
      const ofPath = rest.get(step.path) ?? [];
      const index = ofPath.indexOf(step);
      held.set(step.path, await back(ofPath.slice(index + 1), at(step.path)));
      rest.set(step.path, ofPath.slice(0, index));
    }
    const isBack = (step: Step): boolean =>
      holds(at(step.path), stateBefore(step)) && !holds(at(step.path), stateAfter(step));
    const hasFile = (step?: Step): step is Step =>
      step?.source !== undefined && at(step.path).hash !== null && !isBack(step);
    const next = new Map<string, Carried>();
    for (const step of batch) {
      const { path, source, destination } = step;
      const here = at(path);
      const isAsLeft = holds(here, stateAfter(step));
      if ([source, destination].some((end) => end && !batch.includes(end)))
        throw new Error('a part of the move was kept');
      if (isBack(step)) {
        if (hasFile(destination) && !holds(at(destination.path), stateAfter(destination)))
          throw new Error(`${path}: another file is there now`);
        continue;
      }
      if (!hasFile(step) && here.mode !== 0 && !isAsLeft)
        throw new Error(`${path}: another file is there now`);
      if (hasFile(destination)) {
        // The same command may have edited the file too.
        const edit = {
          path,
          entry,
          before: step.before,
          before_mode: step.before_mode,
          after: destination.after,
          after_mode: destination.after_mode,
        };
        next.set(path, await back([edit], at(destination.path), { ...sources, decisionsOf: undecided }));
      } else {
        const state = stateBefore(step);
        const content = state.hash === null ? undefined : await sources.contentOf(path)(state.hash);
        if (state.hash !== null && !content) throw new Error(`${path}: ${NOT_KEPT}`);
        next.set(path, { ...state, content });
      }
    }
    for (const [path, version] of next) held.set(path, version);
  }

  const result = new Map<string, Unmoved>();
  for (const [path, earlier] of rest) {
    const reversal = await reverse(earlier, at(path), sources);
    const moved = (steps.get(path) ?? []).slice(earlier.length).map(({ entry }) => entry);
    const from = reversal.target.hash === null || at(path).from === path ? undefined : at(path).from;
    result.set(path, { ...reversal, pending: undefined, settles: [...reversal.settles, ...moved], from });
  }
  return result;
}
