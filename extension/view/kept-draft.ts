import type * as vscode from 'vscode';
import { keep, readKept, windowFile } from '../chat/kept';
import { BLANK, joined } from './drafts';
import { Draft } from './messages';

/** Where earlier releases kept it. */
const OLD_KEY = 'headway.draft';

/** The host's copy of all that is typed in the page. The chips are apart, so that a keystroke writes no image. */
export class KeptDraft {
  value: Draft;

  constructor(private readonly context: vscode.ExtensionContext) {
    const old = Draft.safeParse(context.workspaceState.get(OLD_KEY)).data ?? BLANK;
    const stored = {
      text: readKept(this.pathOf('text')) ?? old.text,
      chips: readKept(this.pathOf('chips')) ?? old.chips,
    };
    this.value = Draft.safeParse(stored).data ?? BLANK;
  }

  set({ text, chips }: Partial<Draft>): void {
    this.value = { text: text ?? this.value.text, chips: chips ?? this.value.chips };
    if (text !== undefined) keep(this.pathOf('text'), text);
    if (chips) keep(this.pathOf('chips'), chips);
  }

  putFirst(draft: Draft): void {
    this.set(joined(draft, this.value));
  }

  /** The page says so too, but a reload may come first. What is being sent stands first in the copy. */
  dropSent({ text }: Draft): void {
    if (this.value.text.startsWith(text)) this.set({ text: this.value.text.slice(text.length).trimStart() });
  }

  private pathOf(part: keyof Draft): string {
    return windowFile(this.context, `draft-${part}.json`);
  }
}
