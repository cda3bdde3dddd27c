// The guard's one way in: events go in, and each finished turn gives a verdict. It does no I/O and reads no clock.
import type { AgentEvent, EventOf } from '../protocol/events';
import { Baseline } from './baseline';
import { announcesAction } from './chanting';
import { afterCompaction } from './excuses';
import { type Agent, judge } from './judge';
import { refusal } from './ladder';
import { type Limits, LIMITS } from './presets';
import { forgive, trackErrors } from './recurrence';
import { callOf } from './roles';
import { isOverwritten, repeatWrite, RULES, type RuleSettings } from './rules';
import { type GuardSettings, thresholdsProblem } from './settings';
import { type GuardState, initialState, noCounts, restoredState } from './state';
import { callIn, intentKey, stepOf } from './steps';
import type { Call, Counter, Flaw, Verdict } from './types';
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
interface Watched extends Agent {
  /** Its latest reply, and the results that have come for it. */
  open?: { reply: EventOf<'reply'>; results: Map<string, EventOf<'tool_result'>> };
  verdict?: Verdict;
}

export class Monitor {
  private readonly agents = new Map<string, Watched>();
  private run: EventOf<'run_start'> | undefined;
  private isPlanning = false;
  /** As the latest result of any agent left it. */
  private workspace = '';
  private baseline = new Baseline();
  /** Baseline checks count from the main agent's next reply, which is where a recording has them. */
  private failedAtStart: EventOf<'check'>[] = [];

  private readonly settings: RuleSettings;

  constructor(
    settings: GuardSettings,
    private readonly options: MonitorOptions = {},
  ) {
    const problem = thresholdsProblem(settings.repeat.thresholds);
    if (problem) throw new RangeError(`guard.repeat.thresholds ${problem}`);
    this.settings = { ...settings, limits: options.limits ?? LIMITS[settings.preset] };
    if (options.saved) this.watched(MAIN, restoredState(options.saved));
  }

  /** Gives a verdict for the event that ends a turn: its last result, or a reply that neither calls nor answers. */
  observe(event: AgentEvent): Verdict | undefined {
    if (event.type === 'run_start') this.startRun(event);
    if (event.type === 'mode') this.isPlanning = event.mode === 'plan';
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
        forgive(agent.state.errors);
        Object.assign(agent.state, event.on === 'plan' ? initialState(this.workspace) : noCounts());
        return undefined;
      case 'note':
        if (event.source === 'host' && !event.instructions) delete agent.state.streaks.repeat;
        return undefined;
      case 'compaction':
        // The files are back as the run found them.
        if (event.attempt) this.workspace = '';
        if (event.rescue === undefined) afterCompaction(agent.state.excuses);
        else Object.assign(agent, { state: initialState(this.workspace), canRescue: false });
        return undefined;
      case 'reply':
        if (event.purpose !== 'turn') return undefined;
        if (event.agent === MAIN)
          for (const { output } of this.failedAtStart.splice(0)) this.baseline.add(output);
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
    const { state } = this.watched(agent);
    const nearest = new Map<string, Counter>();
    for (const rule of this.settings.mode === 'off' ? [] : RULES) {
      const counter = { rule: rule.name, ...rule.counter(state, this.settings) };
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

  private startRun(event: EventOf<'run_start'>): void {
    this.run = event;
    this.workspace = '';
    this.isPlanning = event.permission_mode === 'plan';
    this.baseline = new Baseline();
    this.failedAtStart = [];
  }

  private watched(name: string, saved?: GuardState): Watched {
    const known = this.agents.get(name);
    if (known) return known;
    const state = saved ?? initialState(this.workspace);
    const agent = { state, tools: [], canRescue: false, isWatched: false };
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
    const calls = reply.calls.flatMap(({ id, arguments: args }) => {
      const result = results.get(id);
      if (!result) return [];
      const call = callIn(args, result);
      const screened = screens ? this.screened(agent.state, call, result) : result;
      // Once a call has written, the rest meet a workspace that no earlier call has met.
      screens &&= call.role !== 'write' && result.changes.length === 0;
      return { call, result: screened };
    });
    const steps = calls.map(({ call, result }) =>
      this.baseline.mark(stepOf(agent.state.seen, call, result, reply.turn)),
    );
    agent.isWatched = reply.agent === MAIN && this.run?.surface === 'interactive';
    return judge(agent, reply, { number: reply.turn, steps, flaw }, this.settings);
  }

  /** Why a reply without calls is no final answer, if it is none. */
  private flawOf({ text, stop }: EventOf<'reply'>): Flaw | undefined {
    if (stop === 'refusal') return undefined;
    if (stop !== 'end') return stop === 'cut' ? 'chant' : 'cut';
    if (!text.trim()) return 'empty';
    if (!this.isOwnRun) return 'text';
    // A plan is all announcements.
    return this.run?.guard_mode === 'enforce' && !this.isPlanning && announcesAction(text)
      ? 'announcement'
      : undefined;
  }

  private screened(state: GuardState, call: Call, result: EventOf<'tool_result'>): EventOf<'tool_result'> {
    const now =
      result.workspace === undefined
        ? undefined
        : { workspace: state.seen.workspace, changesNothing: () => result.changes.length === 0 };
    const refused = result.kind === 'blocked' ? undefined : this.refusalOf(state, call, now);
    return refused
      ? { ...result, kind: 'blocked', refusal: { source: 'guard', rule: refused.rule } }
      : result;
  }

  private refusalOf(
    state: GuardState,
    call: Call,
    now?: Circumstances,
  ): { rule: string; text: string } | undefined {
    if (this.settings.mode !== 'enforce') return undefined;
    const { ladder, seen } = state;
    const changesNothing = now?.changesNothing ?? ((): boolean => intentKey(call) === seen.lastWrite);
    if (isOverwritten(state, call) && changesNothing())
      return {
        rule: repeatWrite.name,
        text: `${GUARD_TAG} Not written: the file already holds exactly this.`,
      };
    const cause = refusal(ladder, () => intentKey(call), now?.workspace ?? seen.workspace);
    return (
      cause && {
        rule: cause.rule,
        text: `${GUARD_TAG} Not run: you have made this call before, and it brought nothing new.`,
      }
    );
  }

  /** So that new edits which keep meeting one failing check stop counting as progress. */
  private takeFailedCheck(check: EventOf<'check'>): void {
    if (check.baseline) {
      this.failedAtStart.push(check);
      return;
    }
    const { command, output } = check;
    const { seen, errors, turn } = this.watched(MAIN).state;
    const result: EventOf<'tool_result'> = {
      type: 'tool_result',
      agent: MAIN,
      turn,
      call_id: '',
      tool: 'check',
      kind: 'error',
      text: output,
      workspace: seen.workspace,
      changes: [],
      duration_ms: 0,
    };
    // It follows an answer, which is the turn after the last one judged.
    const step = stepOf(seen, { tool: 'check', args: command, role: 'command', command }, result, turn + 1);
    trackErrors(errors, [this.baseline.mark(step)], turn + 1);
  }
}
