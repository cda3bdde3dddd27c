import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PermissionMode } from '../../../shared/protocol/outcome';
import { mentionAt, skillAt } from '../../../shared/views/chat-mentions';
import { MODES } from '../../../shared/views/chat-words';
import type { Suggestion, ViewStatus } from '../../view/messages';
import { Chips, imageChip, SuggestionList } from './chips';
import { useDraft } from './draft';
import { post, useHost } from './host';
import { IconButton, isSubmit } from './parts';

export const focusComposer = (): void => document.getElementById('message')?.focus();

/** While a prompt waits, a message answers it. */
const ANSWERING = {
  question: 'Answer the question…',
  approval: 'Reject, and say what to do instead…',
  plan: 'Send the plan back with comments…',
  pause: 'Give a hint…',
};

function placeholder(status?: ViewStatus): string {
  const [prompt] = status?.prompts ?? [];
  if (prompt) return ANSWERING[prompt.kind];
  return status?.running ? 'Steer the run…' : 'Describe a task. @ adds context, / a skill.';
}

/** What is being completed at the caret, with its `@` or `/`. */
function queryAt(text: string, caret: number): string | undefined {
  const [mention, skill] = [mentionAt(text, caret), skillAt(text, caret)];
  if (skill !== undefined) return `/${skill}`;
  return mention === undefined ? undefined : `@${mention}`;
}

function Settings({ mode, model }: ViewStatus): VNode {
  return (
    <>
      <select
        class={mode === 'bypass' ? 'warn' : ''}
        aria-label="Permission mode"
        title={MODES[mode].hint}
        value={mode}
        onChange={(event) => post({ type: 'mode', mode: event.currentTarget.value as PermissionMode })}
      >
        {Object.entries(MODES).map(([value, { label, hint }]) => (
          <option value={value} title={hint}>
            {label}
          </option>
        ))}
      </select>
      <button class="model clip" title="Change the model" onClick={() => post({ type: 'chooseModel' })}>
        <span class="unseen">Model: </span>
        {model ?? 'No model'}
      </button>
    </>
  );
}

export function Composer({ status, onSend }: { status?: ViewStatus; onSend: () => void }): VNode {
  const draft = useDraft();
  const box = useRef<HTMLTextAreaElement>(null);
  const nextCaret = useRef<number | undefined>(undefined);
  const [query, setQuery] = useState<string>();
  const [offer, setOffer] = useState<{ query?: string; items: Suggestion[] }>({ items: [] });
  const [active, setActive] = useState(0);
  const offered = query === undefined ? [] : offer.items;

  useHost((message) => {
    if (message.type === 'focus') {
      if (message.chips.length > 0) draft.attach(message.chips);
      focusComposer();
    } else if (message.type === 'suggestions' && message.query === query) {
      setOffer(message);
      setActive(0);
    }
  });
  useLayoutEffect(() => {
    if (query === undefined) setOffer({ items: [] });
    else post({ type: 'suggest', query });
  }, [query]);
  useLayoutEffect(() => {
    if (nextCaret.current !== undefined) box.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  });

  /** Replaces the `length` characters before the caret. */
  function replaceTyped(length: number, replacement: string): void {
    const caret = box.current?.selectionStart ?? 0;
    nextCaret.current = caret - length + replacement.length;
    draft.change(({ text }) => ({ text: text.slice(0, caret - length) + replacement + text.slice(caret) }));
    focusComposer();
  }

  function pick(item: Suggestion): void {
    const { length } = query ?? '';
    if (item.kind === 'skill') replaceTyped(length, `/${item.label} `);
    else {
      replaceTyped(length, item.kind === 'file' ? `${item.label} ` : '');
      draft.attach([item]);
    }
    setQuery(undefined);
  }

  function startMention(): void {
    replaceTyped(0, /\S$/.test(draft.text.slice(0, box.current?.selectionStart)) ? ' @' : '@');
    setQuery('@');
  }

  function send(): void {
    setQuery(undefined);
    draft.send();
    onSend();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const { key } = event;
    const item = offered[active];
    if (item && (key === 'ArrowDown' || key === 'ArrowUp'))
      setActive((active + (key === 'ArrowDown' ? 1 : offered.length - 1)) % offered.length);
    else if (item && (isSubmit(event) || key === 'Tab')) pick(item);
    else if (item && key === 'Escape') setQuery(undefined);
    else if (isSubmit(event)) send();
    else {
      if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) setQuery(undefined);
      return;
    }
    event.preventDefault();
  }

  function onPaste(event: ClipboardEvent): void {
    const images = [...(event.clipboardData?.files ?? [])].filter(({ type }) => type.startsWith('image/'));
    // Office programs put a picture of copied text beside the text.
    if (images.length === 0 || event.clipboardData?.getData('text/plain')) return;
    event.preventDefault();
    void Promise.all(images.map(imageChip)).then(draft.attach);
  }

  return (
    <div class="composer">
      {offered.length > 0 && <SuggestionList items={offered} active={active} onPick={pick} />}
      {draft.problem && (
        <p class="bad problem" role="alert">
          Not sent. {draft.problem}
        </p>
      )}
      {draft.chips.length > 0 && (
        <Chips
          chips={draft.chips}
          onRemove={(chip) => {
            draft.change(({ chips }) => ({ chips: chips.filter((other) => other !== chip) }));
            focusComposer();
          }}
        />
      )}
      <textarea
        id="message"
        ref={box}
        rows={2}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={offered.length > 0 ? 'suggestions' : undefined}
        aria-activedescendant={offered.length > 0 ? `suggestion-${active}` : undefined}
        placeholder={placeholder(status)}
        value={draft.text}
        onInput={({ currentTarget: { value, selectionStart } }) => {
          draft.change(() => ({ text: value }));
          setQuery(queryAt(value, selectionStart));
        }}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onClick={() => setQuery(undefined)}
        onBlur={() => setQuery(undefined)}
      />
      <div class="toolbar">
        <IconButton icon="mention" label="Add context" onClick={startMention} />
        {status && <Settings {...status} />}
        {status?.running && (
          <IconButton icon="debug-stop" label="Stop" look="stop" onClick={() => post({ type: 'stop' })} />
        )}
        <IconButton icon="arrow-up" label="Send" look="primary" disabled={!draft.canSend} onClick={send} />
      </div>
    </div>
  );
}
