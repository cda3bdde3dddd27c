import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId, Contents } from '../../shared/workspace/contents';
import { diffstat } from '../../shared/workspace/diffstat';
import { folderWith } from '../support/folder';

async function statOf(old: string | null, now: string | null, isKept = true) {
  const [root, store] = [folderWith(), join(folderWith(), 'store')];
  if (now !== null) writeFileSync(join(root, 'a'), now);
  if (old !== null && isKept) new Contents(store).keep(Buffer.from(old));
  const hash = (text) => (text === null ? null : blobId(Buffer.from(text)));
  const [stat] = await diffstat([{ path: 'a', before: hash(old), after: hash(now) }], { root, store });
  return [stat.status, stat.uncounted ?? `+${stat.lines?.added} -${stat.lines?.removed}`].join(' ');
}

const numbered = (line) => Array.from({ length: 30_000 }, (_, at) => `${line(at)}\n`).join('');

describe('the line counts of a change', () => {
  for (const [what, old, now, expected] of [
    ['a new file', null, 'a\nb', 'added +2 -0'],
    ['a deleted one', 'a\n', null, 'deleted +0 -1'],
    ['a moved line', 'a\nb\nc\n', 'b\nc\na\n', 'modified +1 -1'],
    ['a last line that gains its end', 'a\nb', 'a\nb\n', 'modified +1 -1'],
    ['new line ends', 'a\nb\n', 'a\r\nb\r\n', 'modified +2 -2'],
    ['a binary file', 'a\0', 'b\0', 'modified binary'],
    [
      'scattered edits',
      numbered(String),
      numbered((at) => (at % 3 ? at : `x${at}`)),
      'modified +10000 -10000',
    ],
    ['a huge file', null, 'a\n'.repeat(3e6), 'added too_large'],
  ] as const)
    it(what, async () => assert.equal(await statOf(old, now), expected));

  it('a file whose old content is lost', async () => {
    assert.equal(await statOf('a\n', 'b\n', false), 'modified not_kept');
  });
});
