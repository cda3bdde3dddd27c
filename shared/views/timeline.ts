import type { Entry } from '../protocol/entry';
import type { EventOf } from '../protocol/events';
import { isObject, parseJson } from '../protocol/json';
import { MAIN_AGENT } from '../protocol/stream';
import { type Spend, spendOf } from './spend';
import { clip } from './words';

/** A reminder is followed by recovery if progress comes within this many turns. */
export const RECOVERY_TURNS = 3;
const MAX_TASK = 500;
const MAX_LABEL = 80;
const MAX_DETAIL = 2000;

/** One model reply and what came of it. Small, since a view holds thousands. */
export interface Step {
  agent: string;
  turn: number;
  kind: 'calls' | 'answer' | 'wrap_up' | 'compaction';
  /** Its first call, or its first words. */
  label: string;
  /** Null where the guard did not judge it. */
  progress: boolean | null;
  failed: boolean;
  refused: boolean;
  /** In a replay: it came after the guard would have stopped its agent. */
  avoidable?: true;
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

export interface CallDetail {
  tool: string;
  arguments: string;
  /** Missing while the call runs. */
  outcome?: EventOf<'tool_result'>['kind'];
  result: string;
}

/** The bulky part of a step, which a view asks for when it shows it. */
export interface StepDetail {
  step: number;
  text: string;
  calls: CallDetail[];
  /** What the guard told the model after it. */
  notes: string[];
}

interface Source {
  reply: EventOf<'reply'>;
  results: EventOf<'tool_result'>[];
  notes: string[];
}

/** Both ends, since a command's verdict comes last. */
function excerpt(text: string): string {
  if (text.length <= MAX_DETAIL) return text;
  const half = MAX_DETAIL / 2;
  return `${text.slice(0, half)}\n… ${text.length - MAX_DETAIL} characters left out …\n${text.slice(-half)}`;
}

/** A line for each argument. What is no JSON object stays as the model wrote it. */
function readable(json: string): string {
  const parsed = parseJson(json);
  if (!isObject(parsed)) return json;
  return Object.entries(parsed)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

/** One run, folded entry by entry. */
export class Timeline {
  readonly steps: Step[] = [];
  readonly findings: Finding[] = [];
  start?: EventOf<'run_start'>;
  result?: EventOf<'result'>;
  task = '';
  /** 0 where the source records no times. */
  firstAt = 0;
  lastAt = 0;
  private readonly sources: Source[] = [];
  /** Each agent's turns, as places in `steps`. */
  private readonly places = new Map<string, { byTurn: Map<number, number>; last: number }>();
  private awaited: Finding[] = [];
  /** In a replay: where each agent would have been stopped. */
  readonly stops = new Map<string, Finding>();

  get isReplay(): boolean {
    return this.start?.surface === 'replay';
  }

  add({ at, event }: Entry): void {
    this.firstAt ||= at;
    if (!this.result) this.lastAt = Math.max(this.lastAt, at);
    switch (event.type) {
      case 'run_start':
        this.start = event;
        return;
      case 'user':
        if (event.agent === MAIN_AGENT) this.task ||= clip(event.text.trim(), MAX_TASK);
        // What follows a person's message is not the reminder's doing.
        this.awaited = this.awaited.filter(({ agent }) => agent !== event.agent);
        return;
      case 'reply': {
        this.addReply(event);
        return;
      }
      case 'tool_start': {
        const { step, source } = this.find(event);
        if (step && source?.reply.calls[0]?.id === event.call_id)
          step.label = clip(`${event.tool} ${event.subject}`, MAX_LABEL);
        return;
      }
      case 'tool_result': {
        const { step, source } = this.find(event);
        source?.results.push(event);
        if (step && event.kind === 'error') step.failed = true;
        if (step && event.kind === 'blocked') step.refused = true;
        return;
      }
      case 'progress': {
        const { step } = this.find(event);
        if (step && (event.progress || !event.only_bookkeeping)) step.progress = event.progress;
        this.settle(event, event.progress);
        return;
      }
      case 'guard': {
        this.addFinding(event);
        return;
      }
      case 'note':
        if (event.source === 'guard') this.find(event).source?.notes.push(event.text);
        return;
      case 'compaction':
        if (event.rescue !== undefined) this.find(event).source?.notes.push(event.text);
        return;
      case 'result': {
        this.end(event);
        return;
      }
      default:
    }
  }

  detail(step: number): StepDetail | undefined {
    const source = this.sources[step];
    if (!source) return undefined;
    const calls = source.reply.calls.map((call): CallDetail => {
      const result = source.results.find(({ call_id }) => call_id === call.id);
      return {
        tool: call.name,
        arguments: excerpt(readable(call.arguments)),
        outcome: result?.kind,
        result: excerpt(result?.text ?? ''),
      };
    });
    return { step, text: excerpt(source.reply.text), calls, notes: source.notes.map(excerpt) };
  }

  /** The step of that turn, else the agent's latest. */
  private find({ agent, turn }: { agent: string; turn?: number }): {
    place: number;
    step?: Step;
    source?: Source;
  } {
    const places = this.places.get(agent);
    const place = places?.byTurn.get(turn ?? NaN) ?? places?.last ?? -1;
    return { place, step: this.steps[place], source: this.sources[place] };
  }

  private addReply(reply: EventOf<'reply'>): void {
    const { agent, turn, purpose, calls, text } = reply;
    if (purpose === 'turn') {
      const last = this.steps.length;
      const byTurn = this.places.get(agent)?.byTurn ?? new Map<number, number>();
      this.places.set(agent, { byTurn: byTurn.set(turn, last), last });
    }
    this.sources.push({ reply, results: [], notes: [] });
    this.steps.push({
      agent,
      turn,
      kind: purpose !== 'turn' ? purpose : calls.length > 0 ? 'calls' : 'answer',
      label: clip(calls[0]?.name ?? text.trim(), MAX_LABEL),
      progress: purpose === 'wrap_up' ? false : null,
      failed: false,
      refused: false,
      spend: spendOf(reply),
      ...((this.stops.has(MAIN_AGENT) || this.stops.has(agent)) && { avoidable: true }),
    });
  }

  private addFinding(event: EventOf<'guard'>): void {
    const { agent, turn, rule, action, message } = event;
    const { place, step, source } = this.find(event);
    const behind = event.turns.flatMap((other) => this.places.get(agent)?.byTurn.get(other) ?? []);
    const steps = [...new Set(step ? [...behind, place] : behind)].sort((a, b) => a - b);
    const troubled = source?.results.filter(({ kind }) => kind === 'error' || kind === 'blocked') ?? [];
    const tools = [
      ...new Set((troubled.length > 0 ? troubled : (source?.results ?? [])).map(({ tool }) => tool)),
    ];
    if (step) step.progress ??= false;
    if (step?.kind === 'answer') this.settle(event, false);
    const finding: Finding = { agent, turn, rule, action, message, step: Math.max(place, 0), steps, tools };
    this.findings.push(finding);
    const halts = action !== 'remind' && action !== 'refuse';
    // Nobody heard a replay's reminders, so there is no recovery to judge.
    if (action === 'remind' && !this.isReplay) this.awaited.push(finding);
    if (halts) this.decide(false, (other) => other.agent === agent);
    if (halts && this.isReplay) this.stops.set(agent, finding);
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
  private last?: Entry;

  follow(entries: readonly Entry[]): this {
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
