import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as vscode from 'vscode';
import type { PermissionMode } from '../../shared/protocol/outcome';
import { load } from '../load';
import type { SessionPlace } from './live';

/**
 * What the window remembers over a reload: its session, what the model is yet to hear, and the mode. It is a file,
 * since an editor in a browser saves its own state too late for a refresh.
 */
export class Memory {
  sessionId: string | undefined;
  /** The session that was left by going back to before its first message. */
  left: SessionPlace | undefined;
  mode: PermissionMode = 'default';
  /** The mode that plan mode returns to. */
  workingMode: PermissionMode = 'default';
  /** The mode that the settings last named. When they change, they win over an earlier choice. */
  private configured: PermissionMode = 'default';
  private notices: string[] = [];
  private readonly path: string;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.path = join((context.storageUri ?? context.globalStorageUri).fsPath, 'window.json');
  }

  async load(): Promise<void> {
    const { Remembered } = await load('remembered');
    try {
      Object.assign(this, Remembered.parse(JSON.parse(readFileSync(this.path, 'utf8'))));
    } catch {
      // A new window, or a torn file: start empty.
    }
    this.follow((await load('config')).windowConfig(this.context).permissions.mode);
  }

  follow(configured: PermissionMode): void {
    if (configured === this.configured) return;
    this.configured = configured;
    this.choose(configured);
  }

  choose(mode: PermissionMode): void {
    this.mode = mode;
    if (mode !== 'plan') this.workingMode = mode;
    this.save();
  }

  open(sessionId: string | undefined): void {
    this.sessionId = sessionId;
    this.save();
  }

  switchTo(sessionId: string | undefined, left?: SessionPlace): void {
    this.left = left;
    this.notices = [];
    this.open(sessionId);
  }

  addNotice(text: string): void {
    this.notices.push(text);
    this.save();
  }

  takeNotices(): string[] {
    const notices = this.notices.splice(0);
    this.save();
    return notices;
  }

  private save(): void {
    const { sessionId, left, notices, mode, workingMode, configured } = this;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      writeFileSync(this.path, JSON.stringify({ sessionId, left, notices, mode, workingMode, configured }));
    } catch {
      // The session is still in the history.
    }
  }
}
