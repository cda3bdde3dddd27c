import type * as vscode from 'vscode';
import type { Answer } from '../../shared/protocol/prompts';
import { aside } from './aside';
import { EditPreviews } from './edit-previews';
import type { PlanDocument } from './plan-document';
import { Prompts } from './prompts';

/** What lies before the person for a decision: the prompts, and the documents that go with them. */
export class Decisions implements vscode.Disposable {
  readonly prompts: Prompts;
  readonly previews = new EditPreviews();
  plan: PlanDocument | undefined;
  private offer: AbortController | undefined;

  constructor(
    /** A folder of the extension's own. */
    readonly storage: string,
    onChange: () => void,
  ) {
    this.prompts = new Prompts(onChange);
  }

  /** Rejects when the signal fires, and leaves the document as it is. */
  async review(document: PlanDocument, signal: AbortSignal, opensTab = true): Promise<Answer> {
    let shown = 0;
    const show = (): void => aside(opensTab || shown++ > 0 ? document.show() : document.restore());
    this.plan = document;
    const edits = document.watch(() => this.prompts.revisePlan(document.text));
    try {
      return await this.prompts.put({ kind: 'plan', plan: document.text }, signal, show);
    } finally {
      edits.dispose();
      if (this.plan === document) this.plan = undefined;
    }
  }

  /** Goes on with a review that no run is waiting for. */
  offerPlan(document: PlanDocument | undefined, onAnswer: (answer: Answer) => void): void {
    this.withdrawOffer();
    if (!document) return;
    this.offer = new AbortController();
    this.review(document, this.offer.signal, false).then(onAnswer, () => undefined);
  }

  withdrawOffer(): void {
    this.offer?.abort();
  }

  dispose(): void {
    this.withdrawOffer();
    this.previews.dispose();
  }
}
