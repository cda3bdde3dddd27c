import * as vscode from 'vscode';
import { messageOf } from '../shared/protocol/errors';
import { inert, namingSettings } from '../shared/views/editor-words';

const SHOW = {
  error: 'showErrorMessage',
  warning: 'showWarningMessage',
  information: 'showInformationMessage',
} as const;

/** The one way to a notification, since its text may quote a checkout or a model. Gives the button pressed. */
export function notify(
  level: keyof typeof SHOW,
  message: string,
  ...buttons: string[]
): Thenable<string | undefined> {
  return vscode.window[SHOW[level]](inert(message), ...buttons);
}

export const warn = (message: string): void => void notify('warning', `Headway: ${message}`);

export function showFailure(error: unknown): undefined {
  void notify('error', `Headway: ${namingSettings(messageOf(error))}`);
  return undefined;
}

/** Registers `headway.NAME`. A failure is shown by its cause alone. */
export function command(name: string, run: (...args: unknown[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`headway.${name}`, (...args: unknown[]) =>
    Promise.resolve()
      .then(() => run(...args))
      .catch(showFailure),
  );
}
