import { MAIN, Monitor } from '../../shared/guard/monitor';
import { callOf } from '../../shared/guard/roles';
import type { GuardSettings } from '../../shared/guard/settings';
import type { GuardState } from '../../shared/guard/state';
import type { Halt, Verdict } from '../../shared/guard/types';
import { GUARD_TAG } from '../../shared/guard/words';
import type { AgentEvent } from '../../shared/protocol/events';
import { verdictOn } from '../../shared/transcripts/events';
import type { RecordedCall } from '../../shared/transcripts/format';
import { type CallResult, recordedCall } from '../../shared/transcripts/turns';
import { emptyBatch, isSameCall, joins, type OpenBatch, type OpenCall } from './batch';
import type { Recorder } from './recorder';
import type { Decision, HostCall, Signal } from './signal';

const REMEMBERED_IDS = 160;

export interface WatchState {
  /** The guard's state before the open batch, as JSON, since most events have no need of it. Empty at first. */
  guard: string;
  /** The batches that are closed. */
  turns: number;
  batch: OpenBatch;
  /** Calls that have had their result, since a host may report one twice. */
  finished: string[];
  hasBoundaries: boolean;
  /** Set once the guard has ended the run. `toldIn` is the turn in which the model was asked to wrap up. */
  ending?: { halt: Halt; words: string; toldIn?: number };
}

export const freshWatch = (): WatchState => ({
  guard: '',
  turns: 0,
  batch: emptyBatch(),
  finished: [],
  hasBoundaries: false,
});

const recorded = ({ tool, args, result, seconds }: OpenCall): RecordedCall => ({
  ...recordedCall(tool, args, result),
  seconds,
});

/**
 * One agent under the guard. Most hosts only show that a batch is over by starting the next, when it is too late
 * to add words to its results. So reminders come from a trial on the calls so far, and all else from whole batches.
 */
export class Watch {
  private parsed?: Monitor;

  constructor(
    readonly state: WatchState,
    private readonly settings: GuardSettings,
    private readonly recorder: Recorder,
    private readonly startedAt: number,
  ) {}

  /** A call is about to run. */
  before(call: HostCall, signal: Signal): Decision | undefined {
    const known = this.state.batch.calls.find(({ id }) => id !== undefined && id === call.id);
    if (known && !known.result) return undefined;
    const open = this.admit(call, signal);
    const { ending, batch } = this.state;
    // After a write, the same call meets a workspace that the guard has not seen yet.
    const isChanged = batch.calls.some(
      (other) => other !== open && !other.result?.refusal && callOf(other.tool, other.args).role === 'write',
    );
    const refusal = ending
      ? { rule: ending.halt.rule, text: ending.words }
      : !isChanged && this.monitor().screen(MAIN, open.tool, open.args);
    if (!refusal) return undefined;
    this.finish(open, { output: refusal.text, refusal: { source: 'guard', rule: refusal.rule } });
    return this.wrapUp() ?? { words: [refusal.text, this.reminder()?.words].filter(Boolean).join('\n') };
  }

  after(call: HostCall, result: CallResult, signal: Signal, waitsForBoundary: boolean): Decision | undefined {
    const { finished, batch } = this.state;
    if (call.id !== undefined && finished.includes(call.id)) return undefined;
    const running = batch.calls.filter((other) => !other.result);
    const open =
      call.id === undefined
        ? // Another hook, or the person, may have changed the arguments.
          (running.find((other) => isSameCall(other, call)) ??
          running.findLast(({ tool }) => tool === call.tool))
        : running.find(({ id }) => id === call.id);
    this.finish(open ?? this.admit(call, signal), result);
    const isWhole = !waitsForBoundary && this.state.batch.calls.every((other) => other.result);
    return this.wrapUp() ?? (isWhole ? this.reminder() : undefined);
  }

