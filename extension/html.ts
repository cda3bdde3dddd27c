import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { pageHtml } from '../shared/views/page';

const assets = (extensionUri: vscode.Uri): vscode.Uri => vscode.Uri.joinPath(extensionUri, 'dist');

/** Scripts run, but only our own files load and no link can run a command. */
export function webviewOptions(extensionUri: vscode.Uri): vscode.WebviewOptions {
  return {
    enableScripts: true,
    enableForms: true,
    enableCommandUris: false,
    localResourceRoots: [assets(extensionUri)],
  };
}

/** `title` is ours, never a model's. Images load from `data:` only, so no text can make a request. */
export function webviewHtml(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  bundle: 'chat' | 'panel',
  title: string,
): string {
  const asset = (type: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets(extensionUri), `${bundle}.${type}`)).toString();
  const nonce = randomUUID();
  return pageHtml({
    title,
    allowed: [
      `script-src 'nonce-${nonce}'`,
      `style-src ${webview.cspSource}`,
      `font-src ${webview.cspSource}`,
      'img-src data:',
    ],
    head: `<link rel="stylesheet" href="${asset('css')}">`,
    body: `<script nonce="${nonce}" src="${asset('js')}"></script>`,
  });
}
