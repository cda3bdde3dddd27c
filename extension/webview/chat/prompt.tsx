import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Answer, Prompt } from '../../../shared/protocol/prompts';
import { MAIN_AGENT } from '../../../shared/protocol/stream';
import { post } from './host';
import { Markdown } from './markdown';
import { Icon, isSubmit } from './parts';

export const PROMPT_TITLES: Record<Prompt['kind'], string> = {
  question: 'Headway has a question',
  approval: 'Approval needed',
  plan: 'A plan is ready for review',
  pause: 'Paused: the run is not getting anywhere',
};

const ICONS = { question: 'question', approval: 'shield', plan: 'map', pause: 'debug-pause' };

type Reply = (choice: Answer['choice'], text?: string) => void;

/** The answer of each kind that comes with the person's own words. */
const WORDS = {
  question: { choice: 'text', label: 'Your answer', hint: 'Your answer', action: 'Answer' },
  approval: { choice: 'reject', label: 'Reason', hint: 'Reason (optional)', action: 'Reject' },
  plan: { choice: 'send_back', label: 'Comments', hint: 'What should change?', action: 'Send back' },
  pause: { choice: 'hint', label: 'Hint', hint: 'What should it try?', action: 'Give hint' },
} as const;

function Words({ kind, reply }: { kind: Prompt['kind']; reply: Reply }): VNode {
  const { choice, label, hint, action } = WORDS[kind];
  const [text, setText] = useState('');
  const ready = kind === 'approval' || kind === 'plan' || text.trim() !== '';
  function onKeyDown(event: KeyboardEvent): void {
    if (!isSubmit(event)) return;
    event.preventDefault();
    if (ready) reply(choice, text.trim());
  }
  return (
    <div class="words">
      <textarea
        rows={1}
        aria-label={label}
        placeholder={hint}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <button class="button" disabled={!ready} onClick={() => reply(choice, text.trim())}>
        {action}
      </button>
    </div>
  );
}

/** The subject stands just above, so the reason need not repeat it. */
function why({ agent, tool, subject, reason }: Extract<Prompt, { kind: 'approval' }>): ComponentChildren {
  const quoted = `\`${subject}\``;
  const text = reason.replace(quoted, reason.startsWith(quoted) ? 'This' : 'this');
  return [
    agent !== MAIN_AGENT && `A subagent calls ${tool}. `,
    text.split('`').map((part, at) => (at % 2 ? <code>{part}</code> : part)),
  ];
}

function content(prompt: Prompt, reply: Reply): ComponentChildren {
  const choice = (label: string, value: Answer['choice'], look = ''): VNode => (
    <button class={`button ${look}`} onClick={() => reply(value)}>
      {label}
    </button>
  );
  const reveal = (label: string): VNode => (
    <button class="link" onClick={() => post({ type: 'reveal', promptId: prompt.id })}>
      {label}
    </button>
  );
  const words = <Words kind={prompt.kind} reply={reply} />;
  switch (prompt.kind) {
    case 'question':
      return (
        <>
          <Markdown text={prompt.question} />
          {prompt.options.map((option) => (
            <button class="button option" onClick={() => reply('text', option)}>
              {option}
            </button>
          ))}
          {words}
        </>
      );
    case 'approval':
      return (
        <>
          <pre class="whole">{prompt.subject || prompt.tool}</pre>
          <p class="muted verbatim rules">{why(prompt)}</p>
          <div class="buttons">
            {choice('Allow once', 'once', 'primary')}
            {prompt.rules.length > 0 && [
              choice('Allow for session', 'session'),
              choice('Always allow', 'always'),
            ]}
            {prompt.isEdit && reveal('Show diff')}
          </div>
          {prompt.rules.length > 0 && (
            <p class="muted rules">
              Rule for the session or always:{prompt.rules.map((rule) => [' ', <code>{rule}</code>])}
            </p>
          )}
          {words}
        </>
      );
    case 'plan':
      return (
        <>
          <div class="plan">
            <Markdown text={prompt.plan} />
          </div>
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
          <p class="verbatim">{prompt.reason}</p>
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
export function PromptCard({ prompt, onAnswered }: { prompt: Prompt; onAnswered: () => void }): VNode {
  const reply: Reply = (choice, text = '') => {
    post({ type: 'answer', promptId: prompt.id, answer: { choice, text } });
    onAnswered();
  };
  return (
    <section class={`prompt prompt-${prompt.kind}`} aria-label={PROMPT_TITLES[prompt.kind]}>
      <h2 class="line">
        <Icon name={ICONS[prompt.kind]} />
        {PROMPT_TITLES[prompt.kind]}
      </h2>
      {content(prompt, reply)}
    </section>
  );
}
