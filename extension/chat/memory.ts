import type * as vscode from 'vscode';
import type { PermissionMode } from '../../shared/protocol/outcome';
import { load } from '../load';
import { keep, readKept, windowFile } from './kept';
import type { SessionPlace } from './live';

/** What the window remembers over a reload: its session, what the model is yet to hear, and the mode. */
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
    this.path = windowFile(context, 'window.json');
  }

  async load(): Promise<void> {
    const { Remembered } = await load('remembered');
    Object.assign(this, Remembered.safeParse(readKept(this.path)).data);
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
    keep(this.path, { sessionId, left, notices, mode, workingMode, configured });
  }
}
