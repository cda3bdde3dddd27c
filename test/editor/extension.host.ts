import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import type { ScriptedReply } from '../support/model-server';
import { jsonLines, runWithModel } from '../support/runner';
import { extension, set, useHost } from './support/host';
import { call, edit } from './support/script';

const root = vscode.workspace.workspaceFolders[0].uri.fsPath;

describe('in the extension host', () => {
  const host = useHost();
  const { events, run } = host;

  it('registers every command that the manifest contributes', async () => {
    const registered = await vscode.commands.getCommands();
    const contributed = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.ok(contributed.includes('headway.focus'));
    assert.deepEqual(
      contributed.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it("drives a model of the editor's own through a tool call", async () => {
    writeFileSync(join(root, 'word.txt'), 'marzipan\n');
    const requests = [];
    const vendor = await vscode.extensions.getExtension('headway.scripted-model').activate();
    const model = {
      id: 'one',
      name: 'One',
      family: 'one',
      version: '1',
      capabilities: { toolCalling: true },
    };
    const registration = vendor.register({
      provideLanguageModelChatInformation: () => [{ ...model, maxInputTokens: 1e5, maxOutputTokens: 4000 }],
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse(_model, messages, { tools }, progress) {
        progress.report(
          requests.push({ messages, tools }) === 1
            ? new vscode.LanguageModelToolCallPart('read-1', 'read_file', { path: 'word.txt' })
            : new vscode.LanguageModelTextPart('The word is marzipan.'),
        );
      },
    });
    try {
      await set('editorModel', 'scripted/one');
      const result = await run('What is the word?');
      assert.deepEqual([result.subtype, result.result], ['success', 'The word is marzipan.']);
      assert.ok(requests[0].tools.some(({ name }) => name === 'read_file'));
      const answer = requests[1].messages.at(-1).content.find(({ callId }) => callId === 'read-1');
      assert.match(answer.content[0].value, /marzipan/);
    } finally {
      await set('editorModel', undefined);
      registration.dispose();
    }
  });

  /** The guard's findings on `script` in the built runner and in the editor. */
  async function playInBoth(script: ScriptedReply[]) {
    const args = ['Go', '--permission-mode', 'bypass', '--output-format', 'stream-json'];
    const headless = jsonLines((await runWithModel(script, args)).stdout);
    host.stage.play(script);
    await run('Go');
    return [headless.filter(({ type }) => type === 'guard'), events('guard')].map((findings) =>
      findings.map(({ rule, action, turn, turns, message }) => ({ rule, action, turn, turns, message })),
    );
  }

  it('reminds of a repeated call as the runner does', async () => {
    const repeats = Array(4).fill(call('bash', { command: 'echo same' }));
    const [runner, editor] = await playInBoth([...repeats, { text: 'Done.' }]);
    assert.ok(runner.some(({ rule }) => rule === 'repeat'));
    assert.deepEqual(editor, runner);
  });

  it('finds what the runner finds in a failing command, and pauses where that stops', async () => {
    const [runner, editor] = await playInBoth([call('bash', { command: 'echo broken; exit 3' })]);
    const end = runner.findIndex(({ action }) => action === 'wrap_up' || action === 'stop');
    assert.ok(end > 0);
    const pause = { ...runner[end], action: 'pause', message: editor.at(-1).message };
    assert.deepEqual(editor, [...runner.slice(0, end), pause]);
    assert.equal(host.chat.state.prompts[0]?.kind, 'pause');
  });

  it('shows a bad setting as an error and still starts the session', async () => {
    const shown = mock.method(vscode.window, 'showErrorMessage');
    try {
      await set('guard.failure.threshold', 'many');
      host.stage.play([{ text: 'Hello.' }]);
      assert.equal((await run('Say hello')).subtype, 'success');
      assert.equal(shown.mock.callCount(), 1);
      assert.match(shown.mock.calls[0].arguments[0], /guard\.failure\.threshold/);
    } finally {
      shown.mock.restore();
      await set('guard.failure.threshold', undefined);
    }
  });

  it('makes no link of what a failure quotes', async () => {
    const shown = mock.method(vscode.window, 'showErrorMessage');
    await vscode.commands.executeCommand(
      'headway.openJournal',
      vscode.Uri.file(join(root, '[a](command:b)')),
    );
    shown.mock.restore();
    assert.match(shown.mock.calls[0].arguments[0], /\[a\] \(command:b\)/);
  });

  it('tells the model of the problems that its edit brought, and not of older ones', async () => {
    const uri = vscode.Uri.file(join(root, 'list.words'));
    writeFileSync(uri.fsPath, 'bad apple\ngood pear\n');
    const problems = vscode.languages.createDiagnosticCollection('words');
    const lint = () => {
      const found = readFileSync(uri.fsPath, 'utf8')
        .split('\n')
        .map((text, line) => new vscode.Diagnostic(new vscode.Range(line, 0, line, 3), `Found a ${text}`));
      problems.set(
        uri,
        found.filter(({ message }) => message.includes('bad')),
      );
    };
    await vscode.window.showTextDocument(uri);
    lint();
    const linter = vscode.workspace.onDidChangeTextDocument(lint);
    try {
      const read = call('read_file', { path: 'list.words' });
      const requests = host.stage.play([read, edit('list.words', 'good', 'bad'), { text: 'Done.' }]);
      await run('Spoil the pear');
      assert.match(requests[2].latest, /Found a bad pear/);
      assert.doesNotMatch(requests[2].latest, /Found a bad apple/);
    } finally {
      linter.dispose();
      problems.dispose();
    }
  });
});
