import { useEffect, useRef, useState } from 'preact/hooks';
import type { Chip, Draft } from '../../view/messages';
import { post, useHost } from './host';

const SAVE_MS = 200;
const BLANK: Draft = { text: '', chips: [] };

interface DraftState extends Draft {
  /** Why the last message was not sent. */
  problem: string | undefined;
  canSend: boolean;
  change: (change: (old: Draft) => Partial<Draft>) => void;
  attach: (chips: Chip[]) => void;
  send: () => void;
}

function joined(first: Draft, second: Draft): Draft {
  const chips = new Map([...first.chips, ...second.chips].map((chip) => [JSON.stringify(chip), chip]));
  return { text: [first.text, second.text].filter(Boolean).join('\n'), chips: [...chips.values()] };
}

/** The message being written. The host keeps a copy, and one that could not be sent comes back. */
export function useDraft(): DraftState {
  const [draft, setDraft] = useState(BLANK);
  const [sending, setSending] = useState<Draft>();
  const [problem, setProblem] = useState<string>();
  const touched = useRef(false);

  useHost((message) => {
    if (message.type === 'draft') setDraft((old) => joined(message.draft, old));
    if (message.type !== 'sent') return;
    if (!message.accepted && sending) setDraft((old) => joined(sending, old));
    setProblem(message.problem);
    setSending(undefined);
  });

  useEffect(() => {
    if (!touched.current) return undefined;
    const { text, chips } = joined(sending ?? BLANK, draft);
    // Images are too large for the editor's state store.
    const kept = { text, chips: chips.filter(({ kind }) => kind !== 'image') };
    const timer = setTimeout(() => post({ type: 'draft', draft: kept }), SAVE_MS);
    return () => clearTimeout(timer);
  }, [draft, sending]);

  const change: DraftState['change'] = (change) => {
    touched.current = true;
    setProblem(undefined);
    setDraft((old) => ({ ...old, ...change(old) }));
  };
  const canSend = !sending && (draft.text.trim() !== '' || draft.chips.length > 0);
  return {
    ...draft,
    problem,
    canSend,
    change,
    attach: (chips) => change((old) => joined(old, { text: '', chips })),
    send() {
      if (!canSend) return;
      post({ type: 'send', draft });
      setSending(draft);
      change(() => BLANK);
    },
  };
}
