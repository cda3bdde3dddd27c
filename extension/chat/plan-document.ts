import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { activeUri, closeTabsOf } from './tabs';

/** A plan under review, as a Markdown file outside the workspace that the person can edit. */
export class PlanDocument {
  private readonly uri: vscode.Uri;

  constructor(storage: string, plan: string) {
    mkdirSync(storage, { recursive: true });
    this.uri = vscode.Uri.file(join(mkdtempSync(join(storage, 'plan-')), 'Plan.md'));
    writeFileSync(this.uri.fsPath, `${plan}\n`);
  }

  get isActive(): boolean {
    return activeUri()?.toString() === this.uri.toString();
  }

  async show(): Promise<void> {
    await vscode.window.showTextDocument(this.uri, { preview: false, preserveFocus: true });
  }

  /** As the person has it now, saved or not. */
  async text(): Promise<string> {
    return (await vscode.workspace.openTextDocument(this.uri)).getText().replaceAll('\r\n', '\n').trim();
  }

  async close(): Promise<void> {
    // Unsaved, the tab would ask before it closes.
    await (await vscode.workspace.openTextDocument(this.uri)).save();
    await closeTabsOf(this.uri);
    rmSync(dirname(this.uri.fsPath), { recursive: true, force: true });
  }
}
