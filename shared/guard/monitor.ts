// The guard's one way in: events go in, and each finished turn gives a verdict. It does no I/O and reads no clock.
import type { AgentEvent, EventOf } from '../protocol/events';
import { announcesAction } from './chanting';
import { DETECTORS } from './detectors';
import type { RuleSighting } from './detectors/detector';
import { failure } from './detectors/failure';
import { repeat } from './detectors/repeat';
import { isOverwritten, repeatWrite, type RepeatWriteState } from './detectors/repeat-write';
import { afterCompaction, isExcused } from './excuses';
import { climb, refusal } from './ladder';
import { withTurn } from './memory';
import { type Limits, LIMITS } from './presets';
import { intentKey, type ReadBatch, readStep, withheldBy } from './reading';
import { callOf } from './roles';
import { deepen, isProgress } from './rut';
import { type GuardSettings, thresholdsProblem } from './settings';
import { freshCounts, type GuardState, initialState } from './state';
import type { Batch, Call, Counter, Halt, Step, Verdict } from './types';
import { endingOf, findingOf, noteOf, weightiest, wrapUpNote } from './verdict';
import { GUARD_TAG } from './words';

export const MAIN = 'main';

interface MonitorOptions {
  /** The events are a recording, so calls that the guard would have refused count as refused. */
  replays?: boolean;
  /** The main agent's state, from `stateOf`. */
  saved?: GuardState;
  /** In place of the preset's, for measuring. */
  limits?: Limits;
}

/** What a host that sees the files knows just before a call runs. */
interface Circumstances {
  workspace: string;
  /** For a write: whether the file already holds what would be written. */
  changesNothing: () => boolean;
}

/** One agent, as far as its events have shown it. */
interface Watched {
  state: GuardState;
  /** Advice names no other tool. */
  tools: readonly string[];
  canRescue: boolean;
  /** Its latest reply, and the results that have come for it. */
  open?: { reply: EventOf<'reply'>; results: Map<string, EventOf<'tool_result'>> };
  verdict?: Verdict;
}

const LISTED = Object.entries(DETECTORS);
const sum = (a: number | undefined, b: number | undefined): number | undefined =>
  b === undefined ? a : (a ?? 0) + b;

export class Monitor {
  private readonly agents = new Map<string, Watched>();
  private run: EventOf<'run_start'> | undefined;
  private isPlanning = false;
  /** As the latest result of any agent left it. */
  private workspace = '';

  constructor(
    private readonly settings: GuardSettings,
    private readonly options: MonitorOptions = {},
  ) {
    const problem = thresholdsProblem(settings.repeat.thresholds);
    if (problem) throw new RangeError(`guard.repeat.thresholds ${problem}`);
    if (options.saved) this.watched(MAIN, options.saved);
  }

  /** Gives a verdict for the event that ends a turn: its last result, or a reply that neither calls nor answers. */
  observe(event: AgentEvent): Verdict | undefined {
    if (event.type === 'run_start') [this.run, this.workspace] = [event, ''];
    if (event.type === 'run_start') this.isPlanning = event.permission_mode === 'plan';
    if (event.type === 'mode') this.isPlanning = event.mode === 'plan';
    // So that new edits which keep meeting one failing check stop counting as progress.
    if (event.type === 'check' && !event.passed) this.takeFailedCheck(event);
    if (!('agent' in event)) return undefined;
    const agent = this.watched(event.agent);
    switch (event.type) {
      case 'agent_start':
        Object.assign(agent, { tools: event.tools, canRescue: event.can_rescue ?? false });
        return undefined;
      case 'user':
        agent.state = initialState(this.workspace);
        return undefined;
      case 'feedback':
        // Revising a plan after a person's comments is no loop. Going on after a pause keeps what the run has seen.
        agent.state =
          event.on === 'plan' ? initialState(this.workspace) : { ...agent.state, ...freshCounts() };
        return undefined;
      case 'note':
        if (event.source === 'host') agent.state.detectors.repeat = repeat.initial();
        return undefined;
      case 'compaction':
        if (event.rescue === undefined) afterCompaction(agent.state.excuses);
        else Object.assign(agent, { state: initialState(this.workspace), canRescue: false });
        return undefined;
      case 'reply':
        if (event.purpose !== 'turn') return undefined;
        agent.open = { reply: event, results: new Map() };
        return (agent.verdict = this.close(agent));
      case 'tool_result':
        this.workspace = event.workspace ?? this.workspace;
        agent.open?.results.set(event.call_id, event);
        return (agent.verdict = this.close(agent));
      default:
        return undefined;
    }
  }

  /** That of the agent's latest turn. None for a final answer. */
  verdictOf(agent: string): Verdict | undefined {
    return this.watched(agent).verdict;
  }

  stateOf(agent: string): GuardState {
    return this.watched(agent).state;
  }

