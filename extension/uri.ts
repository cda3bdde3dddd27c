import * as vscode from 'vscode';
import { locate } from '../shared/workspace/paths';

/** The editor's name for a real path: a folder that was opened through a link has its files under the link. */
export function editorUri(path: string): vscode.Uri {
  const [nearest] = (vscode.workspace.workspaceFolders ?? [])
    .map(({ uri }) => ({ uri, ...locate(uri.fsPath, path) }))
    .filter(({ uri, inside }) => uri.scheme === 'file' && inside)
    .sort((a, b) => a.relative.length - b.relative.length);
  return nearest ? vscode.Uri.joinPath(nearest.uri, nearest.relative) : vscode.Uri.file(path);
}