  boundary({ calls, takesContext }: Extract<Signal, { kind: 'boundary' }>): Decision | undefined {
    const { state } = this;
    state.hasBoundaries = true;
    for (const { result, ...call } of calls) {
      if (call.id === undefined) continue;
      const open = state.batch.calls.find(({ id }) => id === call.id);
      if (!state.finished.includes(call.id)) this.finish(open ?? this.add(call), result);
      else if (open?.result?.isProvisional && result.output) open.result = { output: result.output };
    }
    const { told } = state.batch;
    const note = this.close()?.note;
    if (!takesContext) return undefined;
    if (state.ending) return this.wrapUp(state.turns);
    return note === undefined || told ? undefined : this.tell(note);
  }

  /** Hands the open batch to the guard for good. */
  close(): Verdict | undefined {
    const { state } = this;
    const { calls } = state.batch;
    if (calls.length === 0) return undefined;
    const turn = ++state.turns;
    const steps = calls.map(recorded);
    state.batch = emptyBatch();
    this.recorder.batch(turn, steps);
    // Calls without results say nothing about the model.
    if (state.ending || calls.every(({ result }) => !result)) return undefined;
    const verdict = this.change((monitor) => verdictOn(monitor, turn, { text: '', steps }));
    if (!verdict) return undefined;
    this.recorder.verdict(turn, verdict, this.monitor().counters(MAIN));
    const { halt, note } = verdict;
    if (halt) state.ending = { halt, words: note ?? `${GUARD_TAG} This run has ended. ${halt.reason}` };
    return verdict;
  }

  /** An event between turns, such as a compaction. */
  observe(event: AgentEvent): void {
    this.change((monitor) => monitor.observe(event));
  }

  private change<Value>(action: (monitor: Monitor) => Value): Value {
    const value = action(this.monitor());
    this.state.guard = JSON.stringify(this.monitor().stateOf(MAIN));
    return value;
  }

  /** A person has spoken. */
  reset(): void {
    this.state.guard = '';
    this.state.ending = this.parsed = undefined;
  }

  private monitor(): Monitor {
    if (this.parsed) return this.parsed;
    const { guard } = this.state;
    const saved = guard === '' ? undefined : (JSON.parse(guard) as GuardState);
    return (this.parsed = new Monitor(this.settings, { saved }));
  }

  private admit(call: HostCall, { sameReply, missedResult }: Signal): OpenCall {
    const { batch, hasBoundaries } = this.state;
    for (const open of batch.calls) open.result ??= missedResult?.(open);
    if (!joins(batch, call, { startedAt: this.startedAt, hasBoundaries, sameReply })) this.close();
    return this.add(call);
  }

  private add(call: HostCall): OpenCall {
    const open = { ...call, startedAt: this.startedAt };
    this.state.batch.calls.push(open);
    return open;
  }

  private finish(open: OpenCall, result: CallResult): void {
    open.result = result;
    if (open.startedAt < this.startedAt) open.seconds = (this.startedAt - open.startedAt) / 1000;
    if (open.id !== undefined)
      this.state.finished = [...this.state.finished.slice(1 - REMEMBERED_IDS), open.id];
  }

  private reminder(): Decision | undefined {
    const { batch, turns } = this.state;
    if (batch.told) return undefined;
    const { note, halt } =
      verdictOn(this.monitor(), turns + 1, { text: '', steps: batch.calls.map(recorded) }) ?? {};
    this.parsed = undefined;
    // A sibling that is still to come may bring progress, so a trial never ends the run.
    const words = halt ? `${GUARD_TAG} ${halt.reason} Stop, and say in your answer what blocks you.` : note;
    if (words === undefined) return undefined;
    batch.told = true;
    return this.tell(words);
  }

  /** The model gets one turn for its last words. A call in a later one ends the run. */
  private wrapUp(turn = this.state.turns + 1): Decision | undefined {
    const { ending } = this.state;
    if (!ending) return undefined;
    const { words, halt } = ending;
    if (ending.toldIn === undefined) this.tell(words);
    ending.toldIn ??= turn;
    const isOver = halt.action === 'stop' || turn > ending.toldIn;
    return { words, halt: isOver ? `Headway stopped this run. ${halt.reason}` : undefined };
  }

  private tell(words: string): Decision {
    this.recorder.note(words);
    return { words };
  }
}
