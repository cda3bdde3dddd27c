import * as vscode from 'vscode';
import { counted } from '../../shared/views/words';
import type { LiveChat } from '../chat/live';
import { load } from '../load';
import { command, notify, showFailure } from '../notify';
import { BASELINE_SCHEME, Decorations, EARLIER_SCHEME, lenses, treeItem } from './display';
import type { Change, Review } from './review';

type Actions = typeof import('./actions');

/** The changes view, the lenses and the commands. Nothing is read or loaded until there is a session. */
export function registerReview(
  context: vscode.ExtensionContext,
  chat: LiveChat,
): vscode.TreeDataProvider<Change> {
  let review: Review | undefined;
  let loading: Promise<void> = Promise.resolve();
  let loadedId: string | undefined;
  let leftBehind: string | undefined;
  let canRedoLeft = (): boolean => false;
  const changed = new vscode.EventEmitter<void>();
  const baselineChanged = new vscode.EventEmitter<vscode.Uri>();
  const decorations = new Decorations();
  const all = (): Change[] => review?.changes ?? [];
  const treeDataProvider: vscode.TreeDataProvider<Change> = {
    onDidChangeTreeData: changed.event,
    getChildren: (parent) => (parent ? [] : all()),
    getTreeItem: treeItem,
  };
  const tree = vscode.window.createTreeView('headway.changes', { treeDataProvider });

  /** The file that a tree item, a Uri or the active editor stands for. */
  function changeOf(target?: unknown): Change | undefined {
    const given = typeof target === 'object' && target !== null && 'uri' in target ? target.uri : target;
    if (given === undefined) {
      const uri = vscode.window.activeTextEditor?.document.uri;
      return uri && changeOf(uri);
    }
    if (!(given instanceof vscode.Uri)) return undefined;
    const uri = given.with({ scheme: given.scheme === BASELINE_SCHEME ? 'file' : given.scheme, query: '' });
    return all().find((change) => change.uri.toString() === uri.toString()) ?? review?.changeAt(uri);
  }

  function showInEditors(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      decorations.show(editor, review?.changeAt(editor.document.uri)?.hunks ?? []);
    }
    void vscode.commands.executeCommand('setContext', 'headway.fileIsChanged', changeOf() !== undefined);
  }

  function show(): void {
    const value = all().length;
    if (value > 0) leftBehind = undefined;
    tree.message = [leftBehind, review?.caveat].filter(Boolean).join(' ');
    tree.badge = { value, tooltip: `${counted(value, 'change')} to review` };
    void vscode.commands.executeCommand('setContext', 'headway.hasChanges', value > 0);
    void vscode.commands.executeCommand('setContext', 'headway.leftChanges', leftBehind !== undefined);
    void vscode.commands.executeCommand('setContext', 'headway.canRedo', canRedoLeft() || review?.canRedo);
    changed.fire();
    for (const { uri } of vscode.workspace.textDocuments)
      if (uri.scheme === BASELINE_SCHEME) baselineChanged.fire(uri);
    showInEditors();
  }

  function reload(): void {
    const { sessionId, left } = chat.state;
    const count = sessionId === loadedId || left ? 0 : all().length;
    leftBehind =
      count > 0
        ? `The last session left ${counted(count, 'change')}. Resume it from the history to review.`
        : undefined;
    loadedId = sessionId;
    loading = loading
      .then(async () => {
        review?.dispose();
        review = undefined;
        const { Review, undoOf } = await load('review');
        const { root, sessionId, left } = chat.state;
        canRedoLeft = () => left !== undefined && undoOf(context, left).redoable() !== undefined;
        if (root !== undefined && sessionId !== undefined) {
          review = new Review(chat, root, undoOf(context, { sessionId, root }), show);
          await review.refresh();
        }
        show();
      })
      .catch(showFailure);
  }

  async function catchUp(all = false): Promise<void> {
    await (await load('loans')).filesAreBack('An experiment was cut short, since you turned to the changes.');
    await loading;
    await review?.refresh(all);
  }

  /** With nothing pending, the left side is the file itself, so that an open comparison empties. */
  async function baselineOf(uri: vscode.Uri): Promise<string> {
    await loading;
    if (uri.query === '') return '';
    const change = all().find(({ path }) => path === uri.query);
    const file = uri.with({ scheme: 'file', query: '' }).toString();
    return (
      change?.baseline ??
      vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file)?.getText() ??
      ''
    );
  }

  const sessionCommand = (
    name: string,
    run: (actions: Actions, review: Review, ...args: unknown[]) => unknown,
  ): vscode.Disposable =>
    command(name, async (...args) => {
      const actions = await load('actions');
      await catchUp();
      if (review) await run(actions, review, ...args);
      else void notify('information', 'No session is open yet.');
      await catchUp(true);
    });
  const fileCommand = (
    name: string,
    run: (actions: Actions, review: Review, change: Change, mark: unknown) => unknown,
  ): vscode.Disposable =>
    sessionCommand(`review.${name}`, (actions, review, target, mark) => {
      const change = changeOf(target);
      if (change) return run(actions, review, change, mark);
      return void notify('information', 'This file has no change of the agent to review.');
    });

  context.subscriptions.push(
    tree,
    decorations,
    changed,
    baselineChanged,
    { dispose: () => review?.dispose() },
    chat.onReset(reload),
    chat.onState(({ sessionId }) => {
      if (sessionId !== loadedId) reload();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(show),
    vscode.window.onDidChangeVisibleTextEditors(showInEditors),
    vscode.window.onDidChangeActiveTextEditor(showInEditors),
    vscode.workspace.registerTextDocumentContentProvider(BASELINE_SCHEME, {
      onDidChange: baselineChanged.event,
      provideTextDocumentContent: baselineOf,
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      {
        onDidChangeCodeLenses: changed.event,
        provideCodeLenses({ uri }) {
          const change = review?.changeAt(uri);
          return change ? lenses(change) : [];
        },
      },
    ),
    vscode.workspace.registerTextDocumentContentProvider(EARLIER_SCHEME, {
      provideTextDocumentContent: async (uri) => (await load('compare')).earlierText(uri),
    }),
    // The chat's own, and so not in the manifest.
    command('showChange', async (path) => {
      await catchUp();
      await (await load('actions')).showChange(chat, all(), path);
    }),
    fileCommand('open', ({ open }, _, change) => open(change)),
    fileCommand('keep', (_, review, change) => {
      review.keep([change]);
    }),
    fileCommand('revert', ({ revert }, review, change) => revert(chat, review, change)),
    fileCommand('keepHunk', ({ hunkOf }, review, change, mark) => {
      const isWhole = change.hunks.length === 0;
      const hunk = isWhole ? undefined : hunkOf(change, mark);
      if (isWhole || hunk) review.keep([change], hunk);
    }),
    fileCommand('revertHunk', ({ hunkOf, revert }, review, change, mark) => {
      if (change.hunks.length === 0) return revert(chat, review, change);
      const hunk = hunkOf(change, mark);
      return hunk && revert(chat, review, change, hunk);
    }),
    sessionCommand('review.keepAll', (_, review) => {
      review.keep(all());
    }),
    sessionCommand('review.revertAll', ({ revertAll }, review) => revertAll(chat, review)),
    sessionCommand('rewind', ({ rewind }, review, entryId) => rewind(chat, review, entryId)),
    command('redo', async () => {
      const [{ redo }, { undoOf }] = await Promise.all([load('actions'), load('review')]);
      await redo(chat, (place) => undoOf(context, place));
      await catchUp(true);
    }),
  );
  return treeDataProvider;
}
