import * as vscode from 'vscode';
import { PROTOCOLS } from '../../shared/protocol/providers';
import { type Answer, ask, BACK, type Draft, draftOf } from './prompts';
import { keyName, ownKeyOnlyName, VENDORS } from './servers';

const keyDraft = (baseUrl: string): Draft => draftOf(`key ${new URL(baseUrl).origin}`);

/** `ifEmpty` says what an empty answer does, and so allows one. */
export function askKey(
  baseUrl: string,
  { reason, complaint, ifEmpty }: { reason?: string; complaint?: string; ifEmpty?: string } = {},
): Promise<Answer<string>> {
  return ask({
    title: `API key for ${new URL(baseUrl).host}`,
    prompt: [reason, "It is kept in the editor's secret storage and sent to this server only.", ifEmpty]
      .join(' ')
      .trim(),
    password: true,
    draft: keyDraft(baseUrl),
    complaint,
    problemWith(text) {
      if (!text) return ifEmpty ? undefined : 'Paste the key.';
      return /^[!-~]+$/.test(text) ? undefined : 'That holds a character that no key has. Copy it again.';
    },
  });
}

/** Keeps the environment's key from this server, unless the environment names the server too. */
export async function useOwnKeyOnly(secrets: vscode.SecretStorage, baseUrl: string): Promise<void> {
  await secrets.store(ownKeyOnlyName(baseUrl), 'yes');
}

/** The empty text removes the stored key. */
export async function storeKey(secrets: vscode.SecretStorage, baseUrl: string, key: string): Promise<void> {
  if (key) await secrets.store(keyName(baseUrl), key);
  else if (await secrets.get(keyName(baseUrl))) {
    await useOwnKeyOnly(secrets, baseUrl);
    await secrets.delete(keyName(baseUrl));
  }
  keyDraft(baseUrl).keep('');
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
  if (!picked) return;
  const key = await askKey(picked.baseUrl, { ifEmpty: 'Leave it empty to remove the stored key.' });
  if (key === BACK) await setKey(secrets, current);
  else if (key !== undefined) await storeKey(secrets, picked.baseUrl, key);
}
