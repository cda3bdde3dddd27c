import * as vscode from 'vscode';
import { withoutIcons } from '../../shared/views/editor-words';
import { LEVEL_MEANINGS, proofLine, remarksOf } from '../../shared/views/proof-words';
import { clip, spoken } from '../../shared/views/words';
import { notify, showFailure } from '../notify';
import { compare } from '../review/compare';
import type { TreeResult } from '.';

/** A notification has room for this many buttons beside its last. */
const MAX_CONCERN_BUTTONS = 2;
const MAX_BUTTON = 32;
const ALL = 'Changed Files';

async function pickFile({ proof, changes }: TreeResult): Promise<string | undefined> {
  const items = changes.map(({ path }) => {
    const concerns = proof.concerns.filter(({ paths }) => paths.includes(path));
    const marks = [
      proof.changed?.tests.includes(path) && 'test',
      proof.changed?.recipes.includes(path) && 'recipe',
      ...concerns.map(({ kind }) => spoken(kind)),
    ];
    const detail = withoutIcons(concerns.map(({ message }) => message).join(' '));
    return { path, label: withoutIcons(path), description: marks.filter(Boolean).join(' · '), detail };
  });
  items.sort((a, b) => Number(b.detail !== '') - Number(a.detail !== ''));
  const options = { title: `Proof: ${proof.level}`, placeHolder: 'Open the change to…' };
  return (await vscode.window.showQuickPick(items, options))?.path;
}

/** Takes no focus, since the user may be typing by now. */
export async function showResult(result: TreeResult): Promise<void> {
  const { root, proof, changes, objections } = result;
  const { level, concerns } = proof;
  const remarks = new Set([...objections, ...remarksOf(proof).map(({ text }) => text)]);
  const said = [level !== 'failing' && LEVEL_MEANINGS[level], ...remarks].filter(Boolean).join(' ');
  const doubted = [...new Set(concerns.flatMap(({ paths }) => paths))].slice(0, MAX_CONCERN_BUTTONS);
  const buttons = new Map(doubted.map((path) => [clip(`Open ${path}`, MAX_BUTTON), path]));
  const isGood = level === 'proven' || level === 'passing';
  const kind = isGood ? 'information' : level === 'failing' ? 'error' : 'warning';
  const pressed = await notify(kind, `Your changes are ${proofLine(proof)}. ${said}`, ...buttons.keys(), ALL);
  const path = pressed === ALL ? await pickFile(result) : buttons.get(pressed ?? '');
  if (path !== undefined)
    await compare(root, path, changes.find((change) => change.path === path)?.before).catch(showFailure);
}
