import type * as vscode from 'vscode';
import { Chat } from './chat/chat';
import { registerChatCommands } from './chat/commands';
import type { LiveChat } from './chat/live';
import { registerPanel } from './panel';
import { registerReview } from './review';
import { registerSetup } from './setup';
import { registerStatusBar } from './status';
import { registerChatView } from './view';

let running: LiveChat | undefined;

/** Only registers things: the agent and the schemas load with the first message or stored session. */
export function activate(context: vscode.ExtensionContext): {
  chat: LiveChat;
  changes: ReturnType<typeof registerReview>;
} {
  const models = registerSetup(context);
  const chat = new Chat(context, models);
  context.subscriptions.push(chat);
  registerChatCommands(context, chat);
  registerChatView(context, chat, models);
  const changes = registerReview(context, chat);
  registerStatusBar(context, chat);
  registerPanel(context, chat);
  chat.restore();
  running = chat;
  return { chat, changes };
}

/** The editor waits for this, so a run gets its result and its commands are ended. */
export async function deactivate(): Promise<void> {
  await running?.stop();
}
