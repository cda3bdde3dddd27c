import type { EventOf } from '../protocol/events';
import type { PermissionMode } from '../protocol/outcome';
import { levelSentence } from './chat-ending';
import type { ChatItem, ChatSummary, GuardItem, ItemBody, Wait } from './chat-items';
import { namingSettings } from './editor-words';
import { dollars, tokens } from './words';

export const MODES: Record<PermissionMode, { label: string; hint: string }> = {
  default: { label: 'Ask first', hint: 'Asks before edits and commands' },
  'accept-edits': { label: 'Accept edits', hint: 'Edits files freely, and asks before commands' },
  plan: { label: 'Plan', hint: 'Changes nothing until you approve a plan' },
  bypass: { label: 'Bypass', hint: 'Edits and runs commands without asking' },
};

const GUARD_ACTIONS: Record<EventOf<'guard'>['action'], string> = {
  remind: 'Guard reminder',
  refuse: 'Guard refused',
  wrap_up: 'Guard wrap-up',
  rescue: 'Guard gave a fresh start',
  pause: 'Guard paused',
  stop: 'Guard stopped',
};

export function guardTitle({ findings: [strongest] }: GuardItem): string {
  if (strongest?.rule === 'readiness' && strongest.action === 'refuse') return 'Answer sent back';
  return GUARD_ACTIONS[strongest?.action ?? 'remind'];
}

export function noticeOf(event: EventOf<'mode' | 'compaction' | 'retry' | 'warning'>): ItemBody {
  const notice = (text: string, detail?: string): ItemBody => ({
    kind: 'notice',
    topic: event.type,
    text,
    detail,
  });
  switch (event.type) {
    case 'mode':
      return notice(
        `${event.plan === undefined ? '' : 'Plan approved. '}Mode: ${MODES[event.mode].label}`,
        event.plan,
      );
    case 'compaction': {
      const start = event.attempt ? `Changes taken back. Attempt ${event.attempt}` : 'Fresh start';
      const what =
        event.rescue === undefined ? 'Context compacted' : `${start} with ${event.rescue}: context`;
      return notice(
        `${what} from ${tokens(event.tokens_before)} to ${tokens(event.tokens_after)} tokens`,
        event.text,
      );
    }
    case 'retry':
      return notice(
        `Retry ${event.attempt} after ${Math.ceil(event.delay_ms / 1000)} s: ${namingSettings(event.reason)}`,
      );
    case 'warning':
      return notice(event.message);
  }
}

/** What the person's words in a call's result were. */
export function captionOf({ tool, refusal }: EventOf<'tool_result'>): string {
  if (tool === 'exit_plan_mode') return 'Your comments on the plan';
  return refusal ? 'Your reason for rejecting' : 'Your answer';
}

/** Such as `Waiting for localhost:8080 · 1m 5s · try 2`. */
export function waitWords({ host = 'the model', ms, retries }: Wait): string {
  const seconds = Math.floor(ms / 1000);
  const time = `${seconds < 60 ? '' : `${Math.floor(seconds / 60)}m `}${seconds % 60}s`;
  return `Waiting for ${host} · ${time}${retries > 0 ? ` · try ${retries + 1}` : ''}`;
}

/** An unknown price is never shown as nothing. */
export function costOf({ cost, unpriced }: ChatSummary): string {
  if (unpriced && cost === 0) return 'cost unknown';
  return `${unpriced ? 'at least ' : ''}${dollars(cost)}`;
}

const SPOKEN_CHARS = 500;

/** What a screen reader is told of changed items: whole replies and outcomes, never fragments. */
export function announcement(items: ChatItem[]): string {
  const sentences = items.flatMap((item) => {
    if (item.parent !== undefined) return [];
    if (item.kind === 'reply' && !item.streaming && item.text)
      return `${item.isCutOff ? 'Cut off: ' : ''}${item.text.slice(0, SPOKEN_CHARS)}`;
    if (item.kind === 'guard') return `${guardTitle(item)}: ${item.findings[0]?.sentence ?? ''}`;
    if (item.kind === 'notice') return item.text;
    return item.kind === 'ending' && !item.isPast
      ? [`${item.title}.`, item.reason, levelSentence(item)].filter(Boolean)
      : [];
  });
  return sentences.join(' ').replaceAll('`', '');
}
