// Lends files to experiments. The editor reloads a buffer whose file is swapped, so only those without one are lent.
import { utimesSync } from 'node:fs';
import * as vscode from 'vscode';
import { type Loan, setLender } from '../../shared/host/swap/lender';
import { decode } from '../../shared/tools/text-file';
import { rebase } from '../../shared/undo/rebase';
import { tryLstat, tryRead } from '../../shared/workspace/files';
import { notify, showFailure } from '../notify';
import { buffers } from '../review/buffers';
import { closeOurTabs, namesOf, realPathOf, usersTabs } from './tabs';

const ADVICE = 'Run "Headway: Prove My Changes" for the whole proof.';

/** Those that are out, and when each will have ended. */
const loans = new Map<AbortController, Promise<void>>();

export const startLending = (): void => setLender(lend);

/** Resolves once no file is swapped. With `reason`, the experiments are cut short for it. */
export async function filesAreBack(reason?: string): Promise<void> {
  for (const [recall, ended] of loans) {
    if (reason !== undefined) recall.abort(`${reason} ${ADVICE}`);
    await ended;
  }
}

function unsavedAmong(files: string[]): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && files.includes(realPathOf(uri) ?? ''),
  );
}

function objection(files: string[]): string | undefined {
  const unsaved = unsavedAmong(files).map(({ uri }) => uri);
  if (unsaved.length > 0) return `You have unsaved text in ${namesOf(unsaved)}. ${ADVICE}`;
  const { uris } = usersTabs(files);
  return uris.length > 0
    ? `A file that you have open is never swapped: ${namesOf(uris)}. ${ADVICE}`
    : undefined;
}

const textAt = (file: string): string => decode(tryRead(file) ?? Buffer.alloc(0))?.text ?? '';

/** The editor refuses to save over a newer file. */
function backdate(file: string, time?: Date): void {
  if (time && tryLstat(file)) utimesSync(file, time, time);
}

async function lend(files: string[]): Promise<Loan | string> {
  if (objection(files) === undefined) await closeOurTabs(files);
  const refusal = objection(files);
  if (refusal !== undefined) return refusal;

  const times = new Map(files.map((file) => [file, tryLstat(file)?.mtime ?? new Date()]));
  const recall = new AbortController();
  let finish = (): void => undefined;
  const ended = new Promise<void>((resolve) => (finish = resolve));
  loans.set(recall, ended);
  /** What each file held when the user came to it. */
  const met = new Map<string, string>();
  const rescued = new Set<string>();
  const look = (): void => {
    const uris = [...usersTabs(files).uris, ...unsavedAmong(files).map(({ uri }) => uri)];
    for (const file of uris.flatMap((uri) => realPathOf(uri) ?? []))
      if (!met.has(file)) met.set(file, textAt(file));
    if (uris.length > 0)
      recall.abort(`An experiment was cut short, since you opened ${namesOf(uris)}. ${ADVICE}`);
  };
  const listeners = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(look),
    vscode.workspace.onDidChangeTextDocument(look),
  );
  const holdSaves = vscode.workspace.onWillSaveTextDocument((event) => {
    const file = realPathOf(event.document.uri) ?? '';
    if (met.has(file))
      event.waitUntil(ended.then(() => rescued.has(file) && backdate(file, times.get(file))));
  });
  return {
    recalled: recall.signal,
    async end() {
      listeners.dispose();
      holdSaves.dispose();
      for (const [file, old] of met)
        if (await rescueTyping(file, old, times.get(file)).catch(showFailure)) rescued.add(file);
      loans.delete(recall);
      finish();
    },
  };
}

/**
 * Carries what the user types on a file's `old` text, until the editor has reloaded it, over to the file's own.
 * True if there was such typing already.
 */
async function rescueTyping(file: string, old: string, time?: Date): Promise<boolean> {
  const current = textAt(file);
  const isIt = ({ uri }: vscode.TextDocument): boolean => realPathOf(uri) === file;
  const { workspace } = vscode;
  let isSettled = false;
  let isRescued = false;
  const settle = async (): Promise<void> => {
    const document = workspace.textDocuments.find(isIt);
    if (!document || isSettled) return;
    const typed = document.getText();
    if (!document.isDirty) {
      if (typed === current) listeners.dispose();
      return;
    }
    isSettled = true;
    const text = rebase(typed, old, current);
    if (text === undefined) {
      listeners.dispose();
      const message = `You typed in ${namesOf([document.uri])} while an experiment had its old text in place.`;
      return void notify(
        'warning',
        `${message} Your text is kept, but compare it with the file before you save.`,
      );
    }
    try {
      if (text !== typed) await buffers.replace(file, typed, text);
      isRescued = true;
    } catch {
      // The user has typed on, and that brings another try.
      isSettled = false;
      if (document.getText() !== typed) await settle();
    }
  };
  const forget = (document: vscode.TextDocument): void => {
    if (isIt(document)) listeners.dispose();
  };
  const listeners = vscode.Disposable.from(
    workspace.onDidChangeTextDocument(({ document }) => isIt(document) && settle()),
    workspace.onWillSaveTextDocument(({ document }) => {
      if (isRescued && isIt(document) && textAt(file) === current) backdate(file, time);
    }),
    workspace.onDidSaveTextDocument(forget),
    workspace.onDidCloseTextDocument(forget),
  );
  await settle();
  return isRescued;
}
