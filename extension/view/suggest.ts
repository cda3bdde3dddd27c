import * as vscode from 'vscode';
import { headwayHome } from '../../shared/config/home';
import { findInstructions } from '../../shared/instructions/find';
import { bestMatches } from '../../shared/views/chat-mentions';
import { evidentRoot } from '../setup/folder';
import { fileChip, problemsChip, selectionChip } from './context';
import type { Chip, Suggestion } from './messages';

const MAX_FILES = 20_000;
const SHOWN = 12;
const LISTING_LIFE_MS = 10_000;

/** What `@` and `/` offer. The workspace is listed once for a burst of typing. */
export class Suggestions {
  private listing: { at: number; files: Thenable<Chip[]> } | undefined;
  private skills: Promise<Suggestion[]> | undefined;

  /** `typed` starts with its `@` or `/`. `root` is the session's, once there is one. */
  async for(typed: string, root: string | undefined): Promise<Suggestion[]> {
    const query = typed.slice(1);
    if (typed.startsWith('@')) return this.context(query);
    if (!this.skills || query === '') this.skills = skillsIn(root ?? evidentRoot());
    // The shortest first, so that Tab on a whole name never picks a longer one.
    const skills = [...(await this.skills)].sort((a, b) => (query ? a.label.length - b.label.length : 0));
    return bestMatches(skills, query, SHOWN);
  }

  private async context(query: string): Promise<Chip[]> {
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

async function skillsIn(root: string | undefined): Promise<Suggestion[]> {
  if (root === undefined) return [];
  const { skills } = await findInstructions(root, headwayHome(process.env));
  return skills
    .filter(({ forUser }) => forUser)
    .map(({ name, argumentHint, description }) => ({
      kind: 'skill',
      label: name,
      detail: [argumentHint, description].filter(Boolean).join(' '),
    }));
}

function selection(): Chip[] {
  try {
    return [selectionChip()];
  } catch {
    return []; // There is none, or it is too large to offer.
  }
}
