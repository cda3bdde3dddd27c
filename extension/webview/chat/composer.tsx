import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PermissionMode } from '../../../shared/protocol/outcome';
import { mentionAt, skillAt } from '../../../shared/views/chat-mentions';
import { MODES } from '../../../shared/views/chat-words';
import { isBlank } from '../../view/drafts';
import type { Suggestion, ViewStatus } from '../../view/messages';
import { Chips, pasteImages, SuggestionList } from './chips';
import type { Field } from './draft';
import { enterAnswers, EnterNote, placeholderFor } from './enter';
import { post, useHost } from './host';
import { IconButton, isSubmit } from './parts';
import { idsOf } from './settled';

export const focusComposer = (): void => document.getElementById('message')?.focus();

function placeholder(status?: ViewStatus): string {
  const [prompt] = status?.prompts ?? [];
  if (prompt) return placeholderFor(prompt);
  return status?.running ? 'Steer the run…' : 'Describe a task. @ adds context, / a skill.';
}

/** What is being completed at the caret, with its `@` or `/`. */
function queryAt(text: string, caret: number): string | undefined {
  const [mention, skill] = [mentionAt(text, caret), skillAt(text, caret)];
  if (skill !== undefined) return `/${skill}`;
  return mention === undefined ? undefined : `@${mention}`;
}

function Settings({ mode, model, models }: ViewStatus): VNode {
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
        {models?.inUse ?? model ?? 'No model'}
      </button>
    </>
  );
}

interface ComposerProps {
  status?: ViewStatus;
  draft: Field;
  /** Why the last message was not sent. */
  problem: string | undefined;
  /** False for a moment after a card has come or gone. */
  settled: boolean;
  onSend: () => void;
}

export function Composer({ status, draft, problem, settled, onSend }: ComposerProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const nextCaret = useRef<number | undefined>(undefined);
  const [query, setQuery] = useState<string>();
  const [offer, setOffer] = useState<{ query?: string; items: Suggestion[] }>({ items: [] });
  const [active, setActive] = useState(-1);
  const offered = query === undefined ? [] : offer.items;

  const [prompt] = status?.prompts ?? [];
  const cards = idsOf(status?.prompts);
  const begunUnder = useRef(cards);
  if (isBlank(draft)) begunUnder.current = cards;
  /** Whether the message was begun before the cards were as they are now. */
  const isOlder = begunUnder.current !== cards;
  const answers = prompt !== undefined && (!status?.running || enterAnswers(prompt, isOlder));
  const canSend = draft.canSend && (settled || !isOlder);
  const showsNote = prompt !== undefined && !isBlank(draft);

  useHost((message) => {
    if (message.type === 'focus') {
      if (message.chips.length > 0) draft.attach(message.chips);
      focusComposer();
    } else if (message.type === 'suggestions' && message.query === query) {
      setOffer(message);
      setActive(-1);
    }
  });
  useLayoutEffect(() => {
    setActive(-1);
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

  function send(asAnswer = answers): void {
    if (!canSend) return;
    setQuery(undefined);
    draft.send(asAnswer ? prompt?.id : undefined);
    onSend();
    focusComposer();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const { key } = event;
    const [first] = offered;
    const chosen = offered[active];
    if (first && key === 'ArrowDown') setActive((active + 1) % offered.length);
    else if (first && key === 'ArrowUp') setActive((active > 0 ? active : offered.length) - 1);
    else if (first && key === 'Tab' && !event.shiftKey) pick(chosen ?? first);
    else if (first && key === 'Escape') setQuery(undefined);
    else if (chosen && isSubmit(event)) pick(chosen);
    else if (isSubmit(event)) {
      // A key that is held down was pressed for something else.
      if (!event.repeat) send();
    } else {
      if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) setQuery(undefined);
      return;
    }
    event.preventDefault();
  }

  return (
    <div class="composer">
      {offered.length > 0 && <SuggestionList items={offered} active={active} onPick={pick} />}
      {problem && (
        <p class="bad problem" role="alert">
          Not sent. {problem}
        </p>
      )}
      <Chips field={draft} onRemoved={focusComposer} />
      <textarea
        id="message"
        ref={box}
        rows={2}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={offered.length > 0 ? 'suggestions' : undefined}
        aria-activedescendant={offered[active] && `suggestion-${active}`}
        aria-describedby={showsNote ? 'enter-note' : undefined}
        placeholder={placeholder(status)}
        value={draft.text}
        onInput={({ currentTarget: { value, selectionStart } }) => {
          draft.change(() => ({ text: value }));
          setQuery(queryAt(value, selectionStart));
        }}
        onKeyDown={onKeyDown}
        onPaste={(event) => pasteImages(event, draft)}
        onClick={() => setQuery(undefined)}
        onBlur={() => setQuery(undefined)}
      />
      {showsNote && (
        <EnterNote prompt={prompt} answers={answers} disabled={!canSend} onAnswer={() => send(true)} />
      )}
      {status?.models?.next && (
        <p class="receipt next-model">{status.models.next} takes over after this run.</p>
      )}
      <div class="toolbar">
        <IconButton icon="mention" label="Add context" onClick={startMention} />
        {status && <Settings {...status} />}
        {status?.running && (
          <IconButton icon="debug-stop" label="Stop" look="stop" onClick={() => post({ type: 'stop' })} />
        )}
        <IconButton icon="arrow-up" label="Send" look="primary" disabled={!canSend} onClick={() => send()} />
      </div>
    </div>
  );
}
