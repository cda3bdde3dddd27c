// Prove My Changes: the `proof` command, for one who sits in the editor.
import { join } from 'node:path';
import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { recoverExperiments } from '../../shared/host/experiment';
import { proveTree } from '../../shared/host/prove-tree';
import { contentStore } from '../../shared/journal/journal';
import { listed } from '../../shared/proof/verifiers';
import type { AgentEvent } from '../../shared/protocol/events';
import { inert } from '../../shared/views/editor-words';
import { Contents } from '../../shared/workspace/contents';
import { changesSince, mergeBase } from '../../shared/workspace/git-changes';
import { locate } from '../../shared/workspace/paths';
import type { LiveChat } from '../chat/live';
import { notify, warn } from '../notify';
import { editorConfig } from '../setup/config';
import { Freshness } from '../status/freshness';
import { OtherRuns } from '../status/others';
import { RecentSessions } from '../status/recent';
import type { TreeResult } from '.';
import { ensureCheck, folderToCheck, mayRunChecks } from './checks';
import { closeMeanwhile, namesOf, usersTabs } from './tabs';

export { showResult } from './result';

/** Taking it back would change the window's settings for a moment. */
const SETTINGS = '.vscode/settings.json';

const confirm = (question: string, detail: string, ...buttons: string[]): Thenable<string | undefined> =>
  vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);

/** An agent that is at work would see the files as they were. */
async function isFree(chat: LiveChat, root: string, home: string): Promise<boolean> {
  const sessions = await new RecentSessions(home).within([root]);
  if (chat.state.running || sessions.some(({ isLive }) => isLive))
    throw new Error('A run is in progress. Prove your changes once it has ended.');
  const other = new OtherRuns(home).latest(sessions);
  if (!other?.running) return true;
  const detail = 'The proof takes your changes back for a moment, and it would see that.';
  return (await confirm(`${other.agent} may still be at work here.`, detail, 'Prove Anyway')) !== undefined;
}

async function settleUnsaved(root: string): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && locate(root, uri.fsPath).inside,
  );
  if (unsaved.length === 0) return true;
  const detail = `The checks see only what is on disk. Unsaved: ${namesOf(unsaved.map(({ uri }) => uri))}.`;
  const answer = await confirm('Save before the proof?', detail, 'Save', 'Leave Unsaved');
  for (const document of answer === 'Save' ? unsaved : [])
    if (!(await document.save())) throw new Error(`${namesOf([document.uri])} could not be saved.`);
  return answer !== undefined;
}

async function changedFiles(root: string, base: string | undefined, store: string): Promise<string[]> {
  const { changes, unread } = await changesSince(root, base, new Contents(store));
  const paths = changes.map(({ path }) => path).filter((path) => path !== SETTINGS);
  if (paths.length + unread.length === 0)
    throw new Error('No file differs from the last commit, so there is nothing to prove.');
  return paths.map((path) => join(root, path));
}

/** The tabs to close while the proof runs, or undefined if the user cancels. */
async function tabsToClose(files: string[]): Promise<vscode.Tab[] | undefined> {
  const { tabs, uris } = usersTabs(files);
  // Unsaved text rules the experiments out anyway.
  if (tabs.length === 0 || tabs.some(({ isDirty }) => isDirty)) return [];
  const detail =
    `The proof also runs the checks on the old files, and never swaps one that is open: ${namesOf(uris)}. ` +
    'They come back afterwards. If they stay open, the level is passing at best, and a concern may be missed.';
  const answer = await confirm('Close the changed files meanwhile?', detail, 'Close Meanwhile', 'Leave Open');
  return answer === undefined ? undefined : answer === 'Leave Open' ? [] : tabs;
}

/** Undefined if it was cancelled or refused; the user knows why. `onStart` is called once no question is left. */
export async function proveChanges(
  chat: LiveChat,
  stopper: AbortController,
  onStart: () => void,
): Promise<TreeResult | undefined> {
  const root = mayRunChecks() ? await folderToCheck() : undefined;
  const home = headwayHome(process.env);
  if (root === undefined || !(await isFree(chat, root, home))) return undefined;
  const base = await mergeBase(root, 'HEAD');
  const store = contentStore(home);
  await recoverExperiments({ root, store, warn, signal: stopper.signal });
  if (!(await settleUnsaved(root))) return undefined;
  const files = await changedFiles(root, base, store);
  const tabs = (await ensureCheck(root)) ? await tabsToClose(files) : undefined;
  if (!tabs) return undefined;
  if (chat.state.running) throw new Error('A run has begun. Prove your changes once it has ended.');

  onStart();
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Proving your changes',
    cancellable: true,
  };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => stopper.abort('The proof was cancelled.'));
    const say = (message: string): void => progress.report({ message: inert(message) });
    return closeMeanwhile(tabs, () => judge(root, stopper.signal, say));
  });
}

async function judge(
  root: string,
  signal: AbortSignal,
  say: (message: string) => void,
): Promise<TreeResult | undefined> {
  const emit = (event: AgentEvent): void => {
    if (event.type === 'warning') warn(event.message);
    if (event.type === 'check_start') say(`running ${event.command}`);
    if (event.type === 'check') say('trying the checks without parts of the change');
    if (event.type === 'experiment') say(`tried the checks without ${listed(event.paths)}`);
  };
  const saved: string[] = [];
  const saves = vscode.workspace.onDidSaveTextDocument(({ uri }) => saved.push(uri.fsPath));
  try {
    const { proof, changes, objections } = await proveTree({
      ...{ root, base: 'HEAD', config: editorConfig(root), env: process.env, signal, emit },
      ...{ ownFiles: [join(root, SETTINGS)], isWatched: true },
    });
    const freshness = new Freshness(root, new Map(changes.map(({ path, after }) => [path, after])));
    for (const file of saved) freshness.doubt(file);
    return { root, proof, changes, objections, at: Date.now(), freshness };
  } catch (error) {
    if (!signal.aborted) throw error;
    if (typeof signal.reason === 'string') void notify('information', signal.reason);
    return undefined;
  } finally {
    saves.dispose();
  }
}
