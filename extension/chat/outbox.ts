import type { UserMessage } from '../../shared/agent/agent';
import { load } from '../load';
import { keep, readKept } from './kept';
import type { Queued } from './live';

interface Waiting {
  id: number;
  message: UserMessage;
  /** It is what the run was started with. */
  isOpening?: boolean;
}

/** The messages that are in neither the box nor the journal. Each ends up in one of them, or is removed by hand. */
export class Outbox {
  /** In the order in which the model gets them. */
  private waiting: Waiting[] = [];
  /** On their way back to the box, which may not be open. */
  private returned: UserMessage[] = [];
  private lastId = 0;

  constructor(
    private readonly path: string,
    private readonly onReturn: () => void,
  ) {}

  /** No run outlives a reload, so all that was left goes back to the box. */
  async load(): Promise<void> {
    const stored = readKept(this.path);
    if (stored) this.giveBack(...((await load('remembered')).Unsent.safeParse(stored).data ?? []));
  }

  get queued(): Queued[] {
    return this.waiting.flatMap(({ id, message: { text, images }, isOpening }) =>
      isOpening ? [] : { id, text, images: images?.length ?? 0 },
    );
  }

  /** Whether another run could take what is left. A message that one run has refused would be refused again. */
  get canGoOn(): boolean {
    return this.waiting.length > 0 && !this.waiting.some(({ isOpening }) => isOpening);
  }

  add(message: UserMessage): void {
    this.waiting.push({ id: ++this.lastId, message });
    this.save();
  }

  /** Joins all that waits, and `last`, into the message that starts a run. */
  open(last?: UserMessage): UserMessage | undefined {
    const all = [...this.waiting.map(({ message }) => message), ...(last ? [last] : [])];
    if (all.length === 0) return undefined;
    const message = {
      text: all.map(({ text }) => text).join('\n\n'),
      images: all.flatMap(({ images }) => images ?? []),
    };
    this.waiting = [{ id: ++this.lastId, message, isOpening: true }];
    this.save();
    return message;
  }

  /** The oldest is in the journal now. */
  delivered(): void {
    if (this.waiting.shift()) this.save();
  }

  /** Takes a queued message out, if `release` lets it go. */
  take(id: number, release: (message: UserMessage) => boolean): UserMessage | undefined {
    const found = this.waiting.find((each) => each.id === id);
    if (!found || !release(found.message)) return undefined;
    this.waiting = this.waiting.filter((each) => each !== found);
    this.save();
    return found.message;
  }

  giveBack(...messages: UserMessage[]): void {
    if (messages.length === 0) return;
    this.returned.push(...messages);
    this.save();
    this.onReturn();
  }

  giveAllBack(): void {
    this.giveBack(...this.waiting.splice(0).map(({ message }) => message));
  }

  /** They are forgotten only once `store` has them. */
  collect(store: (messages: UserMessage[]) => void): void {
    if (this.returned.length === 0) return;
    store(this.returned);
    this.returned = [];
    this.save();
  }

  private save(): void {
    keep(this.path, [...this.returned, ...this.waiting.map(({ message }) => message)]);
  }
}
