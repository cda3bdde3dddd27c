// Whether a verified answer is accepted, sent back or ends the run, given what the events have shown so far.
import type { Verdict } from '../guard/types';
import { GUARD_TAG } from '../guard/words';
import { isModelsWork } from '../protocol/changes';
import type { AgentEvent, EventOf } from '../protocol/events';
import { MAIN_AGENT } from '../protocol/stream';
import { Facts, failuresIn } from './facts';
import { emptyLedger, recordCommand, recordWrite } from './receipts';
import { emptyList, type TodoList, updateList } from './todos';
import type { Verification } from './verifiers';

/** How often an unready answer is sent back with no progress between, and how often in all. */
const SEND_BACKS = 2;
const MAX_SEND_BACKS = 25;

const BLOCKER = 'The model reported a blocker after repeated errors or refusals.';
const FIX = 'Use your tools to put that right, then answer again. If it cannot be done honestly, say so.';

/**
 * A model that keeps being refused or meeting errors gets a pass: its next answer is taken as a report of what blocks
 * it, and is not sent back. While `armed`, an answer without objections is still a success. While `obstructed` none
 * is, since no call has succeeded after the errors.
 */
type Pass = 'none' | 'armed' | 'obstructed';

function nextPass(pass: Pass, { obstacle, succeeded }: Verdict): Pass {
  if (obstacle === 'errors') return 'obstructed';
  const kept = succeeded === 'work' ? 'none' : pass === 'obstructed' && succeeded ? 'armed' : pass;
  return kept === 'none' && obstacle === 'guard' ? 'armed' : kept;
}

/** What starts over with each message, plan review and fresh start. */
interface Answering {
  pass: Pass;
  sentBack: number;
  sentBackSinceProgress: number;
  sentBackForMinor: boolean;
}

const FRESH: Answering = { pass: 'none', sentBack: 0, sentBackSinceProgress: 0, sentBackForMinor: false };

interface AgentProof extends TodoList, Answering {
  /** The ledger's count of writes when the agent started. */
  writesAtStart: number;
}

export type Judgement =
  /** `notes` are for people: objections that did not hold the answer back. */
  | { verdict: 'accept'; notes: string[] }
  | { verdict: 'send_back'; reason: string; note: string }
  | { verdict: 'end'; ending: 'error_blocked' | 'error_unverified'; reason: string };

/** A session's receipts, to-do items and passes, folded from its events and the guard's verdicts. */
export class Readiness {
  /** Shared by all agents, so that work which a subagent did can close its parent's step. */
  readonly ledger = emptyLedger();
  facts = new Facts();
  /** The run's very first. */
  firstCall: EventOf<'tool_start'> | undefined;
  private isWatched = false;
  private readonly agents = new Map<string, AgentProof>();

  of(agent: string): AgentProof {
    const state = this.agents.get(agent) ?? { ...FRESH, ...emptyList(), writesAtStart: 0 };
    this.agents.set(agent, state);
    return state;
  }

  hasWritten(agent: string): boolean {
    return this.ledger.writes > this.of(agent).writesAtStart;
  }

  /** `verdict` is what the guard said of this event, if it ended a turn. */
  observe(event: AgentEvent, verdict?: Verdict): void {
    if (!('agent' in event)) {
      this.takeRunEvent(event);
      return;
    }
    const { ledger } = this;
    if (event.type === 'user' && event.agent === MAIN_AGENT) this.facts = new Facts(event.text);
    const state = this.of(event.agent);
    if (startsOver(event)) Object.assign(state, FRESH);
    // What an attempt did is no receipt once its files have gone back.
    if (event.type === 'compaction' && event.attempt) {
      Object.assign(ledger, emptyLedger());
      Object.assign(state, emptyList(), { needsEvidence: state.needsEvidence, writesAtStart: 0 });
      this.facts = new Facts(this.facts.task);
    }
    if (event.type === 'agent_start') {
      state.writesAtStart = ledger.writes;
      state.needsEvidence = event.tools.includes('complete_step');
    }
    if (event.type === 'todos') updateList(state, event.todos, ledger.time, this.hasWritten(event.agent));
    if (event.type === 'tool_start') {
      this.firstCall ??= event;
      this.facts.takeStart(event);
    }
    if (event.type === 'tool_result') this.takeResult(event);
    if (verdict) state.pass = nextPass(state.pass, verdict);
    if (verdict?.progress) state.sentBackSinceProgress = 0;
  }

  private takeRunEvent(event: AgentEvent): void {
    if (event.type === 'run_start') {
      this.firstCall = undefined;
      this.isWatched = event.surface === 'interactive';
    }
    if (event.type === 'changes' && event.call_id === undefined)
      recordWrite(
        this.ledger,
        event.changes.filter(isModelsWork).map(({ path }) => path),
      );
    if (event.type === 'check' && event.passed && !event.baseline) this.facts.takePassedCheck(event);
    // A person has now been told, and need not be with each later answer.
    if (event.type === 'result' && this.isWatched) this.of(MAIN_AGENT).dropped = [];
  }

  private takeResult(result: EventOf<'tool_result'>): void {
    const { tool, kind, command, written, changes, text } = result;
    // Whatever the command is called, a pipe into `tail` may hide the exit code of a failing test run.
    const failing = command !== undefined || tool === 'job' ? failuresIn(text) : undefined;
    this.facts.takeResult(result, failing);
    if (command !== undefined) recordCommand(this.ledger, command, kind === 'ok' && !failing);
    recordWrite(this.ledger, [
      ...(written === undefined ? [] : [written]),
      ...changes.map(({ path }) => path),
    ]);
  }

  /** Call once for each answer, since it counts those that it sends back. */
  judge(agent: string, { objections, passed }: Verification): Judgement {
    const state = this.of(agent);
    const onlyMinor = objections.every(({ weight }) => weight !== undefined);
    const waived = onlyMinor && passed.checks && state.sentBackForMinor;
    const holding = waived ? [] : objections.filter(({ weight }) => weight !== 'note');
    const reason = holding.map(({ what }) => `${what}.`).join(' ');

    // Passing checks show that nothing blocked the work, whatever errors came last.
    const pass = passed.checks ? 'none' : state.pass;
    if (pass === 'obstructed' || (pass === 'armed' && holding.length > 0))
      return { verdict: 'end', ending: 'error_blocked', reason: `${BLOCKER} ${reason}`.trim() };
    if (holding.some(({ blocks }) => blocks)) return { verdict: 'end', ending: 'error_blocked', reason };
    if (holding.length === 0) return { verdict: 'accept', notes: objections.map(({ what }) => `${what}.`) };
    if (state.sentBackSinceProgress >= SEND_BACKS || state.sentBack >= MAX_SEND_BACKS)
      return { verdict: 'end', ending: 'error_unverified', reason };

    state.sentBack++;
    state.sentBackSinceProgress++;
    state.sentBackForMinor ||= onlyMinor;
    const advice = [...new Set(holding.map((objection) => objection.advice ?? FIX))].join(' ');
    const paragraphs = [
      `${GUARD_TAG} You are not done. ${reason} ${advice}`,
      ...holding.map(({ detail }) => detail),
    ];
    return { verdict: 'send_back', reason, note: paragraphs.filter(Boolean).join('\n\n') };
  }
}

function startsOver(event: AgentEvent): boolean {
  if (event.type === 'feedback') return event.on === 'plan';
  if (event.type === 'compaction') return event.rescue !== undefined;
  return event.type === 'agent_start' || event.type === 'user';
}
