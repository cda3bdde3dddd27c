import * as vscode from 'vscode';
import type { Config } from '../../shared/config/schema';
import type { Provider } from '../../shared/providers/provider';
import { load } from '../load';
import { command } from '../notify';
import { MODEL_KEYS } from './model-keys';

export interface OpenModel {
  provider: Provider;
  /** What must never reach a journal or a tool's output. */
  secrets: string[];
}

export interface Models {
  /** The model that the next message goes to. */
  readonly label: string | undefined;
  /** The model, its server or its key may be another. */
  readonly onChange: vscode.Event<void>;
  /** Leads through set-up if need be. Undefined if the user cancels that. */
  open(config: Config): Promise<OpenModel | undefined>;
}

export function registerSetup(context: vscode.ExtensionContext): Models {
  const { secrets } = context;
  const changed = new vscode.EventEmitter<void>();
  let label: string | undefined;
  /** None until the label is first read, so that activation reads no file. */
  let lookups = 0;

  async function lookUp(): Promise<void> {
    const own = ++lookups;
    const { chosenEditorModel, currentChoice } = await load('model');
    const found = chosenEditorModel() ?? (await currentChoice(context))?.model;
    if (own !== lookups) return;
    label = found;
    changed.fire();
  }

  /** Loads nothing in a window where Headway is unused. */
  const lookAgain = (): Promise<void> | undefined => (lookups > 0 ? lookUp() : undefined);

  context.subscriptions.push(
    changed,
    secrets.onDidChange(lookAgain),
    vscode.workspace.onDidGrantWorkspaceTrust(lookAgain),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (MODEL_KEYS.some((key) => event.affectsConfiguration(`headway.${key}`))) await lookAgain();
    }),
    command('chooseModel', async () => {
      await (await load('model')).chooseModel(context);
    }),
    command('setKey', async () => {
      const [{ setKey }, { currentChoice }] = await Promise.all([load('keys'), load('model')]);
      await setKey(secrets, (await currentChoice(context))?.baseUrl);
    }),
  );

  return {
    get label() {
      if (lookups === 0) {
        // Settings are at hand, and spare the view a moment of saying that there is no model.
        const settings = vscode.workspace.getConfiguration('headway');
        label = [settings.get('editorModel'), settings.get('model')].find(
          (it): it is string => typeof it === 'string' && it !== '',
        );
        void lookUp();
        // A window may have closed halfway through a choice.
        void load('model').then(({ finishChoice }) => finishChoice());
      }
      return label;
    },
    onChange: changed.event,
    async open(config) {
      const { chosenEditorModel, openModel } = await load('model');
      return openModel(config, context, chosenEditorModel());
    },
  };
}
