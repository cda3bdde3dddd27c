import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Answer, Prompt } from '../../../shared/protocol/prompts';
import { MAIN_AGENT } from '../../../shared/protocol/stream';
import { isBlank } from '../../view/drafts';
import { Chips, pasteImages } from './chips';
import { focusComposer } from './composer';
import type { Field } from './draft';
import { post } from './host';
import { Markdown } from './markdown';
import { Coded, Icon, isSubmit } from './parts';

export const PROMPT_TITLES: Record<Prompt['kind'], string> = {
  question: 'Headway has a question',
  approval: 'Approval needed',
  plan: 'A plan is ready for review',
  pause: 'Paused: the run is not getting anywhere',
};

const ICONS = { question: 'question', approval: 'shield', plan: 'map', pause: 'debug-pause' };

interface CardProps {
  prompt: Prompt;
  field: Field;
  /** False for a moment after a card has come or gone, when a click or key may be meant for another. */
  settled: boolean;
}

function reply({ prompt, settled }: CardProps, choice: Answer['choice'], text = ''): void {
  if (!settled) return;
  post({ type: 'answer', promptId: prompt.id, answer: { choice, text } });
  focusComposer();
}

/** The answer of each kind that comes with the person's own words. */
const WORDS = {
  question: { choice: 'text', label: 'Your answer', hint: 'Your answer', action: 'Answer' },
  approval: { choice: 'reject', label: 'Reason', hint: 'Reason (optional)', action: 'Reject' },
  plan: { choice: 'send_back', label: 'Comments', hint: 'What should change?', action: 'Send back' },
  pause: { choice: 'hint', label: 'Hint', hint: 'What should it try?', action: 'Give hint' },
} as const;

function Words(card: CardProps): VNode {
  const { prompt, field, settled } = card;
  const { choice, label, hint, action } = WORDS[prompt.kind];
  const input = useRef<HTMLTextAreaElement>(null);
  const mayBeBlank = prompt.kind === 'approval' || prompt.kind === 'plan';
  // Whoever has typed in this card has seen it.
  const ready = isBlank(field) ? mayBeBlank && settled : field.canSend;
  function submit(): void {
    if (!ready) return;
    if (isBlank(field)) reply(card, choice);
    else field.send(prompt.id);
    focusComposer();
  }
  // If the card closes under the person's fingers, they type on in the box, where their words have gone.
  useLayoutEffect(() => {
    const element = input.current;
    return () => {
      if (document.hasFocus() && document.activeElement === element) focusComposer();
    };
  }, []);
  return (
    <>
      <Chips field={field} onRemoved={() => input.current?.focus()} />
      <div class="words">
        <textarea
          ref={input}
          rows={1}
          aria-label={label}
          placeholder={hint}
          value={field.text}
          onInput={({ currentTarget: { value } }) => field.change(() => ({ text: value }))}
          onPaste={(event) => pasteImages(event, field)}
          onKeyDown={(event) => {
            if (!isSubmit(event)) return;
            event.preventDefault();
            submit();
          }}
        />
        <button class="button" aria-disabled={!ready} onClick={submit}>
          {action}
        </button>
      </div>
    </>
  );
}

/** The part of a card that scrolls where room is short. It says so if some of a command is out of sight. */
function About({ children }: { children: ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isCut, setCut] = useState(false);
  useLayoutEffect(() => {
    const element = box.current;
    const command = element?.querySelector('.whole');
    if (!element || !command) return undefined;
    const observer = new ResizeObserver(() => setCut(command.clientHeight > element.clientHeight));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      <div class="about" ref={box}>
        {children}
      </div>
      {isCut && <p class="warn rules">Scroll above to read all of it.</p>}
    </>
  );
}

/** The subject stands just above, so the reason need not repeat it. */
function why({ agent, tool, subject, reason }: Extract<Prompt, { kind: 'approval' }>): ComponentChildren {
  const quoted = `\`${subject}\``;
  const text = reason.replace(quoted, reason.startsWith(quoted) ? 'This' : 'this');
  return [agent !== MAIN_AGENT && `A subagent calls ${tool}. `, <Coded text={text} />];
}

function content(card: CardProps): ComponentChildren {
  const { prompt, settled } = card;
  const choice = (label: string, value: Answer['choice'], look = '', text = ''): VNode => (
    <button class={`button ${look}`} aria-disabled={!settled} onClick={() => reply(card, value, text)}>
      {label}
    </button>
  );
  const reveal = (label: string): VNode => (
    <button class="link" onClick={() => post({ type: 'reveal', promptId: prompt.id })}>
      {label}
    </button>
  );
  const words = <Words {...card} />;
  switch (prompt.kind) {
    case 'question':
      return (
        <>
          <Markdown text={prompt.question} />
          {prompt.options.map((option) => choice(option, 'text', 'option', option))}
          {words}
        </>
      );
    case 'approval':
      return (
        <>
          <About>
            <pre class="whole">{prompt.subject || prompt.tool}</pre>
            {prompt.rules.length > 0 && (
              <p class="muted rules">
                Rule for the session or always:{prompt.rules.map((rule) => [' ', <code>{rule}</code>])}
              </p>
            )}
            <p class="muted verbatim rules">{why(prompt)}</p>
          </About>
          <div class="buttons">
            {choice('Allow once', 'once', 'primary')}
            {prompt.rules.length > 0 && [
              choice('Allow for session', 'session'),
              choice('Always allow', 'always'),
            ]}
            {prompt.isEdit && reveal('Show diff')}
          </div>
          {words}
        </>
      );
    case 'plan':
      return (
        <>
          <About>
            <div class="plan">
              <Markdown text={prompt.plan} />
            </div>
          </About>
          <div class="buttons">
            {choice('Approve plan', 'approve', 'primary')}
            {reveal('Open plan')}
            <button class="link" onClick={() => post({ type: 'runHeadless' })}>
              Run this plan headlessly
            </button>
          </div>
          {words}
        </>
      );
    case 'pause':
      return (
        <>
          <p class="verbatim">
            <Coded text={prompt.reason} />
          </p>
          {words}
          <div class="buttons">
            {choice('Continue', 'continue', 'primary')}
            {choice('Fresh start', 'rescue')}
            {choice('Undo and try again', 'retry')}
            {choice('Stop run', 'stop')}
          </div>
          <p class="muted rules">
            A fresh start drops the looping turns from the context. Trying again also takes back this run's
            changes, and keeps yours.
          </p>
        </>
      );
  }
}

/** It never takes the focus: a key meant for something else must not approve a command. */
export function PromptCard(card: CardProps): VNode {
  const { prompt } = card;
  return (
    <section class={`prompt prompt-${prompt.kind}`} aria-label={PROMPT_TITLES[prompt.kind]}>
      <h2 class="line">
        <Icon name={ICONS[prompt.kind]} />
        {PROMPT_TITLES[prompt.kind]}
      </h2>
      {content(card)}
    </section>
  );
}
