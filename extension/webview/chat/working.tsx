import type { VNode } from 'preact';
import type { ChatSummary } from '../../../shared/views/chat-items';
import { Icon } from './parts';

export function Working(_props: { summary: ChatSummary }): VNode {
  return (
    <div class="line muted working">
      <Icon name="loading" /> Working…
    </div>
  );
}
