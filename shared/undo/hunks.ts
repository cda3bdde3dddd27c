import { joinLines, withoutEnd } from '../workspace/lines';
import { type Act, advance, distance, type Line, textsOf, undo, type Weave } from './weave';

/** A stretch of the agent's work that is neither kept nor reverted. */
export interface Hunk {
  /** Its lines in the file as it is now, from 0, `end` excluded. */
  start: number;
  end: number;
  /** What stood there before. */
  old: string[];
  marks: string[];
  /** The user has edited it since, so it cannot be reverted. */
  overlaps: boolean;
  /** Those of `marks` that the user's edit rests on. */
  overwritten: string[];
}

export interface TextStep {
  entry: number;
  /** The first entry, if it stands for several steps. */
  since?: number;
  before: string;
  after: string;
}

export interface Revert {
  /** The file's last change at the time. */
  entry: number;
  marks: string[];
}

/** Replays the agent's steps, and takes all that happened between and after them for the user's. */
export function replay(steps: TextStep[], reverts: Revert[], current: string): Weave {
  let weave: Weave = [];
  let time = 0;
  let last = 0;
  const catchUp = (text: string, until: number): void => {
    // A revert may have been taken back with Ctrl+Z, or never saved. The text tells.
    for (const { entry, marks } of reverts.toReversed()) {
      if (entry < last || entry >= until) continue;
      const reverted = undo(weave, marks);
      if (distance(reverted, text) <= distance(weave, text)) weave = reverted;
    }
    // All was put back by other means, such as git. A diff might pair equal lines wrongly.
    const untouched = undo(weave, weave.flatMap(marksOf));
    weave = advance(joinLines(textsOf(untouched)) === text ? untouched : weave, text, time++);
  };
  for (const [index, { entry, since, before, after }] of steps.entries()) {
    catchUp(before, since ?? entry);
    const twins = index - steps.findIndex((step) => step.entry === entry);
    weave = advance(weave, after, time++, `${entry}.${twins}${since === undefined ? '' : `.${since}`}`);
    last = entry;
  }
  catchUp(current, Infinity);
  return weave;
}

export const marksOf = ({ added, removed }: Line): string[] => [added.mark ?? [], removed?.mark ?? []].flat();

export function hunksOf(weave: Weave, kept: ReadonlySet<string>): Hunk[] {
  const pending = (act?: Act): boolean => act?.mark !== undefined && !kept.has(act.mark);
  const hunks: Hunk[] = [];
  let index = 0;
  let position = 0;
  const since = ({ added, removed }: Line): number | undefined => [added, removed].find(pending)?.time;
  let taken = 0;
  while (index < weave.length) {
    const first = weave[index];
    const time = first && since(first);
    if (time === undefined) {
      if (!first?.removed) position++;
      index++;
      continue;
    }
    // Lines that were there before the agent's end the stretch; those that the user typed later do not.
    let earliest = time;
    const typedLater = (line: Line): boolean => !line.added.mark && line.added.time > earliest;
    let [last, edge] = [index, index];
    for (let line = weave[edge]; line; line = weave[++edge]) {
      const acted = since(line);
      if (acted !== undefined) [last, earliest] = [edge, Math.min(earliest, acted)];
      else if (!line.removed && !typedLater(line)) break;
    }
    const core = weave.slice(index, last + 1);
    const after = weave.slice(last + 1, edge);
    const before = weave[index - 1];
    const old = core.filter((line) => pending(line.removed) && !pending(line.added)).map(({ text }) => text);
    const ours = core.filter((line) => pending(line.added) && !line.removed);
    const typedBefore = index > taken && before !== undefined && !before.removed && typedLater(before);
    const overlaps =
      core.some((line) =>
        line.removed ? pending(line.added) && !pending(line.removed) : typedLater(line),
      ) ||
      (ours.length === 0 && (typedBefore || textsOf(after).length > 0));
    // What the user put in place of the agent's last lines belongs to the hunk.
    const replaced = overlaps && core.at(-1)?.removed !== undefined;
    const now = textsOf(replaced ? [...core, ...after] : core);
    const same = overlaps
      ? old.map(withoutEnd).join('\n') === now.map(withoutEnd).join('\n')
      : old.join('') === now.join('');
    if (old.length + ours.length > 0 && !(same && old.length === now.length)) {
      const marks = core.flatMap(marksOf).filter((mark) => !kept.has(mark));
      const overwritten = overlaps ? marksBeforeUser([...core, ...after]) : [];
      hunks.push({ start: position, end: position + now.length, old, marks, overlaps, overwritten });
    }
    position += textsOf(core).length;
    index = taken = last + 1;
  }
  return hunks;
}

/** The chosen hunks; of one that the user has edited, only what the agent did to it afterwards. */
export function revertible(weave: Weave, kept: string[], chosen: Hunk[]): Hunk[] {
  const wanted = new Set(chosen.flatMap(({ marks }) => marks));
  return hunksOf(weave, new Set([...kept, ...chosen.flatMap(({ overwritten }) => overwritten)])).filter(
    ({ marks, overlaps }) => !overlaps && marks.every((mark) => wanted.has(mark)),
  );
}

/** The marks of the agent's acts that came before the user's last. */
function marksBeforeUser(lines: Line[]): string[] {
  const acts = lines.flatMap(({ added, removed }) => (removed ? [added, removed] : [added]));
  const latest = acts.reduce((latest, { time, mark }) => (mark ? latest : Math.max(latest, time)), 0);
  return acts.flatMap(({ time, mark }) => (mark && time < latest ? mark : []));
}

/** The text with each hunk's old lines in its place. */
export function without(lines: string[], hunks: Hunk[]): string {
  const parts = hunks.flatMap(({ start, old }, at) => [lines.slice(hunks[at - 1]?.end ?? 0, start), old]);
  return joinLines([...parts, lines.slice(hunks.at(-1)?.end ?? 0)].flat());
}
