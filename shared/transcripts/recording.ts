import type { RecordedCall } from './format';
import type { Usage } from '../protocol/messages';
import { addUsage } from '../protocol/stream';
import { timeOf } from './fields';
import type { TranscriptRun, TranscriptTurn } from './format';
import { type CallResult, recordedCall, turnOf } from './turns';

export type Result = CallResult & Pick<RecordedCall, 'seconds' | 'changed' | 'role'>;

type CallId = string | number | undefined;

export interface OpenCall {
  tool: string;
  args: unknown;
  result?: Result;
}

/** A model reply that later lines may still add to. */
export interface OpenReply extends Omit<TranscriptTurn, 'steps'> {
  calls: OpenCall[];
}

type Preamble = Pick<TranscriptTurn, 'user' | 'afterMessage' | 'afterCompaction'>;

/** Gathers a run from a log that spreads each reply, its calls and their results over several lines. */
export class Recording {
  id: string | undefined;
  cwd: string | undefined;
  private readonly replies: OpenReply[] = [];
  private readonly calls = new Map<CallId, OpenCall>();
  /** What has happened to each agent since its last reply. */
  private readonly preambles = new Map<string | undefined, Preamble>();

  get last(): OpenReply | undefined {
    return this.replies.at(-1);
  }

  message(text: string | undefined, agent?: string): void {
    const before = this.preambles.get(agent);
    const user = [before?.user, text].filter(Boolean).join('\n\n') || undefined;
    this.preambles.set(agent, { ...before, user, afterMessage: true });
  }

  compacted(agent?: string): void {
    this.preambles.set(agent, { ...this.preambles.get(agent), afterCompaction: true });
  }

  reply(about: { agent?: string; model?: string; timestamp?: string } = {}): OpenReply {
    const { agent, model, timestamp } = about;
    const at = timeOf(timestamp);
    const reply = { text: '', calls: [], agent, model, at, ...this.preambles.get(agent) };
    this.preambles.delete(agent);
    this.replies.push(reply);
    return reply;
  }

  /** A call that is logged again within its reply counts once. */
  call(reply: OpenReply, id: CallId, tool: string, args: unknown): OpenCall {
    const known = this.find(id);
    if (known && reply.calls.includes(known)) return Object.assign(known, { args });
    const call = { tool, args };
    reply.calls.push(call);
    this.name(call, id);
    return call;
  }

  /** Puts the calls that one call made in its place. */
  expand(call: OpenCall, made: OpenCall[]): void {
    const calls = this.replies.findLast((reply) => reply.calls.includes(call))?.calls;
    calls?.splice(calls.indexOf(call), 1, ...made);
  }

  /** Lets `find` know the call by this id. It may have several. */
  name(call: OpenCall, id: CallId): void {
    if (id !== undefined) this.calls.set(id, call);
  }

  find(id: CallId): OpenCall | undefined {
    return this.calls.get(id);
  }

  /** Nothing, if the model never replied. */
  run(): TranscriptRun | undefined {
    const turns = this.replies.map(({ text, calls, ...more }) => turnOf(text, calls.map(closed), more));
    return turns.length ? { id: this.id, cwd: this.cwd, turns } : undefined;
  }
}

function closed({ tool, args, result }: OpenCall): RecordedCall {
  const step = recordedCall(tool, args, result);
  if (result?.seconds !== undefined) step.seconds = result.seconds;
  if (result?.changed) step.changed = result.changed;
  if (result?.role) step.role = result.role;
  return step;
}

export function say(reply: OpenReply, text: string): void {
  if (text) reply.text += reply.text ? `\n${text}` : text;
}

export function spend(reply: OpenReply, usage: Usage): void {
  reply.usage = reply.usage ? addUsage(reply.usage, usage) : usage;
}
