import * as vscode from 'vscode';
import type { Approval, ApprovalRequest, PauseChoice, Person, PlanReview } from '../../shared/agent/person';
import type { Question } from '../../shared/tools/tool';
import { locate } from '../../shared/workspace/paths';
import { showFailure } from '../notify';
import { watchDiagnostics } from '../review/diagnostics';
import { allowAlways } from '../setup/config';
import type { Decisions } from './decisions';
import { PlanDocument } from './plan-document';

/** A tab that fails to open or close must not decide or fail the call. */
function aside(work: Promise<unknown> | undefined): void {
  work?.catch(showFailure);
}

/** The person at the editor, as the agent loop meets them. */
export class EditorPerson implements Person {
  constructor(
    private readonly decisions: Decisions,
    private readonly root: string,
    /** Rules allowed for this session. They outlast a change of model or settings. */
    private readonly granted: string[],
  ) {}

  async ask(question: Question, signal: AbortSignal): Promise<{ text: string }> {
    return this.decisions.prompts.put({ kind: 'question', ...question }, signal);
  }

  async approve({ edit, ...request }: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    const { prompts, previews } = this.decisions;
    let shown = 0;
    const show = (id: number): void => aside(edit && previews.show((shown = id), edit));
    const { choice, text } = await prompts
      .put({ kind: 'approval', ...request, isEdit: edit !== undefined }, signal, show)
      .finally(() => aside(previews.close(shown)));
    if (choice === 'reject') return { answer: 'reject', reason: text };
    if (choice === 'once') return { answer: 'once' };
    if (choice === 'always') aside(allowAlways(this.root, request.rules));
    else this.granted.push(...request.rules);
    return { answer: 'rules' };
  }

  async reviewPlan(proposed: string, signal: AbortSignal): Promise<PlanReview> {
    const { decisions } = this;
    const document = (decisions.plan = new PlanDocument(decisions.storage, proposed));
    try {
      const { choice, text } = await decisions.prompts.put({ kind: 'plan', plan: proposed }, signal, () =>
        aside(document.show()),
      );
      const plan = (await document.text()) || proposed;
      return choice === 'approve' ? { approved: true, plan } : { approved: false, plan, comments: text };
    } finally {
      decisions.plan = undefined;
      aside(document.close());
    }
  }

  async pause(reason: string, signal: AbortSignal): Promise<PauseChoice> {
    const { choice, text } = await this.decisions.prompts.put({ kind: 'pause', reason }, signal);
    if (choice === 'hint' && text.trim()) return { choice, text };
    return { choice: choice === 'stop' || choice === 'rescue' || choice === 'retry' ? choice : 'continue' };
  }

  private unsaved(path: string): vscode.TextDocument | undefined {
    const isIt = ({ isDirty, uri }: vscode.TextDocument): boolean =>
      isDirty && uri.scheme === 'file' && locate(this.root, uri.fsPath).absolute === path;
    return vscode.workspace.textDocuments.find(isIt);
  }

  isOpen(path: string): boolean {
    return vscode.workspace.textDocuments.some(
      ({ uri }) => uri.scheme === 'file' && locate(this.root, uri.fsPath).absolute === path,
    );
  }

  unsavedText(path: string): string | undefined {
    return this.unsaved(path)?.getText();
  }

  async saveBuffer(path: string): Promise<void> {
    const document = this.unsaved(path);
    if (document && !(await document.save()))
      throw new Error('The user has unsaved changes to this file, which could not be saved.');
  }

  watchEdit(path: string): (signal: AbortSignal) => Promise<string | undefined> {
    return watchDiagnostics(path);
  }
}
