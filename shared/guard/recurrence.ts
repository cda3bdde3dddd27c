// New attempts are progress, until so many have met errors which the run already knew that they plainly lead nowhere.
import { lastCommand, writtenPath } from './commands';
import { hash, type Key } from './keys';
import { emptyMemory, type Memory, NONE, recall, remember, type Tally, tally } from './memory';
import type { Step } from './steps';

/** Turns after which an error that has not come again is forgiven. */
const SPAN = 25;
const FAILURE_SPAN = 20;
const MAX_ERRORS = 48;
const MAX_FILES = 250;
/** A result this new is another page of something that reports errors, not the error once more. */
const MOSTLY_NEW = 0.5;
const MIN_PAGE_LINES = 10;

/** How much the run has edited so far. */
interface Edits {
  count: number;
  files: number;
  /** Lines added or removed, as far as the calls tell. */
  shift: number;
}

interface KnownError {
  gist: Key;
  /** The call, or for a file tool the tool, whose success ends it. */
  source: Key;
  /** The last part of that command. */
  check: Key;
  /** It was there before the work began. */
  isOld: boolean;
  /** The lowest, the highest and the latest of its positions. */
  positions: [number, number, number];
  /** When it was last met. */
  turn: number;
  edits: Edits;
  repeats: Tally;
}

export interface Errors {
  known: KnownError[];
  /** Turns that met any known error again. */
  repeats: Tally;
  /** Turns in which every call met an error, known or not. */
  failures: Tally;
  edits: Edits;
  /** The length in lines of each edited file, where it was written whole. */
  files: Memory<number>;
  /** In the latest test run. */
  failingTests: number | null;
  fewestFailing: number | null;
}

export const noErrors = (): Errors => ({
  known: [],
  repeats: NONE,
  failures: NONE,
  edits: { count: 0, files: 0, shift: 0 },
  files: emptyMemory(),
  failingTests: null,
  fewestFailing: null,
});

/** The part of a tally that lies in the last `span` turns. */
function recent({ turns }: Tally, turn: number, span = SPAN): Tally {
  const kept = turns.filter((earlier) => earlier > turn - span);
  return { count: kept.length, turns: kept };
}

export const failuresOf = ({ failures }: Errors, turn: number): Tally => recent(failures, turn, FAILURE_SPAN);

/** How often known errors have come again: any of them lately, or one of them lap after lap, however long the laps. */
export function repeatsOf({ known, repeats }: Errors, turn: number): Tally {
  const latest = known.filter((error) => error.turn === repeats.turns.at(-1) && error.turn > turn - SPAN);
  return latest.reduce(
    (most, error) => (error.repeats.count > most.count ? error.repeats : most),
    recent(repeats, turn),
  );
}

/** Also sets `recurs` on each step whose error is known. */
export function trackErrors(errors: Errors, steps: Step[], turn: number): void {
  for (const step of steps) {
    if (step.after !== step.before) trackEdit(errors, step);
    if (step.failingTests !== undefined) trackTests(errors, step.failingTests);
    if (step.status === 'success' || step.status === 'failure') trackResult(errors, step, turn);
  }
  if (steps.some(({ recurs }) => recurs === 'stuck')) errors.repeats = tally(errors.repeats, turn);
  if (steps.length > 0 && steps.every(({ error, status }) => error && status !== 'denied'))
    errors.failures = tally(errors.failures, turn);
}

const linesIn = (text: unknown): number => (typeof text === 'string' ? text.split('\n').length : 0);

function trackEdit(errors: Errors, { args, path, command, result }: Step): void {
  const given = Object(args) as Record<string, unknown>;
  const changed = result.changes.map((change) => change.path);
  let { files, shift } = errors.edits;
  shift += Math.abs(linesIn(given.new_string) - linesIn(given.old_string));
  for (const file of changed.length > 0 ? changed : [path ?? writtenPath(command ?? '')]) {
    const before = recall(errors.files, hash(file));
    const length = linesIn(given.content);
    if (before === undefined) files++;
    else if (before > 0 && length > 0) shift += Math.abs(length - before);
    remember(errors.files, hash(file), length, MAX_FILES);
  }
  errors.edits = { count: errors.edits.count + 1, files, shift };
}

function trackTests(errors: Errors, failing: number): void {
  if (failing === 0 || failing < (errors.fewestFailing ?? 0)) forgive(errors);
  errors.failingTests = failing;
  errors.fewestFailing = failing === 0 ? null : Math.min(failing, errors.fewestFailing ?? failing);
}

export function forgive(errors: Errors): void {
  errors.repeats = errors.failures = NONE;
  for (const error of errors.known) error.repeats = NONE;
}

function trackResult(errors: Errors, step: Step, turn: number): void {
  const source = step.role === 'write' ? hash(step.tool) : step.intent;
  const previous = errors.known.findLast((error) => error.source === source);
  if (!step.error) {
    // A command that fails no more, or a count that moves on, shows that the attempts are getting somewhere.
    if (step.advances || (previous && step.role !== 'write')) forgive(errors);
    for (const error of errors.known)
      if (error.source === source) Object.assign(error, { source: 0, repeats: NONE });
    return;
  }
  const { gist, position } = step.error;
  const { edits } = errors;
  const last = errors.known.find((error) => error.gist === gist);
  if (last?.turn === turn) return;
  if (last) step.recurs = hasGotOn(last, edits, step) ? 'working' : 'stuck';
  if (step.recurs === 'working') errors.repeats = NONE;
  if (!last && previous && step.role === 'command' && edits.count > previous.edits.count)
    step.recurs = 'working';
  const earlier = last && last.turn > turn - SPAN ? last.repeats : NONE;
  const [lowest, highest] = last?.positions ?? [position, position];
  const error: KnownError = {
    gist,
    source,
    check: checkOf(step),
    // Many make a first edit before they first run the tests.
    isOld: step.isOld || (last?.isOld ?? edits.files <= 1),
    positions: [Math.min(lowest, position), Math.max(highest, position), position],
    turn,
    edits,
    repeats: step.recurs === 'stuck' ? tally(earlier, turn) : NONE,
  };
  errors.known = [...errors.known.filter((other) => other !== last).slice(1 - MAX_ERRORS), error];
}

const checkOf = ({ command, intent }: Step): Key => (command ? hash(lastCommand(command)) : intent);

function hasGotOn(last: KnownError, edits: Edits, step: Step): boolean {
  const { error, newResult, newLines, advances, result } = step;
  if (edits.count === last.edits.count)
    return advances || (newResult && newLines > MOSTLY_NEW && linesIn(result.text) >= MIN_PAGE_LINES);
  const isSameCheck = last.check === checkOf(step) || step.failingTests !== undefined;
  if (last.isOld && isSameCheck && edits.files > last.edits.files) return true;
  // The error has moved on, to a place where it has not been, and further than added lines would push it.
  const [lowest, highest, latest] = last.positions;
  const position = error?.position ?? latest;
  return (
    (position < lowest || position > highest) && Math.abs(position - latest) > edits.shift - last.edits.shift
  );
}
