// For suites inside the extension host: the extension, set to talk to a scripted model.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { LiveChat } from '../../../extension/chat/live';
import { startStage } from './script';

export const extension = vscode.extensions.all.find(
  ({ packageJSON }) => packageJSON.displayName === 'Headway',
);

export const set = (key: string, value: unknown) =>
  vscode.workspace.getConfiguration('headway').update(key, value, vscode.ConfigurationTarget.Global);

export async function next(event: vscode.Event<unknown>) {
  let listener: vscode.Disposable;
  await new Promise((resolve) => (listener = event(resolve)));
  listener.dispose();
}

/** Call inside `describe`. Each test has a session of its own. */
export function useHost() {
  const host = {
    chat: undefined as LiveChat,
    stage: undefined as Awaited<ReturnType<typeof startStage>>,
    events: (type: string) => host.chat.entries.map(({ event }) => event).filter((it) => it.type === type),
    /** Until the run ends or waits for a person. */
    async rest() {
      while (host.chat.state.running && host.chat.state.prompts.length === 0) await next(host.chat.onState);
      return host.events('result').at(-1);
    },
    async run(text: string) {
      assert.equal(await host.chat.send({ text }), true);
      return host.rest();
    },
  };
  before(async () => {
    host.stage = await startStage();
    await set('provider', 'openai');
    await set('baseUrl', host.stage.baseUrl);
    await set('model', 'scripted');
    await set('permissions.mode', 'bypass');
    ({ chat: host.chat } = await extension.activate());
  });
  afterEach(() => host.chat.newSession());
  after(() => host.stage.close());
  return host;
}
