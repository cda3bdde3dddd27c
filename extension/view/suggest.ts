import * as vscode from 'vscode';
import { bestMatches } from '../../shared/views/chat-mentions';
import { fileChip, problemsChip, selectionChip } from './context';
import type { Chip } from './messages';

const MAX_FILES = 20_000;
const SHOWN = 12;
const LISTING_LIFE_MS = 10_000;

/** What `@` offers. The workspace is listed once for a burst of typing. */
export class Suggestions {
  private listing: { at: number; files: Thenable<Chip[]> } | undefined;

  async for(query: string): Promise<Chip[]> {
    if (!this.listing || Date.now() - this.listing.at > LISTING_LIFE_MS) {
      const found = vscode.workspace.findFiles(
        '**/*',
        '**/{node_modules,.git,.venv,__pycache__}/**',
        MAX_FILES,
      );
      const files = found.then((uris) => uris.map(fileChip).sort((a, b) => a.label.length - b.label.length));
      this.listing = { at: Date.now(), files };
    }
    const open = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap(({ input }) => (input instanceof vscode.TabInputText ? fileChip(input.uri) : []));
    const all = [...selection(), ...open, problemsChip(), ...(await this.listing.files)];
    return bestMatches([...new Map(all.map((chip) => [chip.label, chip])).values()], query, SHOWN);
  }
}

function selection(): Chip[] {
  try {
    return [selectionChip()];
  } catch {
    return []; // There is none, or it is too large to offer.
  }
}
