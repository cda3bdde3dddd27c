import { existsSync } from 'node:fs';
import type * as vscode from 'vscode';
import { Chat } from './chat/chat';
import { registerChatCommands } from './chat/commands';
import type { LiveChat } from './chat/live';
import { load, whenUsed } from './load';
import { showFailure } from './notify';
import { registerPanel } from './panel';
import { TreeProofs } from './proof';
import { registerReview } from './review';
import { registerSetup } from './setup';
import { StatusBar } from './status';
import { registerChatView } from './view';

let working: { stop(): Promise<void> }[] = [];

/** Runs at every start-up, so it only registers things. All else waits until Headway is used in this window. */
export function activate(context: vscode.ExtensionContext): {
  readonly chat: LiveChat;
  changes: ReturnType<typeof registerReview>;
} {
  const models = registerSetup(context);
  const chat = new Chat(context, models);
  const proofs = new TreeProofs(chat);
  const status = new StatusBar(chat, proofs);
  context.subscriptions.push(chat, proofs, status);
  registerChatCommands(context, chat);
  registerChatView(context, chat, models);
  const changes = registerReview(context, chat);
  registerPanel(context, chat);
  working = [chat, proofs];

  let isAwake = false;
  function wake(): void {
    if (isAwake) return;
    isAwake = true;
    chat.restore();
    // Lets the activation end first.
    setImmediate(() => {
      Promise.all([status.wake(), load('loans').then(({ startLending }) => startLending())]).catch(
        showFailure,
      );
    });
  }
  whenUsed(wake);
  context.subscriptions.push(chat.onState(wake));
  // The editor leaves it to us to make this folder.
  if (existsSync((context.storageUri ?? context.globalStorageUri).fsPath)) wake();
  return {
    get chat() {
      wake();
      return chat;
    },
    changes,
  };
}

/** The editor waits for this, so a run gets its result, its commands are ended and swapped files are put back. */
export async function deactivate(): Promise<void> {
  await Promise.all(working.map((each) => each.stop()));
}
