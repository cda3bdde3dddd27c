import * as vscode from 'vscode';
import type { PermissionMode } from '../../shared/protocol/outcome';

const SESSION = 'headway.session';
const MODES = 'headway.modes';

/** What the window remembers over a reload: its session, and the permission mode. */
export class Memory {
  mode: PermissionMode = 'default';
  /** The mode that plan mode returns to. */
  workingMode: PermissionMode = 'default';
  /** The mode that the settings last named. When they change, they win over an earlier choice. */
  private configured: PermissionMode | undefined;

  constructor(private readonly store: vscode.Memento) {}

  get sessionId(): string | undefined {
    const id = this.store.get(SESSION);
    return typeof id === 'string' ? id : undefined;
  }

  set sessionId(id: string | undefined) {
    void this.store.update(SESSION, id);
  }

  async load(): Promise<void> {
    const { PermissionMode } = await import('../../shared/protocol/outcome');
    const [mode, working, configured] = PermissionMode.array().safeParse(this.store.get(MODES)).data ?? [];
    if (mode && working) Object.assign(this, { mode, workingMode: working, configured });
    const [folder] = vscode.workspace.workspaceFolders ?? [];
    if (folder)
      this.follow((await import('../setup/config')).editorConfig(folder.uri.fsPath).permissions.mode);
  }

  follow(configured: PermissionMode): void {
    if (configured === (this.configured ?? 'default')) return;
    this.configured = configured;
    this.choose(configured);
  }

  choose(mode: PermissionMode): void {
    this.mode = mode;
    if (mode !== 'plan') this.workingMode = mode;
    void this.store.update(MODES, [mode, this.workingMode, this.configured ?? 'default']);
  }
}
