import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { keep, readKept } from './kept';
import { activeUri, closeTabsOf } from './tabs';

const UNDER_REVIEW = 'review.json';

/**
 * A plan under review, as a Markdown file outside the workspace that the person can edit. It stays with its session
 * until the model has been given it.
 */
export class PlanDocument {
  private readonly uri: vscode.Uri;
  /** The editor's text, saved or not. A plan is under review for as long as this file exists. */
  private readonly copy: string;

  private constructor(private readonly folder: string) {
    this.uri = vscode.Uri.file(join(folder, 'Plan.md'));
    this.copy = join(folder, UNDER_REVIEW);
  }

  /** Each has a path of its own, since the editor holds on to the text of one that it has seen. */
  static create(storage: string, sessionId: string, plan: string): PlanDocument {
    const plans = join(storage, 'plans');
    mkdirSync(plans, { recursive: true });
    const document = new PlanDocument(mkdtempSync(join(plans, `${sessionId}.`)));
    writeFileSync(document.uri.fsPath, `${plan}\n`);
    keep(document.copy, `${plan}\n`);
    return document;
  }

  /** The session's plan whose review was cut short. */
  static find(storage: string, sessionId: string): PlanDocument | undefined {
    const plans = join(storage, 'plans');
    return (existsSync(plans) ? readdirSync(plans) : [])
      .filter((name) => name.startsWith(`${sessionId}.`))
      .map((name) => new PlanDocument(join(plans, name)))
      .find(({ copy, uri }) => existsSync(copy) && existsSync(uri.fsPath));
  }

  get isActive(): boolean {
    return activeUri()?.toString() === this.uri.toString();
  }

  /** As the person has it now, saved or not. */
  get text(): string {
    return this.latest().replaceAll('\r\n', '\n').trim();
  }

  watch(onEdit: () => void): vscode.Disposable {
    return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.toString() !== this.uri.toString() || contentChanges.length === 0) return;
      keep(this.copy, document.getText());
      onEdit();
    });
  }

  /** Puts back the unsaved edits that a reload has cost the editor. */
  async restore(): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.uri);
    const text = this.latest();
    if (text && text !== document.getText()) {
      const edit = new vscode.WorkspaceEdit();
      edit.replace(this.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
      await vscode.workspace.applyEdit(edit);
    }
  }

  async show(): Promise<void> {
    await vscode.window.showTextDocument(this.uri, { preview: false, preserveFocus: true });
  }

  async close(): Promise<void> {
    // Unsaved, the tab would ask before it closes.
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.uri.toString());
    if (document?.isDirty) await document.save();
    await closeTabsOf(this.uri);
  }

  async discard(): Promise<void> {
    rmSync(this.copy, { force: true });
    await this.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** The file is the later one if another program has written it. */
  private latest(): string {
    const [saved = 0, copied = 0] = [this.uri.fsPath, this.copy].map(
      (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs,
    );
    const copy = saved > copied ? readFileSync(this.uri.fsPath, 'utf8') : readKept(this.copy);
    return typeof copy === 'string' ? copy : '';
  }
}
