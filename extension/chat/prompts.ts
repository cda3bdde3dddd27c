import type { UserMessage } from '../../shared/agent/agent';
import type { Answer, Prompt } from '../../shared/protocol/prompts';

type WithoutId<Each> = Each extends unknown ? Omit<Each, 'id'> : never;

/** The first of each kind is the one that comes with the person's own words. */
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
  /** When one last came or went, by `performance.now`. */
  changedAt = -Infinity;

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
        this.changed();
        show?.(id);
      });
    } finally {
      signal.removeEventListener('abort', cancel);
      this.waiting.delete(id);
      this.changed();
    }
  }

  /** A late or ill-fitting answer is ignored, so that it can never pass for an approval. */
  answer(id: number, answer: Answer): boolean {
    const waiting = this.waiting.get(id);
    if (!waiting || !CHOICES[waiting.prompt.kind].includes(answer.choice)) return false;
    this.waiting.delete(id);
    waiting.settle(answer);
    return true;
  }

  answerWithWords(id: number, words: UserMessage): boolean {
    const kind = this.waiting.get(id)?.prompt.kind;
    const choice = kind && CHOICES[kind][0];
    return choice !== undefined && this.answer(id, { ...words, choice });
  }

  revisePlan(plan: string): void {
    for (const { prompt } of this.waiting.values()) if (prompt.kind === 'plan') prompt.plan = plan;
    this.onChange();
  }

  reveal(id: number): void {
    this.waiting.get(id)?.reveal();
  }

  private changed(): void {
    this.changedAt = performance.now();
    this.onChange();
  }
}
