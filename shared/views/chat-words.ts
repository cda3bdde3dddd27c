import type { PermissionMode } from '../protocol/outcome';
import type { ChatItem, ChatSummary, EndingItem } from './chat-items';
import { dollars } from './words';

export const MODES: Record<PermissionMode, { label: string; hint: string }> = {
  default: { label: 'Ask first', hint: 'Asks before edits and commands' },
  'accept-edits': { label: 'Accept edits', hint: 'Edits files freely, and asks before commands' },
  plan: { label: 'Plan', hint: 'Changes nothing until you approve a plan' },
  bypass: { label: 'Bypass', hint: 'Edits and runs commands without asking' },
};

const ENDINGS: Record<EndingItem['ending'], string> = {
  success: 'Finished',
  error_provider: 'The model could not be used',
  error_internal: 'Headway failed',
  error_stuck: 'Stopped: stuck',
  error_blocked: 'Stopped: blocked',
  error_unverified: 'Not verified',
  error_budget: 'Stopped: out of budget',
  error_interrupted: 'Stopped',
  lost: 'This run was cut off',
};

export const endingTitle = ({ ending }: EndingItem): string => ENDINGS[ending];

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
    if (item.kind === 'reply' && !item.streaming) return item.text.slice(0, SPOKEN_CHARS) || [];
    if (item.kind === 'guard') return `Guard: ${item.findings[0]?.message ?? ''}`;
    if (item.kind === 'notice') return item.text;
    return item.kind === 'ending' ? `${endingTitle(item)}. ${item.reason}` : [];
  });
  return sentences.join(' ');
}
