// The rules. Each counts turns of one kind and reports as the count nears its limit.
import { failure } from './failure';
import { callKey, hash, type Key, mix } from './keys';
import { NONE, recall, remember, type Tally, tally } from './memory';
import { type Limits, WARNING_TURNS } from './presets';
import { failuresOf, repeatsOf } from './recurrence';
import { repeat } from './repeat';
import type { GuardSettings } from './settings';
import type { GuardState } from './state';
import { onlyLogs, refusedBy, type Step, type Turn, workOf } from './steps';
import type { Alert, Call, Counter, Flaw } from './types';
import { preview, toolList } from './words';

export type RuleSettings = GuardSettings & { limits: Limits };

export interface Rule {
  name: string;
  /** Sees each turn once, whole, and updates its count in `state`. */
  observe(state: GuardState, turn: Turn, settings: RuleSettings): Omit<Alert, 'rule'> | undefined;
  counter(state: GuardState, settings: RuleSettings): Omit<Counter, 'rule'>;
}

/** A rule that counts turns in a row. */
interface Streak {
  name: string;
  /** Whether the turn adds to the streak or ends it; undefined if neither. A key starts a new one when it changes. */
  continues(turn: Turn): boolean | Key | undefined;
  /** The count from which it reports, and the one at which the run ends. */
  range(limits: Limits): [from: number, limit: number];
  report(streak: Tally, turn: Turn): Pick<Alert, 'what' | 'advice'> & Partial<Alert>;
  blocker?: boolean;
}

const streak = (rule: Streak): Rule => ({
  name: rule.name,
  observe({ streaks }, turn, { limits }) {
    const key = rule.continues(turn);
    if (key === undefined) return undefined;
    const last = streaks[rule.name];
    const counted =
      key === false ? NONE : tally(last && (last.key ?? true) === key ? last : NONE, turn.number);
    streaks[rule.name] = { ...counted, key: typeof key === 'number' ? key : undefined };
    const [from, limit] = rule.range(limits);
    if (counted.count < from) return undefined;
    const { turns, count } = counted;
    return { turns, left: limit - count, blocker: rule.blocker, ...rule.report(counted, turn) };
  },
  counter: ({ streaks }, { limits }) => ({
    count: streaks[rule.name]?.count ?? 0,
    threshold: rule.range(limits)[rule.blocker ? 0 : 1],
  }),
});

/** The steps that tell how the model is doing. */
const attemptsOf = ({ steps }: Turn): Step[] =>
  steps.filter(({ status }) => status !== 'cancelled' && status !== 'refused');

/** Another host's `text` without calls is often a call that it could not parse, and models recover from many. */
const FLAWS: Record<Flaw, { what: string; from: number; limit: number }> = {
  chant: { what: 'repeated itself until it was cut off', from: 1, limit: 3 },
  cut: { what: 'was cut off by the token limit', from: 1, limit: 4 },
  empty: { what: 'was empty', from: 2, limit: 5 },
  announcement: { what: 'announced an action and took none', from: 1, limit: 4 },
  text: { what: 'made no call', from: 5, limit: 10 },
};

/** Replies that neither act nor answer. */
const chant: Rule = {
  name: 'chant',
  observe({ streaks }, { number, flaw }) {
    const { count, turns } = flaw ? tally(streaks.chant ?? NONE, number) : NONE;
    const { what, from, limit } = FLAWS[flaw ?? 'chant'];
    streaks.chant = { count, turns, key: limit };
    if (count < from) return undefined;
    return {
      what: `The reply ${what}${count > 1 ? `; ${count} in a row have done nothing` : ''}`,
      advice: 'Make a tool call, or give a short final answer.',
      turns,
      left: limit - count,
    };
  },
  counter: ({ streaks }) => ({
    count: streaks.chant?.count ?? 0,
    threshold: streaks.chant?.key ?? FLAWS.chant.limit,
  }),
};

const SAME_WRITES = { from: 3, limit: 8, remembered: 100 };

/** Whether this very write has already succeeded so often that another is one too many. */
export const isOverwritten = ({ writes }: GuardState, { role, tool, args }: Call): boolean =>
  role === 'write' && (recall(writes, callKey(tool, args))?.count ?? 0) >= SAME_WRITES.from - 1;

/** The same content written to a file that already holds it. */
export const repeatWrite: Rule = {
  name: 'repeat_write',
  observe({ writes, streaks }, { number, steps }) {
    let alert: Omit<Alert, 'rule'> | undefined;
    for (const step of steps) {
      if (step.role !== 'write' || (step.status !== 'success' && refusedBy(step) !== this.name)) continue;
      const made = (streaks[this.name] = tally(recall(writes, step.key) ?? NONE, number));
      remember(writes, step.key, made, SAME_WRITES.remembered);
      if (made.count < SAME_WRITES.from || step.after !== step.before) continue;
      alert = {
        what: `The same content was written to ${preview(step.path ?? 'a file')} ${made.count} times`,
        advice: 'The file already holds it. Go on to the next step.',
        turns: made.turns,
        left: SAME_WRITES.limit - made.count,
      };
    }
    return alert;
  },
  counter: ({ streaks }) => ({ count: streaks.repeat_write?.count ?? 0, threshold: SAME_WRITES.from }),
};

