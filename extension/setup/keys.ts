import * as vscode from 'vscode';
import { PROTOCOLS } from '../../shared/protocol/providers';
import { keyName, VENDORS } from './servers';

/** Stores what the user types, and removes the stored key if that is nothing. Undefined if cancelled. */
export async function askKey(
  secrets: vscode.SecretStorage,
  baseUrl: string,
  ifEmpty?: string,
): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: `API key for ${new URL(baseUrl).host}`,
    prompt: `It is kept in the editor's secret storage and sent to this server only. ${ifEmpty ?? ''}`,
    password: true,
    ignoreFocusOut: true,
    validateInput(text) {
      if (!text.trim()) return ifEmpty ? undefined : 'Paste the key.';
      return /^[!-~]+$/.test(text.trim())
        ? undefined
        : 'That holds a character that no key has. Copy it again.';
    },
  });
  const key = typed?.trim();
  if (key) await secrets.store(keyName(baseUrl), key);
  else if (key === '') await secrets.delete(keyName(baseUrl));
  return key;
}

/** `current` is the server in use. */
export async function setKey(secrets: vscode.SecretStorage, current: string | undefined): Promise<void> {
  const servers = new Map<string, string>(current ? [[current, new URL(current).host]] : []);
  for (const { ownUrl, label } of VENDORS.map((name) => PROTOCOLS[name])) servers.set(ownUrl, label);
  const items = await Promise.all(
    [...servers].map(async ([baseUrl, label]) => ({
      label,
      baseUrl,
      description: (await secrets.get(keyName(baseUrl))) ? 'a key is stored' : undefined,
    })),
  );
  const picked = await vscode.window.showQuickPick(items, { title: 'Which server is the key for?' });
  if (picked) await askKey(secrets, picked.baseUrl, 'Leave it empty to remove the stored key.');
}
