import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ChatSummary, Wait } from '../../../shared/views/chat-items';
import { waitWords } from '../../../shared/views/chat-words';
import { Icon } from './parts';

const TICK_MS = 500;

/** Counts on from the host's figure, since a remote host's clock need not agree with the page's. */
function Waiting({ wait }: { wait: Wait }): VNode {
  const received = useMemo(() => Date.now(), [wait]);
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return <span class="verbatim">{waitWords({ ...wait, ms: wait.ms + Date.now() - received })}</span>;
}

export function Working({ summary: { wait } }: { summary: ChatSummary }): VNode {
  return (
    <div class="line muted working">
      <Icon name="loading" /> {wait ? <Waiting wait={wait} /> : 'Working…'}
    </div>
  );
}