/** The host denies every call, whatever the tools, order or wording. */
const blockedStreak = streak({
  name: 'blocked_streak',
  continues(turn) {
    const steps = attemptsOf(turn);
    return steps.length === 0 ? undefined : steps.every(({ status }) => status === 'denied');
  },
  range: () => [3, 8],
  report: ({ count }) => ({
    what: `Every call has been refused for ${count} turns`,
    advice: 'A refusal is not lifted by other wording or another tool. Do what is allowed.',
  }),
  blocker: true,
});

/** Only a host that sees the files can tell a return to an earlier state from a repeated write. */
const goesBack = (step: Step): boolean =>
  step.result.workspace !== undefined && step.after !== step.before && !step.newWorkspace && !onlyLogs(step);

/** The workspace goes back to states that it has had, and nothing says anything new about them. */
const oscillation = streak({
  name: 'oscillation',
  continues: ({ progress, steps }) => (progress ? false : steps.some(goesBack) || undefined),
  range: () => [2, 5],
  report: ({ count }) => ({
    what: `The files have gone back to an earlier state ${count} times, and the results have not changed`,
    advice: 'Neither version works, so the cause lies elsewhere. Find it before you edit again.',
  }),
});

/** Every call meets the same error or refusal, whatever its arguments. */
const storm = streak({
  name: 'storm',
  continues(turn) {
    const steps = attemptsOf(turn);
    if (steps.length === 0) return undefined;
    if (steps.some(({ status, recurs }) => status === 'success' || recurs === 'working')) return false;
    return [...new Set(steps.map(({ tool, response }) => hash(tool, response)))].sort().reduce(mix);
  },
  range: () => [3, 8],
  report: ({ count }, turn) => ({
    what: `Every call of ${toolList(attemptsOf(turn))} has met the same response for ${count} turns`,
    advice: 'Other arguments are not changing it, so take another route.',
  }),
  blocker: true,
});

const laps = streak({
  name: 'cycle',
  continues(turn) {
    const steps = workOf(turn);
    // One retry straight away counts for nothing, so a call that fails three times may still work the fourth.
    if (steps.every(({ met }) => met.count === 2 && met.turns[0] === turn.number - 1)) return undefined;
    return steps.every(({ status, isRepeat }) => status === 'refused' || isRepeat);
  },
  range: ({ laps: limit }) => [limit - WARNING_TURNS, limit],
  report({ turns }, turn) {
    const steps = workOf(turn);
    const first = steps.find(({ status }) => status !== 'refused')?.met.turns ?? [];
    const loop = steps.some(({ role }) => role === 'command')
      ? ' If the task asks for repeated runs, make them all in one call, with a shell loop.'
      : '';
    return {
      what: `The same calls of ${toolList(steps)} keep giving the same results`,
      advice: `Making them again will show nothing new. Change something first, or conclude from what you have.${loop}`,
      turns: [...new Set([...first, ...turns])].sort((a, b) => a - b),
    };
  },
});

/** The same steps with the same results, in any order. Checking a thing twice is care; a loop begins with the third time. */
const cycle: Rule = {
  ...laps,
  observe(state, turn, settings) {
    const alert = laps.observe(state, turn, settings);
    return workOf(turn).every(({ status, met }) => status === 'refused' || met.count > 2) ? alert : undefined;
  },
};

/** A stall that looks busy: ever new edits or commands that end in errors. */
const errors: Rule = {
  name: 'stall',
  observe(state, { number, progress }, { limits }) {
    const repeats = repeatsOf(state.errors, number);
    const isKnown = repeats.turns.at(-1) === number && limits.repeats - repeats.count <= WARNING_TURNS;
    const { count, turns } = isKnown ? repeats : failuresOf(state.errors, number);
    const left = (isKnown ? limits.repeats : limits.failures) - count;
    if (progress || turns.at(-1) !== number || left > WARNING_TURNS) return undefined;
    return {
      what: `One attempt after another has ${isKnown ? 'met errors that the run had already met' : 'ended in an error'}`,
      advice:
        'Stop guessing: find out why it fails, with a smaller experiment or by reading the code that complains.',
      turns,
      left,
      blocker: true,
    };
  },
  counter: (state, { limits }) => ({
    count: repeatsOf(state.errors, state.turn).count,
    threshold: limits.repeats,
  }),
};

/** Nothing new, whatever the calls look like. Eight fruitless searches are still healthy. */
const stall = streak({
  name: 'stall',
  continues: ({ steps, progress }) =>
    steps.every(({ status }) => status === 'cancelled') ? undefined : !progress,
  range: (limits) => [10, limits.stall],
  report: ({ count }) => ({
    what: `${count} turns in a row have brought no new result and no new state of the files`,
    advice: 'Variations will not help. Say what you know and what you need, then take a different approach.',
  }),
});

/** The most specific first: of two that are as near their limits, it is heard. */
export const RULES = [
  chant,
  repeatWrite,
  blockedStreak,
  oscillation,
  storm,
  cycle,
  errors,
  failure,
  stall,
  repeat,
];
