import type { EventOf } from '../protocol/events';
import type { MarkedEntry } from '../protocol/marked';
import { MAIN_AGENT } from '../protocol/stream';
import { type Spend, spendOf } from './spend';
import { blamedTools, detailOf, leadingCall, type StepDetail, type StepSource } from './step-detail';
import { clip, titleOf, uncoloured } from './words';

export type { CallDetail, StepDetail } from './step-detail';

/** A reminder is followed by recovery if progress comes within this many turns. */
export const RECOVERY_TURNS = 3;
const MAX_TASK = 500;
const MAX_LABEL = 80;
/** These may be written long after a run has died. */
const BETWEEN_RUNS = new Set(['rewind', 'changes', 'mode', 'warning']);
/** After these, an agent that was paused has gone on. */
const GOING_ON = new Set(['user', 'feedback', 'compaction', 'request', 'reply']);

/** One model reply and what came of it. Small, since a view holds thousands. */
export interface Step {
  agent: string;
  turn: number;
  kind: 'calls' | 'answer' | 'wrap_up' | 'compaction';
  /** The call that was refused or failed, else its first call, or its first words. */
  label: string;
  /** Null where the guard did not judge it. */
  progress: boolean | null;
  failed: boolean;
  refused: boolean;
  /** In a replay: it came after the guard would have stopped its agent, and before the person's next message. */
  avoidable?: true;
  /** A rewind left it behind. */
  goneBack?: true;
  spend: Spend;
}

export interface Finding extends Pick<EventOf<'guard'>, 'agent' | 'turn' | 'rule' | 'action' | 'message'> {
  /** The step in which it was made, and those behind it, as places in `steps`. */
  step: number;
  steps: number[];
  tools: string[];
  /** For a reminder, once that is known. */
  recovered?: boolean;
}

const labelOf = (source: StepSource): string => clip(uncoloured(leadingCall(source)).trim(), MAX_LABEL);

/** One run, folded entry by entry. */
export class Timeline {
  readonly steps: Step[] = [];
  readonly findings: Finding[] = [];
  readonly entries: MarkedEntry[] = [];
  start?: EventOf<'run_start'>;
  result?: EventOf<'result'>;
  task = '';
  /** 0 where the source records no times. */
  firstAt = 0;
  lastAt = 0;
  private readonly sources: StepSource[] = [];
  /** Each agent's turns, as places in `steps`. */
  private readonly places = new Map<string, { byTurn: Map<number, number>; last: number }>();
  private awaited: Finding[] = [];
  /** In a replay: where each agent would have been stopped. */
  readonly stops = new Map<string, Finding>();
  /** Those of them for which the person has not written since. */
  private readonly halted = new Set<string>();
  /** The agents that wait for the person to say how they go on. */
  readonly paused = new Set<string>();

  get isReplay(): boolean {
    return this.start?.surface === 'replay';
  }

  add(entry: MarkedEntry): void {
    const { at, event } = entry;
    this.entries.push(entry);
    this.firstAt ||= at;
    if (!this.result && !BETWEEN_RUNS.has(event.type)) this.lastAt = Math.max(this.lastAt, at);
    if ('agent' in event && GOING_ON.has(event.type)) this.paused.delete(event.agent);
    switch (event.type) {
      case 'run_start':
        this.start = event;
        return;
      case 'user':
        if (event.agent === MAIN_AGENT) {
          this.task ||= clip(titleOf(event.text), MAX_TASK);
          this.halted.clear();
        }
        // What follows a person's message is not the reminder's doing.
        this.awaited = this.awaited.filter(({ agent }) => agent !== event.agent);
        return;
      case 'reply':
        this.addReply(event, entry);
        return;
      case 'tool_start': {
        const { step, source } = this.find(event);
        source?.starts.push(event);
        if (step && source?.reply.calls[0]?.id === event.call_id) step.label = labelOf(source);
        return;
      }
      case 'tool_result': {
        const { step, source } = this.find(event);
        source?.results.push(event);
        if (!step || !source || (event.kind !== 'error' && event.kind !== 'blocked')) return;
        step[event.kind === 'error' ? 'failed' : 'refused'] = true;
        step.label = labelOf(source);
        return;
      }
      case 'progress': {
        const { step } = this.find(event);
        if (step && (event.progress || !event.only_bookkeeping)) step.progress = event.progress;
        this.settle(event, event.progress);
        return;
      }
      case 'guard':
        this.addFinding(event, entry);
        return;
      case 'note':
        if (event.source === 'guard') this.find(event).source?.notes.push(event.text);
        return;
      case 'compaction':
        if (event.rescue === undefined) return;
        this.find(event).source?.notes.push(event.text);
        this.halted.delete(event.agent);
        return;
      case 'result':
        this.end(event);
        return;
      default:
    }
  }

