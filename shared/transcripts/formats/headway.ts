// Our own journals, and what `--output-format stream-json` prints: the same events, without ids.
import * as z from 'zod';
import { hash } from '../../guard/keys';
import { Chain, Envelope, Header } from '../../journal/chain';
import { JOURNAL_VERSION } from '../../journal/format';
import { KNOWN_TYPES } from '../../journal/read';
import { isModelsWork } from '../../protocol/changes';
import { AgentEvent, type EventOf } from '../../protocol/events';
import type { FileChange } from '../../protocol/outcome';
import { addUsage, isLiveOnly, MAIN_AGENT, NO_USAGE } from '../../protocol/stream';
import type { Format, RunReader, TranscriptRun, TranscriptTurn, RecordedCall } from '../format';
import { recordedCall } from '../turns';

const Start = z.object({ type: z.literal('run_start'), session_id: z.string() });
/** What the guard is given again. */
const NEEDED = new Set(
  'run_start agent_start mode user note feedback model_change reply tool_result changes check compaction'.split(
    ' ',
  ),
);

interface Thread {
  /** What has come since the agent's last turn. */
  before: Pick<TranscriptTurn, 'user' | 'afterMessage' | 'afterCompaction'> & { events: AgentEvent[] };
  last?: TranscriptTurn;
  /** The last turn's calls that have no result yet, by id. */
  open: Map<string, RecordedCall>;
}

/** Folds one session's events into turns. */
class Turns {
  readonly run: TranscriptRun = { turns: [] };
  private readonly threads = new Map<string, Thread>();
  private readonly contents = new Map<string, string | null>();
  private difference = 0n;
  private model?: string;

  add(event: AgentEvent, at?: number): void {
    const { before, last, open } = this.thread('agent' in event ? event : { agent: MAIN_AGENT });
    // While calls are open, the turn is still under way.
    const isOfLastTurn = open.size > 0 && (event.type === 'tool_result' || event.type === 'feedback');
    (isOfLastTurn ? last?.events : before.events)?.push(event);
    switch (event.type) {
      case 'run_start':
        this.contents.clear();
        this.difference = 0n;
        this.run.id ??= event.session_id;
        this.run.cwd ??= event.cwd;
        this.model = event.model;
        return;
      case 'user': {
        before.user = before.user === undefined ? event.text : `${before.user}\n\n${event.text}`;
        before.afterMessage = true;
        return;
      }
      case 'model_change':
        this.model = event.model;
        return;
      case 'compaction':
        before[event.rescue === undefined ? 'afterCompaction' : 'afterMessage'] = true;
        this.model = event.rescue ?? this.model;
        return;
      case 'reply':
        this.addReply(event, at);
        return;
      case 'tool_result':
        this.addResult(event);
        return;
      case 'changes':
        if (event.call_id === undefined) this.change(event.changes.filter(isModelsWork));
        return;
      default:
    }
  }

  private thread({ agent }: { agent: string }): Thread {
    const thread = this.threads.get(agent) ?? {
      before: { events: [] },
      open: new Map<string, RecordedCall>(),
    };
    this.threads.set(agent, thread);
    return thread;
  }

  private addReply(reply: EventOf<'reply'>, at?: number): void {
    const { agent, purpose, text, calls, usage, cost_usd } = reply;
    const thread = this.thread(reply);
    if (purpose === 'turn') {
      thread.open.clear();
      const steps = calls.map((call) => {
        const step = recordedCall(call.name, call.arguments);
        thread.open.set(call.id, step);
        return step;
      });
      thread.last = { ...thread.before, text, steps, model: this.model, at, reply };
      if (agent !== MAIN_AGENT) thread.last.agent = agent;
      thread.before = { events: [] };
      this.run.turns.push(thread.last);
    }
    // A wrap-up or a summary is no turn, but it was paid for: it counts with the turn before it.
    const { last } = thread;
    if (!last) return;
    last.usage = addUsage(last.usage ?? NO_USAGE, usage);
    last.tokens = last.usage.input_tokens + last.usage.output_tokens;
    if (cost_usd !== null) last.cost = (last.cost ?? 0) + cost_usd;
  }

  private addResult(result: EventOf<'tool_result'>): void {
    // Earlier releases did not record it.
    result.workspace ??= this.change(result.changes);
    const { open } = this.thread(result);
    const { tool, kind: outcome, text: output, exit_code: exitCode, refusal, call_id } = result;
    // The result has the tool's real name, where the model used an alias.
    Object.assign(open.get(call_id) ?? {}, {
      tool,
      outcome,
      output,
      exitCode,
      refusal,
      seconds: result.duration_ms / 1000,
    });
    open.delete(call_id);
  }

  /** Gives the workspace's hash afterwards. That of its first content is empty, which is where a guard starts. */
  private change(changes: FileChange[]): string {
    for (const { path, before, after } of changes) {
      const old = this.contents.has(path) ? this.contents.get(path) : before;
      for (const content of [old, after]) this.difference ^= BigInt(hash(content ?? '', hash(path)));
      this.contents.set(path, after);
    }
    return this.difference === 0n ? '' : this.difference.toString(16);
  }
}

function open(): RunReader {
  let chain = new Chain();
  let session: string | undefined;
  /** A later format could be misread, so all up to the next header is left out. */
  let isTooNew = false;

  function end(): TranscriptRun | undefined {
    if (chain.isEmpty) return undefined;
    const turns = new Turns();
    const history = chain.history();
    for (const { event, at, isGoneBack } of history)
      if (!isGoneBack && NEEDED.has(event.type)) turns.add(event, at || undefined);
    chain = new Chain();
    session = undefined;
    return { ...turns.run, history };
  }

  return {
    end,
    add({ value }) {
      const envelope = Envelope.parse(value);
      if (envelope.type === 'journal') {
        const { version } = Header.parse(value);
        isTooNew = version > JOURNAL_VERSION;
        if (isTooNew) throw new Error(`journal format ${version} needs a newer Headway`);
        return end();
      }
      if (isTooNew || isLiveOnly(envelope)) return undefined;
      const parsed = KNOWN_TYPES.has(envelope.type) ? AgentEvent.safeParse(value) : undefined;
      const event = parsed?.data;
      // Streams may be appended to one another. A journal is one session, even if it began as another's fork.
      const streamed = event?.type === 'run_start' && envelope.id === 0 ? event.session_id : session;
      const whole = streamed === session ? undefined : end();
      session = streamed;
      chain.add(envelope, event);
      if (parsed?.error) throw parsed.error;
      return whole;
    },
  };
}

export const headway: Format = {
  name: 'headway',
  title: 'Headway',
  recognises: (value) => Header.safeParse(value).success || Start.safeParse(value).success,
  open,
};
