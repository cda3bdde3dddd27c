import { partsOf } from '../../shared/proof/parts';
import type { Item } from '../../shared/undo/undo';
import { editorConfig } from '../setup/config';

export type Role = 'test' | 'recipe';

/** Stands for any content, as only the texts are compared. */
const SOME = 'some';

/** The changed tests and recipes by path, sorted as a proof would sort them. */
export async function rolesOf(root: string, items: Item[]): Promise<Map<string, Role>> {
  const files = items.filter(({ kind }) => kind !== 'folder');
  if (files.length === 0) return new Map();
  const { checks, proof } = editorConfig(root);
  const baselines = new Map(files.map(({ path, baseline = '' }) => [path, baseline]));
  const parts = await partsOf(
    files.map(({ path, kind }) => ({
      path,
      before: kind === 'added' ? null : SOME,
      after: kind === 'deleted' ? null : SOME,
    })),
    {
      ...{ root, checks, globs: proof.tests, ranTests: true },
      earlierContent: (path) => Promise.resolve(Buffer.from(baselines.get(path) ?? '')),
    },
  );
  return new Map(
    parts.flatMap(({ change: { path }, kind, inline }): [string, Role][] =>
      inline ? [[path, 'test']] : kind === 'source' ? [] : [[path, kind]],
    ),
  );
}
