// One event of one session: its files are read, changed and written under the session's lock.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { GuardSettings } from '../../shared/guard/settings';
import { journalPath } from '../../shared/journal/format';
import { parseJson } from '../../shared/protocol/json';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import type { Checked } from './check-answer';
import { journalEnd, type JournalState, Recorder } from './recorder';
import { type Decision, fieldsOf, type Signal } from './signal';
import { prune, readText, remove, replaceText, safeName, withLock } from './store';
import { freshWatch, Watch, type WatchState } from './watch';

/** To be raised whenever the shape of the state changes. Older state is dropped. */
const STATE_VERSION = 1;

/** Hooks for one event start within this time of each other. */
const SAME_EVENT_MS = 5000;

interface SessionState extends WatchState {
  journal: JournalState;
  cwd: string;
  /** For each kind of event, the installed command that is listened to, as a host may run two of ours. */
  sources: Record<string, string>;
  /** Likewise among commands that differ in their checks, as a user's and a project's may. Chosen anew with each prompt. */
  lead?: { variant: string; since: number };
}

export interface HookContext {
  home: string;
  folder: string;
  /** The host, and the name under which it called us. */
  agent: string;
  source: string;
  /** Stands for the command's options. Empty if it has no checks. */
  variant: string;
  root: string;
  settings: GuardSettings;
  startedAt: number;
  /** What the user's checks made of this event. */
  checked?: Checked;
}

export const sessionId = (agent: string, { session }: Signal): string => `hook-${agent}-${safeName(session)}`;

/** The guard's part has a line of its own, which spares escaping it. */
function save(path: string, { guard, ...rest }: WatchState): void {
  replaceText(path, `${JSON.stringify({ ...rest, version: STATE_VERSION })}\n${guard}`);
}

function load(path: string): WatchState | undefined {
  const [head = '', guard] = readText(path).split('\n');
  const state = fieldsOf(parseJson(head));
  return state.version === STATE_VERSION ? ({ ...state, guard } as unknown as WatchState) : undefined;
}

/** An answer that the checks have judged. One of a run that the guard has ended is not sent back. */
function conclude(
  text: string,
  { state }: Watch,
  recorder: Recorder,
  { sendBack, ending }: Checked,
): Decision | undefined {
  if (sendBack && !state.ending) {
    recorder.unready(state.turns, 'refuse', sendBack.reason);
    recorder.note(sendBack.note);
    return { words: sendBack.note };
  }
  if (ending?.subtype === 'error_unverified' && !state.ending)
    recorder.unready(state.turns, 'stop', ending.reason);
  recorder.result(state.ending?.halt, text, ending);
  return undefined;
}

function react(
  signal: Signal,
  watch: Watch,
  recorder: Recorder,
  { agent, checked }: HookContext,
): Decision | undefined {
  const { state } = watch;
  if (signal.kind === 'stop' && checked?.ending) {
    watch.close();
    recorder.checks(checked.events);
    return conclude(signal.text, watch, recorder, checked);
  }
  if (checked) recorder.checks(checked.events);
  if (signal.kind === 'boundary') return watch.boundary(signal);
  if (signal.kind === 'pre' || signal.kind === 'post') {
    recorder.open();
    const decision =
      signal.kind === 'pre'
        ? watch.before(signal.call, signal)
        : watch.after(signal.call, signal.result, signal, agent === 'claude' && state.hasBoundaries);
    state.batch.answeredAt = Date.now();
    return decision;
  }
  watch.close();
  if (signal.kind === 'compaction')
    watch.observe({
      type: 'compaction',
      agent: MAIN_AGENT,
      text: '',
      keep: 0,
      tokens_before: 0,
      tokens_after: 0,
    });
  else if (signal.kind === 'news')
    watch.observe({ type: 'note', agent: MAIN_AGENT, source: 'host', text: '' });
  else if (signal.subagent === undefined)
    recorder.result(state.ending?.halt, signal.kind === 'stop' ? signal.text : undefined);
  if (signal.kind === 'prompt' || (signal.kind === 'stop' && signal.subagent !== undefined)) watch.reset();
  if (signal.kind === 'prompt' && signal.subagent === undefined) recorder.user(signal.text);
  return undefined;
}

/** Whether this command is the one to tell the guard of the event. One with checks takes over from one without. */
function leads(session: SessionState, { kind }: Signal, { variant, startedAt }: HookContext): boolean {
  const { lead } = session;
  const isHeard =
    kind === 'prompt' &&
    lead !== undefined &&
    lead.variant !== variant &&
    startedAt - lead.since < SAME_EVENT_MS;
  if (!lead || (kind === 'prompt' && !isHeard) || (lead.variant === '' && variant !== ''))
    session.lead = { variant, since: startedAt };
  return !isHeard && session.lead?.variant === variant;
}

export function handle(signal: Signal, context: HookContext): Decision | undefined {
  const { home, folder, agent, source, root, settings, startedAt } = context;
  const id = sessionId(agent, signal);
  const journal = journalPath(home, id);
  const path = join(folder, `${id}.json`);
  const subagent = signal.subagent && `sub-${safeName(signal.subagent)}`;
  const ownPath = subagent ? join(folder, `${id}.${subagent}.json`) : path;

  function begin(): SessionState {
    prune(folder);
    const end = journalEnd(journal);
    const cwd = existsSync(root) ? realpathSync(root) : root;
    return { ...freshWatch(), turns: end.totals.turns, journal: end, cwd, sources: {} };
  }

  function update(): Decision | undefined {
    const session = (load(path) as SessionState | undefined) ?? begin();
    const isHeeded = (session.sources[signal.kind] ??= source) === source && leads(session, signal, context);
    if (!isHeeded && !context.checked?.ending) {
      save(path, session);
      return undefined;
    }
    // The person may have pruned it.
    if (!existsSync(journal)) session.journal = journalEnd(journal);
    const state = subagent
      ? (load(ownPath) ?? { ...freshWatch(), hasBoundaries: session.hasBoundaries })
      : session;
    if (settings.mode !== 'enforce') state.ending = undefined;
    const recorder = new Recorder(
      session.journal,
      {
        type: 'run_start',
        session_id: id,
        cwd: session.cwd,
        surface: 'hooked',
        provider: agent,
        model: signal.model ?? '',
        permission_mode: 'default',
        guard_mode: settings.mode,
      },
      subagent ?? MAIN_AGENT,
    );
    const decision = react(signal, new Watch(state, settings, recorder, startedAt), recorder, context);
    if (subagent) save(ownPath, state);
    save(path, session);
    recorder.save(journal);
    return decision;
  }

  return withLock(folder, id, () => {
    try {
      return update();
    } catch (error) {
      // Damaged state would fail every later call too.
      remove(ownPath);
      remove(path);
      throw error;
    }
  });
}
