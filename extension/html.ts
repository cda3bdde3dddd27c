import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { pageHtml } from '../shared/views/page';

const asset = (extensionUri: vscode.Uri, name = ''): vscode.Uri =>
  vscode.Uri.joinPath(extensionUri, 'dist', name);

/** Scripts run, but only our own files load and no link can run a command. */
export function webviewOptions(extensionUri: vscode.Uri): vscode.WebviewOptions {
  return {
    enableScripts: true,
    enableForms: true,
    enableCommandUris: false,
    localResourceRoots: [asset(extensionUri)],
  };
}

/** Images load from `data:` only, so no text can make a request. */
export function chatHtml(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const address = (name: string): string => webview.asWebviewUri(asset(extensionUri, name)).toString();
  const nonce = randomUUID();
  return pageHtml({
    title: 'Headway chat',
    allowed: [
      `script-src 'nonce-${nonce}'`,
      `style-src ${webview.cspSource}`,
      `font-src ${webview.cspSource}`,
      'img-src data:',
    ],
    head: `<link rel="stylesheet" href="${address('chat.css')}">`,
    body: `<script nonce="${nonce}" src="${address('chat.js')}"></script>`,
  });
}

/** All in one document: each file that a webview fetches is a round trip through the workbench. */
export function panelHtml(extensionUri: vscode.Uri, title: string): string {
  const text = (name: string): string => readFileSync(asset(extensionUri, name).fsPath, 'utf8');
  const nonce = randomUUID();
  return pageHtml({
    title,
    allowed: [`script-src 'nonce-${nonce}'`, `style-src 'nonce-${nonce}'`],
    head: `<style nonce="${nonce}">${text('panel.css')}</style>`,
    body: `<script nonce="${nonce}">${text('panel.js')}</script>`,
  });
}
