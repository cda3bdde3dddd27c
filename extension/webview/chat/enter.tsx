// What Enter in the message box does while a card is waiting.
import type { VNode } from 'preact';
import type { Prompt } from '../../../shared/protocol/prompts';

const WORDS = {
  question: { placeholder: 'Answer the question…', enter: 'answers the question', action: 'Answer' },
  approval: { placeholder: 'Steer the run…', enter: 'rejects the call', action: 'Reject' },
  plan: {
    placeholder: 'Send the plan back with comments…',
    enter: 'sends the plan back',
    action: 'Send back',
  },
  pause: { placeholder: 'Give a hint…', enter: 'gives this as a hint', action: 'Give hint' },
};

/** Words never decide an approval unasked, nor a plan that came after they were begun. */
export function enterAnswers({ kind }: Prompt, isOlder: boolean): boolean {
  return kind !== 'approval' && !(kind === 'plan' && isOlder);
}

export const placeholderFor = ({ kind }: Prompt): string => WORDS[kind].placeholder;

interface EnterNoteProps {
  prompt: Prompt;
  answers: boolean;
  disabled: boolean;
  onAnswer: () => void;
}

export function EnterNote({ prompt, answers, disabled, onAnswer }: EnterNoteProps): VNode {
  const { enter, action } = WORDS[prompt.kind];
  return (
    <p id="enter-note" class="receipt enter-note">
      {answers ? `Enter ${enter}.` : `Enter queues this; the ${prompt.kind} still waits. `}
      {!answers && (
        <button class="link" disabled={disabled} onClick={onAnswer}>
          {action} with this message
        </button>
      )}
    </p>
  );
}
