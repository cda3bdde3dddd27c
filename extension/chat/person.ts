import * as vscode from 'vscode';
import type { UserMessage } from '../../shared/agent/agent';
import type { Approval, ApprovalRequest, PauseChoice, Person, PlanReview } from '../../shared/agent/person';
import type { Question } from '../../shared/tools/tool';
import { locate } from '../../shared/workspace/paths';
import { watchDiagnostics } from '../review/diagnostics';
import { aside } from './aside';
import type { Decisions } from './decisions';
import type { Grants } from './grants';
import { PlanDocument } from './plan-document';

interface PersonsSession {
  readonly id: string;
  readonly root: string;
  readonly grants: Grants;
}

/** The person at the editor, as the agent loop meets them. */
export class EditorPerson implements Person {
  constructor(
    private readonly decisions: Decisions,
    private readonly session: PersonsSession,
  ) {}

  granted(): string[] {
    return this.session.grants.all;
  }

  ask(question: Question, signal: AbortSignal): Promise<UserMessage> {
    return this.decisions.prompts.put({ kind: 'question', ...question }, signal);
  }

  async approve({ edit, ...request }: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    const { prompts, previews } = this.decisions;
    let shown = 0;
    const show = (id: number): void => aside(edit && previews.show((shown = id), edit));
    const { choice, text, images } = await prompts
      .put({ kind: 'approval', ...request, isEdit: edit !== undefined }, signal, show)
      .finally(() => aside(previews.close(shown)));
    if (choice === 'reject') return { answer: 'reject', reason: text, images };
    if (choice === 'once') return { answer: 'once' };
    if (choice === 'always') await this.session.grants.addForGood(request.rules);
    else this.session.grants.addForSession(request.rules);
    return { answer: 'rules' };
  }

  async reviewPlan(proposed: string, signal: AbortSignal): Promise<PlanReview> {
    const document = PlanDocument.create(this.decisions.storage, this.session.id, proposed);
    const { choice, text, images } = await this.decisions.review(document, signal);
    const plan = document.text || proposed;
    aside(document.discard());
    return choice === 'approve'
      ? { approved: true, plan }
      : { approved: false, plan, comments: text, images };
  }

  async pause(reason: string, signal: AbortSignal): Promise<PauseChoice> {
    const { choice, text, images } = await this.decisions.prompts.put({ kind: 'pause', reason }, signal);
    if (choice === 'hint' && (text.trim() || images?.length)) return { choice, text, images };
    return { choice: choice === 'stop' || choice === 'rescue' || choice === 'retry' ? choice : 'continue' };
  }

  private unsaved(path: string): vscode.TextDocument | undefined {
    const isIt = ({ isDirty, uri }: vscode.TextDocument): boolean =>
      isDirty && uri.scheme === 'file' && locate(this.session.root, uri.fsPath).absolute === path;
    return vscode.workspace.textDocuments.find(isIt);
  }

  isOpen(path: string): boolean {
    return vscode.workspace.textDocuments.some(
      ({ uri }) => uri.scheme === 'file' && locate(this.session.root, uri.fsPath).absolute === path,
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
