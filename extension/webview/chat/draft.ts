import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Prompt } from '../../../shared/protocol/prompts';
import { BLANK, isBlank, joined } from '../../view/drafts';
import type { Chip, Draft } from '../../view/messages';
import { post, useHost } from './host';

/** The message box, or a card's own field. */
export interface Field extends Draft {
  canSend: boolean;
  change: (change: (old: Draft) => Partial<Draft>) => void;
  attach: (chips: Chip[]) => void;
  /** As the answer to that prompt, or else as a message. */
  send: (promptId?: number) => void;
}

interface Typed {
  box: Draft;
  /** By prompt. */
  cards: ReadonlyMap<number, Draft>;
  sending?: Draft;
  /** Why the last message was not sent. */
  problem?: string;
}

/** What was typed in a card that has closed moves to the box. */
function withOnly(prompts: Prompt[], typed: Typed): Typed {
  const isOpen = ([id]: [number, Draft]): boolean => prompts.some((prompt) => prompt.id === id);
  const closed = [...typed.cards].filter((card) => !isOpen(card)).map(([, draft]) => draft);
  if (closed.length === 0) return typed;
  return { ...typed, box: joined(typed.box, ...closed), cards: new Map([...typed.cards].filter(isOpen)) };
}

/** Tells the host of each change at once, since a reload gives no warning. */
function useKeeping({ text, chips }: Draft): void {
  const kept = useRef(BLANK);
  useLayoutEffect(() => {
    const old = kept.current;
    const sameChips = chips.length === old.chips.length && chips.every((chip, at) => chip === old.chips[at]);
    if (text !== old.text || !sameChips)
      post({ type: 'draft', draft: sameChips ? { text } : { text, chips } });
    kept.current = { text, chips };
  });
}

/** All that is being written in the page. The host keeps a copy, and what could not be sent comes back. */
export function useTyped(): { box: Field; card: (promptId: number) => Field; problem: string | undefined } {
  const [typed, setTyped] = useState<Typed>({ box: BLANK, cards: new Map() });
  useKeeping(joined(typed.sending ?? BLANK, typed.box, ...typed.cards.values()));

  useHost((message) => {
    if (message.type === 'draft') setTyped((old) => ({ ...old, box: joined(message.draft, old.box) }));
    else if (message.type === 'status') setTyped((old) => withOnly(message.status.prompts, old));
    else if (message.type === 'sent')
      setTyped(({ box, cards, sending = BLANK }) => ({
        box: message.accepted ? box : joined(sending, box),
        cards,
        problem: message.problem,
      }));
  });

  function field(id?: number): Field {
    const read = ({ box, cards }: Typed): Draft => (id === undefined ? box : (cards.get(id) ?? BLANK));
    const change: Field['change'] = (change) =>
      setTyped((old) => {
        const draft = { ...read(old), ...change(read(old)) };
        const place = id === undefined ? { box: draft } : { cards: new Map(old.cards).set(id, draft) };
        return { ...old, ...place, problem: undefined };
      });
    const draft = read(typed);
    const canSend = !typed.sending && !isBlank(draft);
    return {
      ...draft,
      canSend,
      change,
      attach: (chips) => change((old) => joined(old, { text: '', chips })),
      send(promptId) {
        if (!canSend) return;
        post({ type: 'send', draft, promptId });
        change(() => BLANK);
        setTyped((old) => ({ ...old, sending: draft }));
      },
    };
  }
  return { box: field(), card: field, problem: typed.problem };
}
