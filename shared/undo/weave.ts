import { differences, sharedEnd, splitLines, withoutEnd } from '../workspace/lines';

/** A line's coming or going. */
export interface Act {
  /** Orders the acts on one file. */
  time: number;
  /** Set for the agent's acts. It is the same at every replay, so a decision can name it. */
  mark?: string;
}

export interface Line {
  text: string;
  added: Act;
  removed?: Act;
}

/** Every line that a file has held, in order, with who added it and who removed it. */
export type Weave = readonly Line[];

export const textsOf = (weave: Weave): string[] =>
  weave.flatMap(({ text, removed }) => (removed ? [] : text));

/** Brings the weave to `text`. With `step` that is the agent's work; without, the user's. */
export function advance(weave: Weave, text: string, time: number, step?: string): Weave {
  const [old, next] = [textsOf(weave), splitLines(text)];
  // An editor changes line ends without being asked, and that does not make the lines the user's.
  const found = step ? differences(old, next) : differences(old.map(withoutEnd), next.map(withoutEnd));
  const newEnd = step || sharedEnd(text) === sharedEnd(old.join('')) ? undefined : sharedEnd(text);
  const act = (place: string): Act => ({ time, mark: step && step + place });
  const alive = weave.filter(({ removed }) => !removed);
  const woven: Line[] = [];
  let [from, start, index] = [0, 0, 0];
  const insert = (): void => {
    const difference = found[index];
    if (difference?.to !== from) return;
    for (; start < difference.end; start++) woven.push({ text: next[start] ?? '', added: act(`+${start}`) });
    index++;
  };
  for (const line of weave) {
    if (line.removed) {
      // A line typed above a replacement goes above what was replaced too, and so not into the change.
      if (!step && found[index]?.from === from && alive[from]?.added.time === line.removed.time) insert();
      woven.push(newEnd ? { ...line, text: line.text.replace(/\r?\n$/, newEnd) } : line);
      continue;
    }
    insert();
    const gone = from >= (found[index]?.from ?? Infinity);
    woven.push(gone ? { ...line, removed: act(`-${from}`) } : { ...line, text: next[start++] ?? '' });
    from++;
  }
  insert();
  return woven;
}

/** The weave as if the marked acts had never happened. */
export function undo(weave: Weave, marks: Iterable<string>): Weave {
  const undone = new Set<string | undefined>(marks);
  return weave
    .filter(({ added }) => !undone.has(added.mark))
    .map((line) => (undone.has(line.removed?.mark) ? { text: line.text, added: line.added } : line));
}

/** How many lines would have to come or go to reach `text`. */
export const distance = (weave: Weave, text: string): number =>
  differences(textsOf(weave).map(withoutEnd), splitLines(text).map(withoutEnd)).reduce(
    (sum, { from, to, start, end }) => sum + to - from + end - start,
    0,
  );
