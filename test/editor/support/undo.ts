// For suites inside the extension host: folders to work in, and a user who answers dialogs.
import assert from 'node:assert/strict';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { folderWith } from '../../support/folder';
import type { ScriptedReply } from '../../support/model-server';
import { eventually } from '../../support/processes';
import { COMMIT, sh } from '../../support/tracker';
import { extension, next, useHost } from './host';
import { call, HELD } from './script';

export const bash = (command: string, background?: boolean) => call('bash', { command, background });
const { executeCommand } = vscode.commands;

async function changeFolders(remove: number, ...added: string[]) {
  const changed = next(vscode.workspace.onDidChangeWorkspaceFolders);
  const folders = added.map((path) => ({ uri: vscode.Uri.file(path) }));
  assert.ok(vscode.workspace.updateWorkspaceFolders(1, remove, ...folders));
  await changed;
}

/** Call inside `describe`. */
export function useUndo() {
  const host = useHost();
  let answer: (buttons: string[]) => string | Promise<string> = () => undefined;
  const user = {
    host,
    root: '',
    /** Another folder that is open in the window. */
    second: '',
    /** The text of each dialog and each notification. */
    dialogs: [] as string[],
    notices: [] as string[],
    uri: (path: string) => vscode.Uri.file(path.startsWith('/') ? path : join(user.root, path)),
    read: (path: string) => readFileSync(user.uri(path).fsPath, 'utf8'),
    has: (path: string) => existsSync(user.uri(path).fsPath),
    mode: (path: string) => lstatSync(user.uri(path).fsPath).mode & 0o777,
    sh: (command: string) => sh(user.root, command),

    /** Opens two new folders. The session works in the first. */
    async open(files: Parameters<typeof folderWith>[0], { git = true, second = {} } = {}) {
      await executeCommand('workbench.action.closeAllEditors');
      [user.root, user.second] = [folderWith(files), folderWith(second)];
      if (git) user.sh(`git init -q && ${COMMIT} --allow-empty`);
      await changeFolders(vscode.workspace.workspaceFolders.length - 1, user.root, user.second);
    },
    /** Gives the requests of the run. */
    async ask(...replies: ScriptedReply[]) {
      const requests = host.stage.play([...replies, { text: 'Done.' }]);
      await host.run('Go');
      return requests;
    },
    /** Runs `meanwhile` during the `HELD` part of a command. */
    async askAndMeanwhile(replies: ScriptedReply[], meanwhile: () => unknown) {
      const asked = user.ask(...replies);
      await eventually(() => user.has(HELD.started));
      await meanwhile();
      user.sh(HELD.release);
      return asked;
    },
    async type(path: string, line: number, text: string) {
      const editor = await vscode.window.showTextDocument(user.uri(path));
      await eventually(() => editor.document.isDirty || editor.document.getText() === user.read(path));
      assert.ok(await editor.edit((edit) => edit.insert(new vscode.Position(line, 0), text)));
      return editor.document;
    },
    /** Runs a command, and presses the button that `press` gives in its dialog. */
    async command(name: string, press: string | typeof answer, ...args: unknown[]) {
      answer = typeof press === 'function' ? press : () => press;
      await executeCommand(`headway.${name}`, ...args);
    },
    keep: (path: string) => user.command('review.keep', undefined, user.uri(path)),
    revert: (path: string, press?: string) => user.command('review.revert', press, user.uri(path)),
    revertAll: (press = 'Revert All') => user.command('review.revertAll', press),
    redo: () => user.command('redo', undefined),
    /** To before the message with that index. */
    goBack(press: string | typeof answer = 'Go Back', message = 0) {
      const starts = host.chat.entries.filter(({ event }) => event.type === 'run_start');
      return user.command('rewind', press, starts[message].id);
    },
    /** The lines under a heading of the last dialog. */
    listed: (heading: string) =>
      user.dialogs
        .at(-1)
        .split('\n\n')
        .find((part) => part.startsWith(heading)) ?? '',
    /** Waits until the rows of the Changes view match. */
    async sees(...rows: RegExp[]) {
      const { changes } = extension.exports;
      const shown = () =>
        changes
          .getChildren()
          .map(changes.getTreeItem)
          .map(({ label, description }) => `${label} ${description}`);
      const matches = () => shown().length === rows.length && rows.every((row, at) => row.test(shown()[at]));
      await eventually(matches).catch(() => assert.fail(`The view has ${JSON.stringify(shown())}`));
    },
  };

  beforeEach(() => {
    user.dialogs.length = user.notices.length = 0;
    const show = async (message, options, ...buttons) => {
      if (!options?.modal) return void user.notices.push(message);
      user.dialogs.push(`${message}\n\n${options.detail}`);
      const pressed = await answer(buttons);
      assert.ok(pressed === undefined || buttons.includes(pressed), `${pressed} is not in ${buttons}`);
      return pressed;
    };
    for (const level of ['Information', 'Warning', 'Error'])
      mock.method(vscode.window, `show${level}Message`, show);
    mock.method(vscode.window, 'showQuickPick', async (items) =>
      items.find(({ description }) => description === user.root),
    );
  });
  afterEach(async function () {
    mock.restoreAll();
    if (this.currentTest.err)
      this.currentTest.err.message += `\nShown: ${JSON.stringify([user.dialogs, user.notices])}`;
    while (vscode.window.activeTextEditor)
      await executeCommand('workbench.action.revertAndCloseActiveEditor');
    await executeCommand('workbench.action.closeAllEditors');
  });
  after(() => changeFolders(vscode.workspace.workspaceFolders.length - 1));
  return user;
}
