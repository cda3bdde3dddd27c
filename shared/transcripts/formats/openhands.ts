import * as z from 'zod';
import { ChatCall, ChatResponse, spendOf } from '../chat';
import { Amount, Anything, maybe, Text } from '../fields';
import type { Format, RunReader, TranscriptRun, TranscriptTurn } from '../format';
import { isNudge } from '../harness';
import { type OpenReply, Recording } from '../recording';
import { type CallResult, REJECTED, textOf } from '../turns';

const Fields = maybe(z.record(z.string(), z.unknown()));
const Exit = z.object({ exit_code: Amount });
const Choice = z.object({ message: z.object({ content: Anything, tool_calls: maybe(z.array(ChatCall)) }) });

/** An action or an observation, up to version 0.x. */
const OldEvent = z.object({
  id: Amount,
  source: Text,
  timestamp: Text,
  action: Text,
  args: Fields,
  observation: Text,
  cause: Amount,
  content: Text,
  extras: maybe(Exit.extend({ metadata: maybe(Exit) })),
  llm_metrics: maybe(z.object({ accumulated_cost: Amount })),
  tool_call_metadata: maybe(
    z.object({
      function_name: Text,
      tool_call_id: Text,
      total_calls_in_response: Amount,
      model_response: maybe(ChatResponse.extend({ choices: maybe(z.array(Choice)) })),
    }),
  ),
});
const SdkEvent = z.object({
  kind: z.string(),
  id: Text,
  source: Text,
  timestamp: Text,
  llm_message: maybe(z.object({ content: Anything })),
  llm_response_id: Text,
  thought: Anything,
  tool_name: Text,
  tool_call_id: Text,
  tool_call: maybe(z.object({ arguments: Anything })),
  action: Anything,
  action_id: Text,
  observation: maybe(
    Exit.extend({ content: Anything, output: Text, is_error: maybe(z.boolean()), metadata: maybe(Exit) }),
  ),
  rejection_reason: Text,
  error: Text,
});
const OldMark = z.object({ id: z.number(), source: z.enum(['agent', 'user', 'environment']) });
const Mark = z.union([
  OldMark.extend({ action: z.string(), args: z.object({}) }),
  OldMark.extend({ observation: z.string(), extras: z.object({}) }),
  z.object({ kind: z.string().regex(/^[A-Z]\w+Event$/), id: z.string(), timestamp: z.string() }),
]);
/** A line of an evaluation's output, or a page of the server's events. */
const Holder = z.object({
  instance_id: Text,
  history: maybe(z.array(z.unknown())),
  events: maybe(z.array(z.unknown())),
});

const NO_REPLY = /^(?:system|recall|change_agent_state|null)$/;

export const isOpenHandsEvent = (value: unknown): boolean => Mark.safeParse(value).success;

export const openHands: Format = {
  name: 'openhands',
  title: 'OpenHands',
  recognises: (value) => isOpenHandsEvent(listOf(value)?.events[0] ?? value),
  open(): RunReader {
    const lines = new Events();
    return {
      add({ value }) {
        const list = listOf(value);
        if (!list) {
          lines.add(value);
          return undefined;
        }
        const whole = new Events();
        for (const event of list.events) whole.add(event);
        return { id: list.id, turns: whole.turns() };
      },
      end: (): TranscriptRun | undefined => (lines.seen ? { turns: lines.turns() } : undefined),
    };
  },
};

/** The oldest histories hold pairs of an action and its observation. */
function listOf(value: unknown): { id?: string; events: unknown[] } | undefined {
  if (Array.isArray(value)) return { events: value.flat() };
  const { instance_id, history, events = history } = Holder.safeParse(value).data ?? {};
  return events && { id: instance_id, events: events.flat() };
}

class Events {
  seen = false;
  private readonly recording = new Recording();
  /** Of the last reply. The actions of one response share it. */
  private responseId?: string;
  private costSoFar = 0;

