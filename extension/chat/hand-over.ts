import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { policyOf } from '../../shared/host/resources';
import { UsageError } from '../../shared/protocol/errors';
import { writeAtomically } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';
import { notify } from '../notify';
import { editorConfig } from '../setup/config';
import type { Chat } from './chat';
import { headlessCommand, taskFileOf } from './headless-task';
import { rulesForPlan } from './plan-rules';

/** Writes the plan under review, or the last approved one, as a task file, and gives the command that runs it. */
export async function handOver(context: vscode.ExtensionContext, chat: Chat): Promise<void> {
  const { root, sessionId } = chat.state;
  const events = chat.entries.map(({ event }) => event);
  const plan =
    chat.decisions.plan?.text ??
    events.flatMap((event) => (event.type === 'mode' && event.plan) || []).at(-1);
  if (!plan || root === undefined || sessionId === undefined)
    throw new UsageError('There is no plan yet. Ask for one in plan mode.');

  let place = locate(root, `.headway/plans/${sessionId}.md`);
  for (let copy = 2; existsSync(place.absolute); copy++)
    place = locate(root, `.headway/plans/${sessionId}-${copy}.md`);
  if (!place.inside)
    throw new UsageError('.headway/plans leads outside the workspace, so the plan was not written.');
  writeAtomically(place.absolute, Buffer.from(taskFileOf(events, plan)));

  const runner = context.asAbsolutePath('dist/headless-runner.cjs');
  const config = editorConfig(root);
  const { rules, refused } = await rulesForPlan(plan, policyOf(config, root, process.env), process.env.PATH);
  const allow = [...chat.grantedForSession, ...rules];
  const command = headlessCommand(
    { runner, root, taskFile: place.absolute, config, events, allow },
    process.platform,
  );
  const [copy, terminal] = ['Copy command', 'Put in terminal'];
  const message = [
    `The plan is in ${place.relative}.`,
    allow.length > 0 && `The command allows ${[...new Set(allow)].join(', ')}.`,
    refused.length > 0 && `No rule allows these steps, so they will be refused: ${refused.join('; ')}.`,
    `The runner takes its key from the environment. Run it with: ${command}`,
  ]
    .filter(Boolean)
    .join(' ');
  const choice = await notify('information', message, copy, terminal);
  if (choice === copy) await vscode.env.clipboard.writeText(command);
  if (choice !== terminal) return;
  const shell = vscode.window.createTerminal({
    name: 'Headway',
    cwd: root,
    shellPath: process.platform === 'win32' ? 'powershell.exe' : undefined,
  });
  shell.show();
  shell.sendText(command, false);
}
