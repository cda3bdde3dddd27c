// Compares a file with what it once held, whether or not that change still awaits a decision.
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { headwayHome } from '../../shared/config/home';
import { contentStore } from '../../shared/journal/journal';
import { parseJson } from '../../shared/protocol/json';
import { decode } from '../../shared/tools/text-file';
import { blobId } from '../../shared/workspace/contents';
import { tryLstat, tryRead } from '../../shared/workspace/files';
import { earlierContent } from '../../shared/workspace/git';
import { editorUri } from '../uri';
import { EARLIER_SCHEME } from './display';

/** A document's query holds all of it, so that its tab outlasts a reload. A null hash stands for no file. */
const Version = z.object({ root: z.string(), path: z.string(), hash: z.string().nullable() });
type Version = z.infer<typeof Version>;

/** Undefined if it is binary, or was not kept. */
async function textOf({ root, path, hash }: Version): Promise<string | undefined> {
  if (hash === null) return '';
  const content = await earlierContent(contentStore(headwayHome(process.env)), root, path, hash);
  return content && decode(content)?.text;
}

export async function earlierText({ query }: vscode.Uri): Promise<string> {
  return (await textOf(Version.parse(parseJson(query)))) ?? '';
}

/** Opens the diff from `hash` to the file as it is, or the file alone if there are no lines to compare. */
export async function compare(root: string, path: string, hash: Version['hash'] | undefined): Promise<void> {
  const file = resolve(root, path);
  const uri = editorUri(file);
  const exists = tryLstat(file) !== undefined;
  const now = tryRead(file);
  const differs = hash !== undefined && hash !== (now ? blobId(now) : null);
  if (differs && (!now || decode(now)) && (await textOf({ root, path, hash })) !== undefined) {
    const uriOf = (hash: Version['hash']): vscode.Uri =>
      uri.with({ scheme: EARLIER_SCHEME, query: JSON.stringify({ root, path, hash }) });
    const title = `${path} (${hash === null ? 'added' : exists ? 'changed' : 'deleted'})`;
    await vscode.commands.executeCommand('vscode.diff', uriOf(hash), exists ? uri : uriOf(null), title);
  } else if (exists) await vscode.commands.executeCommand('vscode.open', uri);
  else throw new Error(`There is no file ${path} in ${root}.`);
}
