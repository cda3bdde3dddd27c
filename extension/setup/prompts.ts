// A box and a list with a Back button. Each gives undefined if the user cancels.
import * as vscode from 'vscode';

export const BACK = Symbol('back');

export type Answer<Value> = Value | typeof BACK | undefined;

/** Keeps what stands in a box however the box closes. */
export interface Draft {
  readonly text: string | undefined;
  keep(text: string): void;
}

export interface Row<Value> extends vscode.QuickPickItem {
  /** `typed` is what stood in the filter. */
  next?: (typed: string) => Promise<Answer<Value>>;
}

const drafts = new Map<string, string>();

/** It lasts as long as the window and is never written to disk, so it may hold a key. */
export function draftOf(name: string): Draft {
  return {
    get text() {
      return drafts.get(name);
    },
    keep: (text) => void drafts.set(name, text),
  };
}

async function shown<Value>(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  accepted: () => Value | undefined,
): Promise<Answer<Value>> {
  input.ignoreFocusOut = true;
  const answer = await new Promise<Answer<Value>>((resolve) => {
    input.onDidAccept(() => {
      const value = accepted();
      if (value !== undefined) resolve(value);
    });
    input.onDidTriggerButton(() => resolve(BACK));
    input.onDidHide(() => resolve(undefined));
    input.show();
  });
  input.dispose();
  return answer;
}

interface Question extends Partial<Pick<vscode.InputBox, 'prompt' | 'placeholder' | 'password'>> {
  title: string;
  draft: Draft;
  /** What was wrong with the last answer. */
  complaint?: string;
  problemWith: (text: string) => string | undefined;
}

/** Gives the text without the space around it. */
export function ask({ draft, complaint, problemWith, ...options }: Question): Promise<Answer<string>> {
  const box = Object.assign(vscode.window.createInputBox(), options);
  box.buttons = [vscode.QuickInputButtons.Back];
  box.value = draft.text ?? '';
  box.validationMessage = complaint;
  box.onDidChangeValue((text) => {
    if (text === (draft.text ?? '')) return;
    draft.keep(text);
    box.validationMessage = undefined;
  });
  return shown(box, () => {
    box.validationMessage = problemWith(box.value.trim());
    return box.validationMessage ? undefined : box.value.trim();
  });
}

interface List<Value> {
  title: string;
  placeholder: string;
  items: Row<Value>[];
  /** Rows that join the list at the top when they come. */
  late?: PromiseLike<Row<Value>[]>;
  /** The first step has nothing to go back to. */
  isFirst?: boolean;
  draft?: Draft;
}

/** Takes the chosen row's next step, and shows the list again if the user comes back from that. */
export async function choose<Value>(list: List<Value>): Promise<Answer<Value>> {
  const { late, isFirst, draft, ...options } = list;
  const pick = Object.assign(vscode.window.createQuickPick<Row<Value>>(), options);
  if (!isFirst) pick.buttons = [vscode.QuickInputButtons.Back];
  pick.value = draft?.text ?? '';
  pick.onDidChangeValue((text) => draft?.keep(text));
  pick.busy = late !== undefined;
  void late?.then((rows) => {
    pick.busy = false;
    if (rows.length > 0) pick.items = [...rows, ...list.items];
  });
  const row = await shown(pick, () => pick.selectedItems[0]);
  if (row === undefined || row === BACK) return row;
  const answer = await row.next?.(pick.value);
  return answer === BACK ? choose(list) : answer;
}

/** Holds the keyboard while `work` lasts, so that the user can still cancel or go back. */
export async function waitFor<Value>(title: string, work: Promise<Value>): Promise<Answer<Value>> {
  const pick = Object.assign(vscode.window.createQuickPick(), { title, busy: true });
  pick.buttons = [vscode.QuickInputButtons.Back];
  return Promise.race([work, shown<Value>(pick, () => undefined)]).finally(() => pick.dispose());
}

export const heading = (label: string): Row<never> => ({ label, kind: vscode.QuickPickItemKind.Separator });