  add(value: unknown): void {
    if (typeof value === 'object' && value !== null && 'kind' in value) this.addSdk(SdkEvent.parse(value));
    else this.addOld(OldEvent.parse(value));
    this.seen = true;
  }

  turns(): TranscriptTurn[] {
    return this.recording.run()?.turns ?? [];
  }

  private addOld(event: z.infer<typeof OldEvent>): void {
    const { action, args = {}, tool_call_metadata: meta, extras, observation } = event;
    if (observation !== undefined && observation !== 'null')
      this.answer(event.cause ?? meta?.tool_call_id, {
        output: event.content ?? '',
        isError: observation === 'error' || event.content?.startsWith('ERROR:'),
        exitCode: finished(extras?.metadata?.exit_code ?? extras?.exit_code),
        refusal: observation === 'user_rejected' ? REJECTED : undefined,
      });
    if (action === undefined || NO_REPLY.test(action)) return;
    if (action === 'condensation') this.recording.compacted();
    else if (event.source === 'user' && action === 'message') this.heard(textOf(args.content));
    else if (event.source === 'agent') this.addOldAction(event, action);
  }

  private addOldAction(event: z.infer<typeof OldEvent>, action: string): void {
    const { tool_call_metadata: meta, timestamp } = event;
    const { thought, ...args } = event.args ?? {};
    const response = meta?.model_response;
    const message = response?.choices?.[0]?.message;
    const reply = this.reply(
      meta?.total_calls_in_response === 1 ? undefined : response?.id,
      textOf(action === 'message' ? args.content : (message?.content ?? thought)),
      timestamp,
    );
    if (reply.calls.length === 0) Object.assign(reply, { model: response?.model }, spendOf(response?.usage));
    const total = event.llm_metrics?.accumulated_cost ?? 0;
    if (total > this.costSoFar) {
      reply.cost = (reply.cost ?? 0) + total - this.costSoFar;
      this.costSoFar = total;
    }
    if (action === 'message') return;
    // The event's own arguments are a translation, which can lack what an edit wrote.
    const asked = message?.tool_calls?.find(({ id }) => id === meta?.tool_call_id)?.function;
    const call = this.recording.call(reply, event.id, asked?.name ?? action, asked?.arguments ?? args);
    this.recording.name(call, meta?.tool_call_id);
  }

  private addSdk(event: z.infer<typeof SdkEvent>): void {
    const { kind, observation, action_id, tool_call_id, error, rejection_reason, timestamp } = event;
    if (kind === 'Condensation') this.recording.compacted();
    else if (kind === 'MessageEvent') {
      const text = textOf(event.llm_message?.content);
      if (event.source === 'agent') this.reply(undefined, text, timestamp);
      else if (event.source === 'user') this.heard(text);
    } else if (kind === 'ActionEvent') {
      const reply = this.reply(event.llm_response_id, textOf(event.thought), timestamp);
      const args = event.tool_call?.arguments ?? event.action;
      this.recording.name(
        this.recording.call(reply, event.id, event.tool_name ?? 'unknown', args),
        tool_call_id,
      );
    } else
      this.answer(action_id ?? tool_call_id, {
        output: rejection_reason ?? error ?? observation?.output ?? textOf(observation?.content),
        isError: error !== undefined || observation?.is_error,
        exitCode: finished(observation?.exit_code ?? observation?.metadata?.exit_code),
        refusal: kind === 'UserRejectObservation' ? REJECTED : undefined,
      });
  }

  private heard(text: string): void {
    if (!isNudge(text)) this.recording.message(text);
  }

  private reply(id: string | undefined, text: string, timestamp?: string): OpenReply {
    const { last } = this.recording;
    if (id && last && id === this.responseId) return last;
    this.responseId = id;
    return Object.assign(this.recording.reply({ timestamp }), { text });
  }

  private answer(id: string | number | undefined, result: CallResult): void {
    const call = this.recording.find(id);
    if (call) call.result ??= result;
  }
}

/** -1 stands for a command that is still running. */
const finished = (code?: number): number | undefined => (code === -1 ? undefined : code);
