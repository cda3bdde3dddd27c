// State that outlives the window. It is in files, since an editor in a browser saves its own too late for a refresh.
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as vscode from 'vscode';
import { replaceFile } from '../../shared/workspace/replace-file';

/** The editor gives each window on a workspace a folder of its own. */
export const windowFile = (context: vscode.ExtensionContext, name: string): string =>
  join((context.storageUri ?? context.globalStorageUri).fsPath, name);

/** Undefined for a file that is missing or torn. */
export function readKept(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

export function keep(path: string, value: unknown): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, JSON.stringify(value));
  } catch {
    // The window still has it, and a full disk must not stop the chat.
  }
}