  /** Asked before each call. The result of one that it refuses is `blocked`, by the guard under `rule`. */
  screen(
    agent: string,
    tool: string,
    args: unknown,
    now?: Circumstances,
  ): { rule: string; text: string } | undefined {
    return this.refusalOf(this.watched(agent).state, callOf(tool, args), now);
  }

  /** How near each rule is to its next step. */
  counters(agent: string): Counter[] {
    const { detectors } = this.watched(agent).state;
    const nearest = new Map<string, Counter>();
    for (const [name, detector] of this.settings.mode === 'off' ? [] : LISTED) {
      const counter = { rule: detector.rule, ...detector.counter(detectors[name], this.settings) };
      const other = nearest.get(counter.rule);
      if (!other || counter.count / counter.threshold >= other.count / other.threshold)
        nearest.set(counter.rule, counter);
    }
    return [...nearest.values()];
  }

  /** Our own loop wrote these events. Another host's do not tell an answer from talk. */
  private get isOwnRun(): boolean {
    return this.run?.surface === 'headless' || this.run?.surface === 'interactive';
  }

  private watched(name: string, saved?: GuardState): Watched {
    const known = this.agents.get(name);
    if (known) return known;
    const agent = { state: saved ?? initialState(this.workspace), tools: [], canRescue: false };
    this.agents.set(name, agent);
    return agent;
  }

  private close(agent: Watched): Verdict | undefined {
    if (!agent.open || agent.open.results.size < agent.open.reply.calls.length) return undefined;
    const { reply, results } = agent.open;
    agent.open = undefined;
    const flaw = reply.calls.length === 0 ? this.flawOf(reply) : undefined;
    if (reply.calls.length === 0 && !flaw) return undefined;
    // Our own enforcing guard has screened its calls already.
    let screens = this.options.replays === true && !(this.isOwnRun && this.run?.guard_mode === 'enforce');
    const steps = reply.calls.flatMap(({ id, arguments: args }) => {
      const result = results.get(id);
      const step = result && stepOf(args, result);
      if (!step || !screens) return step ?? [];
      // Once a call has written, the rest meet a workspace that no earlier call has met.
      screens = step.role !== 'write' && !step.changed?.length;
      return this.screened(agent.state, step);
    });
    const tokens = reply.usage.input_tokens + reply.usage.output_tokens || undefined;
    return this.judge(agent, reply.agent, {
      turn: reply.turn,
      steps,
      reply: flaw,
      tokens,
      cost: reply.cost_usd ?? undefined,
    });
  }

  /** Why a reply without calls is no final answer, if it is none. */
  private flawOf({ text, stop }: EventOf<'reply'>): Batch['reply'] {
    if (stop === 'refusal') return undefined;
    if (stop !== 'end') return stop === 'cut' ? 'chant' : 'cut';
    if (!text.trim()) return 'empty';
    if (!this.isOwnRun) return 'text';
    // A plan is all announcements.
    return this.run?.guard_mode === 'enforce' && !this.isPlanning && announcesAction(text)
      ? 'announcement'
      : undefined;
  }

  private screened(state: GuardState, step: Step): Step {
    const { workspace, changed, outcome } = step;
    const now =
      workspace === undefined
        ? undefined
        : { workspace: state.progress.workspace, changesNothing: () => !changed?.length };
    const refused = outcome === 'blocked' ? undefined : this.refusalOf(state, step, now);
    return refused
      ? {
          ...step,
          outcome: 'blocked',
          output: refused.text,
          refusal: { source: 'guard', rule: refused.rule },
        }
      : step;
  }

  private refusalOf(
    { detectors, ladder, progress }: GuardState,
    call: Call,
    now?: Circumstances,
  ): { rule: string; text: string } | undefined {
    if (this.settings.mode !== 'enforce') return undefined;
    const changesNothing = now?.changesNothing ?? ((): boolean => intentKey(call) === progress.lastWrite);
    if (isOverwritten(detectors.repeatWrite as RepeatWriteState, call) && changesNothing())
      return {
        rule: repeatWrite.rule,
        text: `${GUARD_TAG} Not written: the file already holds exactly this.`,
      };
    const cause = refusal(ladder, () => intentKey(call), now?.workspace ?? progress.workspace);
    return (
      cause && {
        rule: cause.rule,
        text: `${GUARD_TAG} Not run: you have made this call before, and it brought nothing new.`,
      }
    );
  }

  private takeFailedCheck({ command, output }: EventOf<'check'>): void {
    const { progress, rut } = this.watched(MAIN).state;
    const step: Step = {
      tool: 'check',
      args: command,
      role: 'command',
      command,
      outcome: 'error',
      output,
      workspace: progress.workspace,
    };
    deepen(rut, [readStep(progress, step, 0)], 0);
  }

