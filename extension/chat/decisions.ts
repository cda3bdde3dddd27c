import type * as vscode from 'vscode';
import { EditPreviews } from './edit-previews';
import type { PlanDocument } from './plan-document';
import { Prompts } from './prompts';

/** What lies before the person for a decision: the prompts, and the documents that go with them. */
export class Decisions implements vscode.Disposable {
  readonly prompts: Prompts;
  readonly previews = new EditPreviews();
  plan: PlanDocument | undefined;

  constructor(
    /** A folder of the extension's own. */
    readonly storage: string,
    onChange: () => void,
  ) {
    this.prompts = new Prompts(onChange);
  }

  dispose(): void {
    this.previews.dispose();
  }
}
