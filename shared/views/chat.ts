import type { Entry } from '../protocol/entry';
import type { EventOf } from '../protocol/events';
import { MAIN_AGENT } from '../protocol/stream';
import { splitAttachments } from './chat-attachments';
import { endingOf, LOST_ENDING } from './chat-ending';
import { GuardSentences } from './chat-guard';
import { type ChatItem, type ChatSummary, EMPTY_SUMMARY, type ItemBody, type ToolItem } from './chat-items';
import { Waits } from './chat-waits';
import { captionOf, noticeOf } from './chat-words';

/** How much of a running command's output is kept, from its end. */
const LIVE_OUTPUT_CHARS = 8_000;
const STRONGEST_FIRST = ['stop', 'pause', 'rescue', 'wrap_up', 'refuse', 'remind'];

type ItemOf<Kind> = Extract<ChatItem, { kind: Kind }>;

/** The indexes of what one agent's current turn may still change. */
interface Turn {
  reply?: number;
  guard?: number;
}

/** Folds a session's entries into the rows of a chat, and remembers which rows changed. */
export class Transcript {
  readonly items: ChatItem[] = [];
  private totals = EMPTY_SUMMARY;
  private readonly waits = new Waits();
  private readonly sentences = new GuardSentences();
  private readonly changed = new Set<number>();
  private readonly turns = new Map<string, Turn>();
  /** The calls and checks that are running. */
  private readonly running = new Map<string, number>();
  private readonly parents = new Map<string, number | undefined>();
  private inRun = false;
  private ending: number | undefined;
  private runStart: number | undefined;
  /** The main agent's request that has not yet shown anything. */
  private request: number | undefined;

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.add(entry);
    this.changed.clear();
  }

  get summary(): ChatSummary {
    return { ...this.totals, wait: this.waits.at(Date.now()) };
  }

  /** The items that are new or different since the last call, in order. */
  takeChanges(): ChatItem[] {
    const indexes = [...this.changed].sort((a, b) => a - b);
    this.changed.clear();
    return indexes.flatMap((index) => this.items[index] ?? []);
  }

  /** Where a page of `size` items that ends before `end` starts. A subagent's items come with their call. */
  pageStart(end: number, size: number): number {
    let start = Math.max(0, end - size);
    for (let index = end - 1; index >= start; index--)
      start = Math.min(start, this.items[index]?.parent ?? start);
    return start;
  }

  /** Says so if the last run has no ending, as after a crash. For when nothing is running. */
  closeLostRun(): void {
    if (this.inRun) this.endRun(LOST_ENDING);
  }

  add(entry: Entry): void {
    const { id, event } = entry;
    this.waits.add(entry);
    switch (event.type) {
      case 'run_start':
        this.closeLostRun();
        this.update<'ending'>(this.ending, () => ({ isPast: true }));
        this.inRun = true;
        this.runStart = id;
        break;
      case 'agent_start':
        if (event.call_id !== undefined) this.parents.set(event.agent, this.running.get(event.call_id));
        break;
      case 'user':
        // A subagent's task is already its call's subject.
        if (event.agent !== MAIN_AGENT) break;
        this.push(
          { kind: 'user', ...splitAttachments(event.text), images: event.images?.length ?? 0 },
          MAIN_AGENT,
          this.runStart ?? id,
        );
        this.runStart = undefined;
        break;
      case 'request':
        this.stopStreaming(event.agent);
        this.turns.set(event.agent, {});
        // A retried run begins with no message.
        this.runStart = undefined;
        if (event.agent === MAIN_AGENT) this.request = event.purpose === 'turn' ? id : undefined;
        break;
      case 'delta':
        this.setReply(event.agent, (old) => ({ [event.kind]: old[event.kind] + event.text }));
        break;
      case 'cut_off':
        this.endReply(event, true);
        break;
      case 'reply':
        this.reply(event);
        break;
      case 'tool_start': {
        const index = this.items.length;
        this.sentences.addCall(event, () => this.items[index] as ToolItem);
        this.start(event.call_id, event.agent, event.tool, event.subject);
        break;
      }
      case 'tool_output':
        this.update<'tool'>(this.running.get(event.call_id), ({ output }) => ({
          output: (output + event.text).slice(-LIVE_OUTPUT_CHARS),
        }));
        break;
      case 'tool_result':
        this.toolResult(event);
        break;
      case 'check_start':
        this.start(`check ${event.command}`, MAIN_AGENT, 'check', event.command);
        break;
      case 'check':
        this.finish(`check ${event.command}`, {
          tool: event.baseline ? 'baseline' : 'check',
          status: event.passed ? 'ok' : 'error',
          output: event.output,
          durationMs: event.duration_ms,
        });
        break;
      case 'experiment':
        this.start('experiment', MAIN_AGENT, 'experiment', `without ${event.paths.join(', ')}`);
        this.finish('experiment', { status: event.passed ? 'ok' : 'error', durationMs: event.duration_ms });
        break;
      case 'guard':
        this.guard(event);
        break;
      case 'todos':
        if (event.agent === MAIN_AGENT) this.totals = { ...this.totals, todos: event.todos };
        break;
      case 'mode':
      case 'compaction':
      case 'retry':
      case 'warning':
        this.push(noticeOf(event), 'agent' in event ? event.agent : MAIN_AGENT);
        break;
      case 'rewind':
        // Going back to a turn leaves the start of its run without an ending, and nothing was lost.
        this.endRun();
        break;
      case 'result':
        this.endRun(endingOf(event));
        break;
      default:
    }
  }

  private push(body: ItemBody, agent = MAIN_AGENT, rewindTo?: number): number {
    const index = this.items.length;
    this.items.push({ ...body, index, parent: this.parents.get(agent), rewindTo });
    this.changed.add(index);
    return index;
  }

  /** The first thing that a turn shows carries the way back to it. */
  private pushInTurn(body: ItemBody, agent: string): number {
    if (agent !== MAIN_AGENT) return this.push(body, agent);
    const { request } = this;
    this.request = undefined;
    return this.push(body, agent, request);
  }

  private update<Kind extends ChatItem['kind']>(
    index: number | undefined,
    change: (old: ItemOf<Kind>) => Partial<ItemOf<Kind>>,
  ): void {
    if (index === undefined) return;
    const old = this.items[index] as ItemOf<Kind>;
    this.items[index] = { ...old, ...change(old) };
    this.changed.add(index);
  }

  private turnOf(agent: string): Turn {
    const turn = this.turns.get(agent) ?? {};
    this.turns.set(agent, turn);
    return turn;
  }

  private setReply(agent: string, change: (old: ItemOf<'reply'>) => Partial<ItemOf<'reply'>>): void {
    const turn = this.turnOf(agent);
    turn.reply ??= this.pushInTurn({ kind: 'reply', text: '', reasoning: '', streaming: true }, agent);
    this.update(turn.reply, change);
  }

  private stopStreaming(agent: string, isCutOff = true): void {
    const turn = this.turnOf(agent);
    this.update<'reply'>(turn.reply, () => ({ streaming: false, isCutOff }));
    turn.reply = undefined;
  }

  private endReply({ agent, text, reasoning }: EventOf<'reply' | 'cut_off'>, isCutOff: boolean): void {
    const thoughts = reasoning.flatMap((part) => part.text.trim() || []).join('\n\n');
    if (text.trim() || thoughts || this.turnOf(agent).reply !== undefined)
      this.setReply(agent, () => ({ text: text.trim(), reasoning: thoughts }));
    this.stopStreaming(agent, isCutOff);
  }

  private reply(event: EventOf<'reply'>): void {
    const { purpose, usage, cost_usd, stop } = event;
    const { totals } = this;
    this.totals = {
      ...totals,
      inputTokens: totals.inputTokens + usage.input_tokens,
      cachedTokens: totals.cachedTokens + usage.cache_read_tokens,
      outputTokens: totals.outputTokens + usage.output_tokens,
      cost: totals.cost + (cost_usd ?? 0),
      unpriced: totals.unpriced || cost_usd === null,
    };
    if (purpose !== 'compaction') this.endReply(event, stop === 'length' || stop === 'cut');
  }

  /** A call that was cut off gets its result only when the session is resumed. */
  private toolResult(event: EventOf<'tool_result'>): void {
    const { kind: status, text: output, diff, exit_code: exitCode, refusal, changes, said } = event;
    const changed = changes.map(({ path }) => path);
    this.finish(event.call_id, {
      status,
      output,
      diff,
      exitCode,
      refusal,
      changed,
      durationMs: event.duration_ms,
    });
    // Never under a subagent's call, which folds shut.
    if (said && (said.text.trim() || said.images > 0))
      this.push({
        kind: 'user',
        ...splitAttachments(said.text),
        images: said.images,
        caption: captionOf(event),
      });
  }

  private start(key: string, agent: string, tool: string, subject: string): void {
    const call: ToolItem = { kind: 'tool', tool, subject, status: 'running', output: '', changed: [] };
    this.running.set(key, this.pushInTurn(call, agent));
  }

  private finish(key: string, outcome: Partial<ToolItem>): void {
    this.update<'tool'>(this.running.get(key), () => outcome);
    this.running.delete(key);
  }

  private guard(event: EventOf<'guard'>): void {
    const { agent, rule, action, message } = event;
    const sentence = this.sentences.of(event);
    const turn = this.turnOf(agent);
    turn.guard ??= this.push({ kind: 'guard', findings: [] }, agent);
    this.update<'guard'>(turn.guard, ({ findings }) => ({
      findings: [
        ...findings.filter((old) => old.message !== message),
        { rule, action, message, sentence },
      ].sort((a, b) => STRONGEST_FIRST.indexOf(a.action) - STRONGEST_FIRST.indexOf(b.action)),
    }));
  }

  private endRun(ending?: ItemBody): void {
    for (const agent of this.turns.keys()) this.stopStreaming(agent);
    for (const key of this.running.keys()) this.finish(key, { status: 'cancelled' });
    this.turns.clear();
    this.inRun = false;
    this.request = undefined;
    this.ending = ending && this.push(ending);
  }
}