  detail(step: number): StepDetail | undefined {
    const source = this.sources[step];
    return source && detailOf(step, source);
  }

  /** The step of that turn, else the agent's latest. */
  private find({ agent, turn }: { agent: string; turn?: number }): {
    place: number;
    step?: Step;
    source?: StepSource;
  } {
    const places = this.places.get(agent);
    const place = places?.byTurn.get(turn ?? NaN) ?? places?.last ?? -1;
    return { place, step: this.steps[place], source: this.sources[place] };
  }

  private addReply(reply: EventOf<'reply'>, { metering, isGoneBack }: MarkedEntry): void {
    const { agent, turn, purpose, calls } = reply;
    // The wrap-up that follows a stop is part of it.
    const isAfterStop = purpose === 'wrap_up' ? this.find(reply).step?.avoidable : true;
    const isAvoidable = isAfterStop && (this.halted.has(MAIN_AGENT) || this.halted.has(agent));
    if (purpose === 'turn') {
      const last = this.steps.length;
      const byTurn = this.places.get(agent)?.byTurn ?? new Map<number, number>();
      this.places.set(agent, { byTurn: byTurn.set(turn, last), last });
    }
    const source = { reply, starts: [], results: [], notes: [] };
    this.sources.push(source);
    this.steps.push({
      agent,
      turn,
      kind: purpose !== 'turn' ? purpose : calls.length > 0 ? 'calls' : 'answer',
      label: labelOf(source),
      progress: purpose === 'wrap_up' ? false : null,
      failed: false,
      refused: false,
      spend: spendOf(reply, metering),
      ...(isAvoidable && { avoidable: true }),
      ...(isGoneBack && { goneBack: true }),
    });
  }

  private addFinding(event: EventOf<'guard'>, { isStop }: MarkedEntry): void {
    const { agent, turn, rule, action } = event;
    const message = uncoloured(event.message);
    const { place, step, source } = this.find(event);
    const behind = event.turns.flatMap((other) => this.places.get(agent)?.byTurn.get(other) ?? []);
    const steps = [...new Set(step ? [...behind, place] : behind)].sort((a, b) => a - b);
    const tools = source ? blamedTools(event, source) : [];
    if (step) step.progress ??= false;
    if (step?.kind === 'answer') this.settle(event, false);
    const finding: Finding = { agent, turn, rule, action, message, step: Math.max(place, 0), steps, tools };
    this.findings.push(finding);
    const halts = action !== 'remind' && action !== 'refuse';
    // Nobody heard a replay's reminders, so there is no recovery to judge.
    if (action === 'remind' && !this.isReplay) this.awaited.push(finding);
    if (halts) this.decide(false, (other) => other.agent === agent);
    if (action === 'pause') this.paused.add(agent);
    if (!isStop) return;
    this.stops.set(agent, finding);
    this.halted.add(agent);
  }

  private settle({ agent, turn }: { agent: string; turn: number }, progress: boolean): void {
    const isPast = (finding: Finding): boolean => finding.agent === agent && turn > finding.turn;
    if (progress) this.decide(true, (finding) => isPast(finding) && turn - finding.turn <= RECOVERY_TURNS);
    this.decide(false, (finding) => isPast(finding) && turn - finding.turn >= RECOVERY_TURNS);
  }

  private end(result: EventOf<'result'>): void {
    this.result = result;
    const isMain = ({ agent }: Finding): boolean => agent === MAIN_AGENT;
    if (result.subtype === 'success') this.decide(true, isMain);
    // Any other ending cut the run short, which says nothing about the reminder.
    if (['error_stuck', 'error_blocked', 'error_unverified'].includes(result.subtype))
      this.decide(false, isMain);
  }

  private decide(recovered: boolean, applies: (finding: Finding) => boolean): void {
    for (const finding of this.awaited) if (applies(finding)) finding.recovered = recovered;
    this.awaited = this.awaited.filter((finding) => finding.recovered === undefined);
  }
}

/** A session's runs. It folds only what is new, unless the entries were replaced. */
export class Timelines {
  runs: Timeline[] = [];
  private count = 0;
  private last?: MarkedEntry;

  follow(entries: readonly MarkedEntry[]): this {
    if (entries[this.count - 1] !== this.last) {
      this.runs = [];
      this.count = 0;
    }
    for (const entry of entries.slice(this.count)) {
      const { type } = entry.event;
      // A damaged journal may have lost its `run_start`.
      const isFirst = this.runs.length === 0 && (type === 'user' || type === 'reply');
      if (type === 'run_start' || isFirst) this.runs.push(new Timeline());
      this.runs.at(-1)?.add(entry);
    }
    this.count = entries.length;
    this.last = entries.at(-1);
    return this;
  }
}
