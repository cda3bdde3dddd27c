// Which tabs show a file, and whether they are the user's or only ours.
import * as vscode from 'vscode';
import { listed } from '../../shared/proof/verifiers';
import { locate } from '../../shared/workspace/paths';
import { BASELINE_SCHEME, EARLIER_SCHEME } from '../review/display';

const { tabGroups } = vscode.window;

export const realPathOf = (uri: vscode.Uri): string | undefined =>
  uri.scheme === 'file' ? locate(uri.fsPath, '').absolute : undefined;

export const namesOf = (uris: vscode.Uri[]): string =>
  listed([...new Set(uris.map((uri) => vscode.workspace.asRelativePath(uri, false)))]);

/** Of any kind of tab: text, diff, merge, notebook or custom. */
const urisOf = ({ input }: vscode.Tab): vscode.Uri[] =>
  Object.values(input ?? {}).filter((value) => value instanceof vscode.Uri);

const allTabs = (): vscode.Tab[] => tabGroups.all.flatMap(({ tabs }) => tabs);

/** The files that were opened only for their diagnostics, and whether the editor itself put each in front. */
const borrowed = new Map<string, boolean>();
let isArranging = 0;
let listeners: vscode.Disposable | undefined;

async function arranging(work: () => Thenable<unknown>): Promise<void> {
  isArranging++;
  try {
    await work();
  } finally {
    isArranging--;
  }
}

/** A tab becomes the user's once they bring it to the front, click or type in it. */
const watchBorrowed = (): vscode.Disposable =>
  vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (kind !== undefined) borrowed.delete(textEditor.document.uri.toString());
    }),
    tabGroups.onDidChangeTabs(({ opened, changed, closed }) => {
      for (const uri of closed.flatMap(urisOf)) borrowed.delete(uri.toString());
      for (const tab of [...opened, ...changed]) {
        const key = tab.input instanceof vscode.TabInputText ? tab.input.uri.toString() : '';
        if (!borrowed.has(key)) continue;
        if (tab.isDirty || tab.isPinned || (!isArranging && tab.isActive && !borrowed.get(key)))
          borrowed.delete(key);
        else borrowed.set(key, tab.isActive);
      }
    }),
  );

/** Gives a file a tab in the background, which an experiment may close again. */
export async function openForDiagnostics(uri: vscode.Uri): Promise<void> {
  listeners ??= watchBorrowed();
  // In an empty group, it is in front all the same.
  borrowed.set(uri.toString(), tabGroups.activeTabGroup.tabs.length === 0);
  const options = { background: true, preserveFocus: true, preview: false };
  await arranging(() => vscode.commands.executeCommand('vscode.open', uri, options));
}

/** Typing would have ended a preview. */
function isOurs({ input, isDirty, isActive, isPreview }: vscode.Tab): boolean {
  if (isDirty) return false;
  if (input instanceof vscode.TabInputText) return borrowed.has(input.uri.toString());
  const isOurDiff =
    input instanceof vscode.TabInputTextDiff &&
    [BASELINE_SCHEME, EARLIER_SCHEME].includes(input.original.scheme);
  return isOurDiff && isPreview && !isActive;
}

function tabsOf(
  files: string[],
  isWanted: (tab: vscode.Tab) => boolean,
): { tabs: vscode.Tab[]; uris: vscode.Uri[] } {
  const wanted = new Set(files);
  const among = (tab: vscode.Tab): vscode.Uri[] =>
    urisOf(tab).filter((uri) => wanted.has(realPathOf(uri) ?? ''));
  const tabs = allTabs().filter((tab) => isWanted(tab) && among(tab).length > 0);
  return { tabs, uris: tabs.flatMap(among) };
}

/** Those that show one of these real paths. */
export const usersTabs = (files: string[]): ReturnType<typeof tabsOf> => tabsOf(files, (tab) => !isOurs(tab));

export async function closeOurTabs(files: string[]): Promise<void> {
  const { tabs } = tabsOf(files, isOurs);
  if (tabs.length > 0) await arranging(() => tabGroups.close(tabs, true));
}

/** Undefined for a kind of tab that we could not bring back. */
function reopener(tab: vscode.Tab): (() => Promise<void>) | undefined {
  const { input, label, isActive, group } = tab;
  const { viewColumn } = group;
  const { executeCommand } = vscode.commands;
  const open = (options: object): Thenable<unknown> =>
    input instanceof vscode.TabInputTextDiff
      ? executeCommand('vscode.diff', input.original, input.modified, label, options)
      : executeCommand('vscode.open', urisOf(tab)[0], options);
  if (urisOf(tab).length > 1 && !(input instanceof vscode.TabInputTextDiff)) return undefined;
  const key = urisOf(tab).join();
  const frontIn = (): vscode.Tab | undefined =>
    tabGroups.all.find((it) => it.viewColumn === viewColumn)?.activeTab;
  return async () => {
    // The user may be typing in whatever is in front by now.
    const background = !isActive || frontIn()?.isDirty === true;
    if (allTabs().some((it) => it.group.viewColumn === viewColumn && urisOf(it).join() === key)) return;
    await open({ viewColumn, background, preserveFocus: true, preview: false });
  };
}

/** The editor keeps a closed file's cursor and undo history for as long as it comes back with the same text. */
export async function closeMeanwhile<Value>(given: vscode.Tab[], work: () => Promise<Value>): Promise<Value> {
  const open = new Set(allTabs());
  const tabs = given.filter((tab) => open.has(tab) && !tab.isDirty && reopener(tab));
  const reopeners = tabs.flatMap((tab) => reopener(tab) ?? []);
  try {
    if (tabs.length > 0) await arranging(() => tabGroups.close(tabs, true));
    return await work();
  } finally {
    for (const reopen of reopeners) await reopen();
  }
}
