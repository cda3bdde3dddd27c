import '@vscode/codicons/dist/codicon.css';
import './base.css';
import './transcript.css';
import './composer.css';
import './prompt.css';
import { render, type VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { type ChatItem, EMPTY_SUMMARY } from '../../../shared/views/chat-items';
import { announcement } from '../../../shared/views/chat-words';
import type { ViewStatus } from '../../view/messages';
import { CheckOffer } from './check-offer';
import { Composer } from './composer';
import { useTyped } from './draft';
import { post, useHost } from './host';
import { IconButton } from './parts';
import { PROMPT_TITLES, PromptCard } from './prompt';
import { Queue } from './queue';
import { Rows } from './rows';
import { useFollowing } from './scroll';
import { useSettled } from './settled';
import { Spend, Todos } from './summary';
import { Welcome } from './welcome';
import { Working } from './working';

function merged(items: ChatItem[], changes: ChatItem[]): ChatItem[] {
  const byIndex = new Map([...items, ...changes].map((item) => [item.index, item]));
  return [...byIndex.values()].sort((a, b) => a.index - b.index);
}

/** Before the first task, and after one that changed files. */
function wantsCheck(items: ChatItem[]): boolean {
  const last = items.at(-1);
  return !last || (last.kind === 'ending' && Boolean(last.result?.files_changed.length));
}

/** In a browser, the editor takes any X with Ctrl for Cut, and does not look for its key binding. */
function stopOnKey({ ctrlKey, shiftKey, altKey, code, key }: KeyboardEvent): void {
  const isX = /^[a-z]$/i.test(key) ? key.toLowerCase() === 'x' : code === 'KeyX';
  if (ctrlKey && shiftKey && altKey && isX) post({ type: 'stop' });
}

function Chat(): VNode {
  const [page, setPage] = useState({
    items: [] as ChatItem[],
    earlier: 0,
    summary: EMPTY_SUMMARY,
    resets: 0,
  });
  const [status, setStatus] = useState<ViewStatus>();
  const [spoken, setSpoken] = useState('');
  const { scroller, following, follow, hold } = useFollowing();
  const { items, earlier, summary, resets } = page;
  const [prompt] = status?.prompts ?? [];
  const typed = useTyped();
  const settled = useSettled(status?.prompts);

  useHost((message) => {
    if (message.type === 'status') setStatus(message.status);
    if (message.type !== 'items') return;
    const { reset } = message;
    if (reset) follow();
    else if (message.earlier < earlier) hold();
    else setSpoken((old) => announcement(message.items) || old);
    setPage((old) => ({
      ...message,
      items: merged(reset ? [] : old.items, message.items),
      resets: old.resets + Number(reset),
    }));
  });
  useLayoutEffect(() => post({ type: 'ready' }), []);

  return (
    <>
      <main ref={scroller} aria-label="Conversation" tabIndex={0}>
        <div class="transcript">
          {earlier > 0 && (
            <button class="link earlier" onClick={() => post({ type: 'earlier' })}>
              Show earlier
            </button>
          )}
          {status && !status.running && items.length === 0 && (
            <Welcome hasModel={status.model !== undefined} />
          )}
          <Rows key={resets} items={items} waiting={prompt !== undefined} />
          {status?.suggestedCheck && status.model && wantsCheck(items) && (
            <CheckOffer command={status.suggestedCheck} />
          )}
          {status && <Queue queued={status.queued} />}
          {status?.prompts.map((each) => (
            <PromptCard key={each.id} prompt={each} field={typed.card(each.id)} settled={settled} />
          ))}
          {status?.running && !prompt && <Working summary={summary} />}
        </div>
      </main>
      <footer>
        {!following &&
          (prompt ? (
            <button class="button primary latest" onClick={follow}>
              Waiting for you
            </button>
          ) : (
            <IconButton icon="arrow-down" label="Go to the latest" look="latest" onClick={follow} />
          ))}
        {summary.todos.length > 0 && <Todos todos={summary.todos} />}
        <Composer
          status={status}
          draft={typed.box}
          problem={typed.problem}
          settled={settled}
          onSend={follow}
        />
        {summary.inputTokens + summary.outputTokens > 0 && <Spend {...summary} />}
      </footer>
      <div class="unseen" role="status">
        {spoken}
      </div>
      <div class="unseen" role="status">
        {prompt && <span key={prompt.id}>{PROMPT_TITLES[prompt.kind]}</span>}
      </div>
    </>
  );
}

addEventListener('keydown', stopOnKey);
const root = document.getElementById('root');
if (root) render(<Chat />, root);
