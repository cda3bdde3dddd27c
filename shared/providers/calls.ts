import { isObject, parseJson } from '../protocol/json';
import type { ToolCall } from '../protocol/messages';

/** A piece of a streamed call. Any field may be missing. */
export interface CallPart {
  index?: number | null;
  id?: string | null;
  name?: string | null;
  /** A piece of JSON text; from some servers, the finished value. */
  arguments?: unknown;
  signature?: string | null;
}

/** Joins pieces into calls, in the order in which they began. */
export class CallAssembler {
  readonly calls: ToolCall[] = [];
  private readonly byIndex = new Map<number, ToolCall>();
  private readonly byId = new Map<string, ToolCall>();
  private latest: ToolCall | undefined;
  /** A name that came alone. Only what follows shows whether it was an echo or the next call's. */
  private loneName = '';

  add(part: CallPart): void {
    const given = part.arguments ?? '';
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    let call = this.candidateFor(part);
    if (!call || beginsAnother(call, part, text)) {
      if (!part.id && !part.name && !text) return;
      call = { id: '', name: part.name || part.id ? '' : this.loneName, arguments: '' };
      this.calls.push(call);
    }
    call.id ||= part.id ?? '';
    call.name ||= part.name ?? '';
    // Some servers open with a placeholder, and send the real arguments after it.
    call.arguments = call.arguments === '{}' && text.startsWith('{') ? text : call.arguments + text;
    this.loneName = text ? '' : (part.name ?? '');
    if (part.signature) call.signature = part.signature;
    if (typeof part.index === 'number') this.byIndex.set(part.index, call);
    if (part.id) this.byId.set(part.id, call);
    this.latest = call;
  }

  private candidateFor({ index, id, name }: CallPart): ToolCall | undefined {
    const sameId = id ? this.byId.get(id) : undefined;
    if (typeof index !== 'number') return sameId ?? this.latest;
    const atIndex = this.byIndex.get(index);
    if (atIndex) return !name && atIndex.id !== id ? (sameId ?? atIndex) : atIndex;
    // A new index with no name, while a call is open, is a server that numbers chunks and not calls.
    const open = this.latest?.name && !isWhole(this.latest.arguments) ? this.latest : undefined;
    return name ? undefined : id ? sameId : open;
  }
}

function beginsAnother(call: ToolCall, { id, name }: CallPart, text: string): boolean {
  const otherId = Boolean(id && call.id && id !== call.id);
  if (name && call.name && (otherId || name !== call.name)) return true;
  // Labels may be missing, reused or made up for each chunk, but nothing can follow whole arguments.
  const opens = otherId || (call.arguments !== '{}' && text.trimStart().startsWith('{'));
  return opens && isWhole(call.arguments);
}

function isWhole(text: string): boolean {
  return text.trimEnd().endsWith('}') && isObject(parseJson(text));
}
