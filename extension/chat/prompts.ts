import type { Answer, Prompt } from '../../shared/protocol/prompts';

type WithoutId<Each> = Each extends unknown ? Omit<Each, 'id'> : never;

const CHOICES: Record<Prompt['kind'], Answer['choice'][]> = {
  question: ['text'],
  approval: ['reject', 'once', 'session', 'always'],
  plan: ['send_back', 'approve'],
  pause: ['hint', 'continue', 'rescue', 'retry', 'stop'],
};

interface Waiting {
  prompt: Prompt;
  settle: (answer: Answer) => void;
  reveal: () => void;
}

/** What the run is waiting for the person to decide. Parallel subagents can ask several things at once. */
export class Prompts {
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;

  constructor(private readonly onChange: () => void) {}

  get open(): Prompt[] {
    return [...this.waiting.values()].map(({ prompt }) => prompt);
  }

  /** `show` opens whatever goes with the prompt, now and on `reveal`. Rejects when the signal fires. */
  async put(fields: WithoutId<Prompt>, signal: AbortSignal, show?: (id: number) => void): Promise<Answer> {
    signal.throwIfAborted();
    const id = ++this.lastId;
    let cancel = (): void => undefined;
    try {
      return await new Promise<Answer>((settle, reject) => {
        cancel = () => reject(new Error('The run was stopped.'));
        signal.addEventListener('abort', cancel);
        this.waiting.set(id, { prompt: { ...fields, id }, settle, reveal: () => show?.(id) });
        this.onChange();
        show?.(id);
      });
    } finally {
      signal.removeEventListener('abort', cancel);
      this.waiting.delete(id);
      this.onChange();
    }
  }

  /** A late or ill-fitting answer is ignored, so that it can never pass for an approval. */
  answer(id: number, answer: Answer): void {
    const waiting = this.waiting.get(id);
    if (waiting && CHOICES[waiting.prompt.kind].includes(answer.choice)) waiting.settle(answer);
  }

  /** Words typed in the chat answer the oldest prompt: as its answer, reason, comments or hint. */
  answerWithWords(text: string): boolean {
    const [prompt] = this.open;
    const choice = prompt && CHOICES[prompt.kind][0];
    if (choice) this.answer(prompt.id, { choice, text });
    return choice !== undefined;
  }

  reveal(id: number): void {
    this.waiting.get(id)?.reveal();
  }
}
