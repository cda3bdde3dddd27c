// From one turn's steps to its verdict: was it progress, what do the rules say, and what does the ladder do about it?
import type { EventOf } from '../protocol/events';
import { isExcused } from './excuses';
import { failure } from './failure';
import { climb } from './ladder';
import { withTurn } from './memory';
import { WARNING_TURNS } from './presets';
import { failuresOf, repeatsOf, trackErrors } from './recurrence';
import { repeatWrite, RULES, type RuleSettings } from './rules';
import type { GuardState } from './state';
import { refusedBy, type Step, type Turn, workOf } from './steps';
import type { Action, Alert, Finding, Halt, Spend, Verdict } from './types';
import { GUARD_TAG, spendWords, turnList } from './words';

export interface Agent {
  state: GuardState;
  /** Advice names no other tool. */
  tools: readonly string[];
  canRescue: boolean;
  /** A person can be asked, so the run pauses where it would end. */
  isWatched: boolean;
}

const sum = (a: number | undefined, b: number | undefined): number | undefined => (b ? (a ?? 0) + b : a);
const sentence = ({ what, turns }: Alert): string => `${what} (${turnList(turns)}).`;

export function judge(
  agent: Agent,
  { usage, cost_usd }: EventOf<'reply'>,
  given: Omit<Turn, 'progress'>,
  settings: RuleSettings,
): Verdict {
  const { state } = agent;
  const { steps, flaw, number } = given;
  state.turn = number;
  const excused = isExcused(state.excuses, steps, settings.maxWait);
  const confirms = steps.some(({ confirmsBaseline }) => confirmsBaseline);
  if (!excused || confirms) trackErrors(state.errors, steps, number);
  const turn = { number, steps, flaw, progress: isProgress(state, steps, settings) };
  const { turns, tokens, cost } = state.spent;
  state.spent = turn.progress
    ? { turns: 0 }
    : {
        turns: turns + 1,
        tokens: sum(tokens, usage.input_tokens + usage.output_tokens),
        cost: sum(cost, cost_usd ?? undefined),
      };
  const verdict: Verdict = {
    progress: turn.progress,
    flaw,
    onlyBookkeeping: steps.length > 0 && steps.every(({ role }) => role === 'bookkeeping'),
    succeeded: successOf(steps),
    findings: [],
    failingTests: state.errors.failingTests ?? undefined,
  };
  const isUnjudged = settings.mode === 'off' || excused || (confirms && !turn.progress);
  return isUnjudged ? verdict : Object.assign(verdict, act(agent, turn, settings));
}

/** Once errors keep coming, another edit or command is one more guess, and only a new result is progress. */
function isProgress({ errors, turn }: GuardState, steps: Step[], { limits }: RuleSettings): boolean {
  const keepsFailing = limits.failures - failuresOf(errors, turn).count <= WARNING_TURNS;
  const isGuessing = keepsFailing || limits.repeats - repeatsOf(errors, turn).count <= WARNING_TURNS;
  return steps.some((step) => {
    if (!isGuessing) return step.newResult || step.newWorkspace || step.newAction;
    return step.newResult && !step.newWorkspace && !(keepsFailing ? step.error : step.recurs === 'stuck');
  });
}

function successOf(steps: Step[]): Verdict['succeeded'] {
  const successes = steps.filter(({ status, role }) => status === 'success' && role !== 'bookkeeping');
  const isWork = ({ result, role, before, after }: Step): boolean =>
    (result.kind === 'ok' && (role === 'write' || role === 'command')) || after !== before;
  return successes.some(isWork) ? 'work' : successes.length > 0 ? 'look' : undefined;
}

function alertsOf(state: GuardState, turn: Turn, settings: RuleSettings): Alert[] {
  const alerts: Alert[] = [];
  for (const rule of RULES) {
    const alert = rule.observe(state, turn, settings);
    if (alert) alerts.push({ ...alert, rule: rule.name });
  }
  // A refused call counts against the rule that had it refused, although it never ran.
  const { refusing } = state.ladder;
  const refused = refusing && turn.steps.some((step) => refusedBy(step) === refusing.rule);
  if (!refused || alerts.some(({ rule, left }) => rule === refusing.rule && left !== undefined))
    return alerts;
  return [
    { ...refusing, left: (refusing.left ?? 0) - 1, turns: withTurn(refusing.turns, turn.number) },
    ...alerts,
  ];
}

function act(agent: Agent, turn: Turn, settings: RuleSettings): Partial<Verdict> {
  const { state } = agent;
  const alerts = alertsOf(state, turn, settings);
  const [worst] = alerts
    .filter(({ left }) => left !== undefined)
    .sort((a, b) => Math.max(a.left ?? 0, 0) - Math.max(b.left ?? 0, 0));
  const atTop = climb(state.ladder, turn, worst);
  const refusals = turn.steps.flatMap((step) => refusedBy(step) ?? []);
  const isRefused = refusals.length > 0 || alerts.some(({ rule }) => rule === repeatWrite.name);
  const obstacle = alerts.some(({ blocker }) => blocker) ? 'errors' : isRefused ? 'guard' : undefined;
  if (alerts.length === 0) return { obstacle };

  const enforces = settings.mode === 'enforce';
  const strict = alerts.find(
    ({ rule, blocker }) => settings.preset === 'strict' && rule === failure.name && blocker,
  );
  const cause = enforces ? (strict ?? (atTop ? worst : undefined)) : undefined;
  const findings = alerts
    .filter((alert) => alert !== cause)
    .map((alert) => findingOf(alert, refusals.includes(alert.rule) ? 'refuse' : 'remind', state.spent));
  if (!cause) {
    const note = reminder(alerts, worst, agent.tools, enforces && state.ladder.refusing !== null);
    return { obstacle, findings, note };
  }

  const work = workOf(turn);
  const isBlocked =
    work.some(({ status }) => status === 'denied') && work.every(({ result }) => result.kind === 'blocked');
  // A fresh start lifts no denial.
  const rescues = agent.canRescue && !isBlocked;
  const action = agent.isWatched ? 'pause' : rescues ? 'rescue' : cause === strict ? 'stop' : 'wrap_up';
  const last = findingOf(cause, action, state.spent);
  const ending = isBlocked ? 'error_blocked' : 'error_stuck';
  const halt: Halt = { action, ending, rule: cause.rule, reason: last.message, turns: cause.turns };
  const ask =
    'Tools are now off. Say briefly what you did, what blocks you, and what a person should do next.';
  const note =
    action === 'wrap_up' ? `${GUARD_TAG} This run is ending. ${sentence(cause)} ${ask}` : undefined;
  return { obstacle, findings: [...findings, last], halt, note };
}

function findingOf(alert: Alert, action: Action, spent: Spend): Finding {
  const { rule, turns } = alert;
  return { rule, action, message: `${sentence(alert)}${spendWords(spent)}`, turns, spent };
}

/** Rules overlap, so the model hears of the worst alert and of plain advice only. */
function reminder(alerts: Alert[], worst: Alert | undefined, tools: Agent['tools'], warns: boolean): string {
  const told = [...(worst ? [worst] : []), ...alerts.filter(({ left }) => left === undefined)];
  const lines = told.map((alert) => `${sentence(alert)} ${alert.advice}`);
  if (alerts.some(({ blocker }) => blocker)) {
    const way = tools.includes('ask_user') ? 'use ask_user, or' : 'stop and';
    lines.push(`If you cannot get past this, ${way} say in your answer what blocks you.`);
  }
  if (warns) lines.push('If this goes on, the run will be stopped.');
  return `${GUARD_TAG} ${lines.join(' ')}`;
}
