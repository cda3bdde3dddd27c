// Writes a hooked session as an ordinary journal, a few lines in each call.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Counter, Halt, Verdict } from '../../shared/guard/types';
import { linesFromEnd, parseLine } from '../../shared/journal/files';
import { entryLine, HEADER_LINE, NO_TOTALS, type Totals, totalsAfter } from '../../shared/journal/format';
import type { AgentEvent, EventOf } from '../../shared/protocol/events';
import { MAIN_AGENT, NO_USAGE } from '../../shared/protocol/stream';
import { turnEvents, verdictEvents } from '../../shared/transcripts/events';
import type { RecordedCall } from '../../shared/transcripts/format';
import type { Checked } from './check-answer';
import { clipped, clippedDeep } from './clip';
import { fieldsOf } from './signal';
import { PRIVATE_FILE, PRIVATE_FOLDER } from './store';

const SHOWN = 2000;

export interface JournalState {
  lastId: number;
  totals: Totals;
  /** While a run is open: when it began, and the turns before it. */
  run?: { at: number; turns: number };
}

/** For a journal whose state was pruned or lost, so that its ids go on. */
export function journalEnd(path: string): JournalState {
  let lastId = 0;
  for (const line of existsSync(path) ? linesFromEnd(path) : []) {
    const { id, totals } = fieldsOf(parseLine(line));
    if (typeof id === 'number') lastId ||= id;
    const { turns } = fieldsOf(totals);
    if (typeof turns === 'number') return { lastId, totals: { ...NO_TOTALS, turns } };
  }
  return { lastId, totals: NO_TOTALS };
}

export class Recorder {
  private lines = '';

  constructor(
    private readonly state: JournalState,
    private readonly start: EventOf<'run_start'>,
    private readonly agent: string,
  ) {}

  user(text: string): void {
    this.add({ type: 'user', agent: MAIN_AGENT, text: clipped(text, SHOWN) });
  }

  note(text: string): void {
    this.add({ type: 'note', agent: this.agent, source: 'guard', text });
  }

  batch(turn: number, steps: RecordedCall[]): void {
    const shown = clippedDeep(steps, (text) => clipped(text, SHOWN));
    for (const event of turnEvents({ agent: this.agent, turn }, { text: '', steps: shown })) this.add(event);
  }

  verdict(turn: number, verdict: Verdict, counters: Counter[]): void {
    for (const event of verdictEvents({ agent: this.agent, turn }, verdict, counters)) this.add(event);
  }

  checks(events: AgentEvent[]): void {
    for (const event of clippedDeep(events, (text) => clipped(text, SHOWN))) this.add(event);
  }

  unready(turn: number, action: 'refuse' | 'stop', message: string): void {
    this.add({ type: 'guard', agent: this.agent, turn, rule: 'readiness', action, message, turns: [turn] });
  }

  /** Ends the open run, if there is one. Without `answer` the agent did not get to the end. */
  result(halt: Halt | undefined, answer?: string, checked?: Checked['ending']): void {
    const { run, totals } = this.state;
    if (!run) return;
    const subtype =
      halt?.ending ?? checked?.subtype ?? (answer === undefined ? 'error_interrupted' : 'success');
    this.add({
      type: 'result',
      files_changed: [],
      checks: [],
      ...checked,
      subtype,
      is_error: subtype !== 'success',
      result: clipped(answer ?? '', SHOWN),
      reason:
        halt?.reason ??
        checked?.reason ??
        (answer === undefined
          ? 'The agent did not finish its turn.'
          : 'The agent answered; nothing was checked.'),
      session_id: this.start.session_id,
      num_turns: totals.turns - run.turns,
      duration_ms: Date.now() - run.at,
      usage: NO_USAGE,
      total_cost_usd: null,
      permission_denials: [],
    });
    this.state.run = undefined;
  }

  open(): void {
    if (this.state.run) return;
    this.state.run = { at: Date.now(), turns: this.state.totals.turns };
    this.add(this.start);
  }

  save(path: string): void {
    if (this.lines === '') return;
    const isNew = !existsSync(path);
    if (isNew) mkdirSync(dirname(path), PRIVATE_FOLDER);
    appendFileSync(path, (isNew ? HEADER_LINE : '') + this.lines, PRIVATE_FILE);
  }

  private add(event: AgentEvent): void {
    this.open();
    const { state } = this;
    const parent = state.lastId++;
    state.totals = totalsAfter(state.totals, event);
    this.lines += entryLine(event, state.lastId, parent, state.totals);
  }
}