  private judge(agent: Watched, name: string, raw: Batch): Verdict {
    const { settings } = this;
    const { state } = agent;
    const steps = raw.steps.map((step) => readStep(state.progress, step, raw.turn));
    const anyNew = steps.some((step) => step.newResult || step.newWorkspace);
    const excused = isExcused(state.excuses, steps, anyNew, settings.maxWait);
    if (!excused) deepen(state.rut, steps, raw.turn);
    const progress = isProgress(state.rut, steps, this.options.limits ?? LIMITS[settings.preset]);
    const batch: ReadBatch = {
      turn: raw.turn,
      steps,
      reply: raw.reply ?? 'calls',
      rut: state.rut,
      excused,
      progress,
    };
    const { turns, tokens, cost } = state.spent;
    state.spent = progress
      ? { turns: 0 }
      : { turns: turns + 1, tokens: sum(tokens, raw.tokens), cost: sum(cost, raw.cost) };
    const successes = steps.filter(({ status, role }) => status === 'success' && role !== 'bookkeeping');
    const hasWorked = successes.some(
      ({ outcome, role, before, after }) =>
        (outcome === 'ok' && (role === 'write' || role === 'command')) || after !== before,
    );
    const quiet: Verdict = {
      progress,
      flaw: raw.reply,
      onlyBookkeeping: steps.length > 0 && steps.every(({ role }) => role === 'bookkeeping'),
      succeeded: hasWorked ? 'work' : successes.length > 0 ? 'look' : undefined,
      findings: [],
      failingTests: state.rut.failingTests ?? undefined,
    };
    if (settings.mode === 'off' || excused) return quiet;

    const sightings = this.sight(state, batch);
    const withheld = steps.flatMap((step) => withheldBy(step) ?? []);
    const isRefused = withheld.length > 0 || sightings.some(({ rule }) => rule === repeatWrite.rule);
    quiet.obstacle = sightings.some(({ blocker }) => blocker) ? 'errors' : isRefused ? 'guard' : undefined;
    const trip = weightiest(sightings);
    const atTop = climb(state.ladder, batch, trip);
    if (sightings.length === 0) return quiet;
    const strictTrip = sightings.find(
      ({ rule, blocker }) => settings.preset === 'strict' && rule === failure.rule && blocker,
    );
    const cause = settings.mode === 'enforce' ? (strictTrip ?? (atTop ? trip : undefined)) : undefined;
    const findings = sightings.flatMap((sighting) =>
      sighting === cause
        ? []
        : findingOf(sighting, withheld.includes(sighting.rule) ? 'refuse' : 'remind', state.spent),
    );
    if (!cause)
      return {
        ...quiet,
        findings,
        note: noteOf(sightings, agent.tools, settings.mode === 'enforce' && state.ladder.refusing !== null),
      };

    const ending = endingOf(batch);
    const isWatched = name === MAIN && this.run?.surface === 'interactive';
    // A fresh start lifts no refusal.
    const rescues = agent.canRescue && ending === 'error_stuck';
    const action = isWatched ? 'pause' : rescues ? 'rescue' : cause === strictTrip ? 'stop' : 'wrap_up';
    const last = findingOf(cause, action, state.spent);
    const halt: Halt = { action, ending, rule: cause.rule, reason: last.message, turns: cause.turns };
    return {
      ...quiet,
      findings: [...findings, last],
      halt,
      note: action === 'wrap_up' ? wrapUpNote(cause) : undefined,
    };
  }

  private sight(state: GuardState, batch: ReadBatch): RuleSighting[] {
    const sightings: RuleSighting[] = [];
    for (const [name, detector] of LISTED) {
      const sighting = detector.observe(state.detectors[name], batch, this.settings);
      if (sighting) sightings.push({ ...sighting, rule: detector.rule });
    }
    // A call that the ladder refused counts against the rule that had it refused, although it never ran.
    const { refusing } = state.ladder;
    const refused = refusing && batch.steps.some((step) => withheldBy(step) === refusing.rule);
    if (!refused || sightings.some(({ rule, left }) => rule === refusing.rule && left !== undefined))
      return sightings;
    return [
      { ...refusing, left: (refusing.left ?? 0) - 1, turns: withTurn(refusing.turns, batch.turn) },
      ...sightings,
    ];
  }
}

function stepOf(args: string, result: EventOf<'tool_result'>): Step {
  const call = callOf(result.tool, args);
  // Field by field: this runs for every call, and spreading is several times slower.
  return {
    tool: result.tool,
    args: call.args,
    role: result.role ?? call.role,
    path: result.written ?? result.path ?? call.path,
    command: call.command,
    outcome: result.kind,
    output: result.text.slice(0, result.output_length),
    exitCode: result.exit_code,
    refusal: result.refusal,
    changed: result.changes.map(({ path }) => path),
    workspace: result.workspace,
    seconds: result.duration_ms > 0 ? result.duration_ms / 1000 : undefined,
  };
}
