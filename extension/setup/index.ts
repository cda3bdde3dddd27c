import * as vscode from 'vscode';
import type { Config } from '../../shared/config/schema';
import type { Provider } from '../../shared/providers/provider';

export interface Models {
  readonly label: string | undefined;
  readonly onChange: vscode.Event<void>;
  open(config: Config): Promise<{ provider: Provider; secrets: string[] } | undefined>;
}

export function registerSetup(context: vscode.ExtensionContext): Models {
  const changed = new vscode.EventEmitter<void>();
  context.subscriptions.push(changed);
  return {
    label: vscode.workspace.getConfiguration('headway').get<string>('model') || undefined,
    onChange: changed.event,
    async open(config) {
      const { chooseModel, createProvider } = await import('../../shared/providers/select');
      const choice = chooseModel(config, process.env);
      return choice && { provider: await createProvider(choice, config), secrets: [] };
    },
  };
}
