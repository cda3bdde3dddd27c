// A change, sorted into the parts that an experiment can take back: tests, recipes and source.
import { join } from 'node:path';
import type { FileChange } from '../protocol/outcome';
import { blobId } from '../workspace/contents';
import { tryRead } from '../workspace/files';
import { type FileKind, sorter, type Sorting } from './file-kinds';
import { inlineChange, mayHoldTests, parted } from './inline-tests';
import { runsAlike } from './manifests';

export interface Part {
  kind: FileKind;
  change: FileChange;
  /** The file without this part of its change: null for no file, undefined if the content is lost. */
  earlier: () => Promise<Buffer | null | undefined>;
  /** The part's text, empty where there is none. */
  texts: () => Promise<{ old: string; now: string }>;
  /** What became of tests inside it that cannot be taken back alone. */
  inline?: 'edited' | 'added';
}

export interface PartOptions extends Sorting {
  earlierContent: (path: string, hash: string) => Promise<Buffer | undefined>;
}

export const pathsOf = (parts: Part[]): string[] => [...new Set(parts.map(({ change }) => change.path))];

export async function partsOf(changes: FileChange[], options: PartOptions): Promise<Part[]> {
  const kindOf = sorter(options);
  const addedOrRemoved = changes.filter(({ before, after }) => !before || !after).map(({ path }) => path);
  const parts: Part[] = [];
  for (const change of changes) {
    const { path, before } = change;
    let content: Promise<Buffer | null | undefined> | undefined;
    const earlier: Part['earlier'] = () =>
      (content ??= before === null ? Promise.resolve(null) : options.earlierContent(path, before));
    const texts: Part['texts'] = async () => ({
      old: (await earlier())?.toString() ?? '',
      now: tryRead(join(options.root, path))?.toString() ?? '',
    });
    const whole: Part = {
      kind: await kindOf(change, async () => (await texts()).old),
      change,
      earlier,
      texts,
    };
    if (whole.kind === 'recipe' && before !== null) {
      const { old, now } = await texts();
      parts.push(runsAlike(path, old, now, addedOrRemoved) ? { ...whole, kind: 'source' } : whole);
    } else parts.push(...(whole.kind === 'source' && mayHoldTests(path) ? await split(whole) : [whole]));
  }
  return parts;
}

async function split(whole: Part): Promise<Part[]> {
  const { path, before, after } = whole.change;
  const texts = await whole.texts();
  const [old, now] = [parted(path, texts.old), parted(path, texts.now)];
  if (!before || !after || old.tests === now.tests)
    return [{ ...whole, inline: before && after ? inlineChange(path, texts.old, texts.now) : undefined }];
  const part = (kind: FileKind, without: string, piece: 'source' | 'tests'): Part => ({
    kind,
    change: { ...whole.change, before: blobId(Buffer.from(without)) },
    earlier: () => Promise.resolve(Buffer.from(without)),
    texts: () => Promise.resolve({ old: old[piece], now: now[piece] }),
  });
  const tests = part('test', now.source + old.tests, 'tests');
  const source = part('source', old.source + now.tests, 'source');
  if (old.source.trim() === now.source.trim()) return [tests];
  return [tests, { ...source, inline: inlineChange(path, old.source, now.source) }];
}
