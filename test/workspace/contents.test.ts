import fc from 'fast-check';
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contentStore } from '../../shared/journal/journal';
import { pruneSessions } from '../../shared/journal/prune';
import { blobId, Contents } from '../../shared/workspace/contents';
import { folderWith } from '../support/folder';

const filesOf = (store) => readdirSync(store).map((name) => join(store, name));
const spliced = (old, at, count, text) =>
  Buffer.concat([old.subarray(0, at), Buffer.from(text), old.subarray(at + count)]);

describe('the store of contents', () => {
  it('holds nothing in clear, and gives it back to another process', () => {
    const store = contentStore(folderWith());
    const hash = new Contents(store).keep(Buffer.from('KEY=made-up-value'));
    assert.ok(!readFileSync(filesOf(store)[0]).includes('made-up'));
    assert.deepEqual(
      [String(new Contents(store).get(hash)), statSync(`${store}.key`).mode & 0o777],
      ['KEY=made-up-value', 0o600],
    );
  });

  it('reads what release 0.1.0 stored, and nothing that is damaged', () => {
    // Its name as that release gave it.
    const hash = 'ce013625030ba8dba906f756967f9e9ca394464a';
    const store = folderWith({ [hash]: 'hello\n' });
    const other = new Contents(store).keep(Buffer.from('other'));
    writeFileSync(join(store, `${other}.sealed`), 'cut');
    assert.deepEqual(
      [String(new Contents(store).get(hash)), new Contents(store).get(other)],
      ['hello\n', undefined],
    );
  });

  it('gives back every version of a large file, and stores little more than the edits', () => {
    const edit = fc.tuple(fc.nat(300_000), fc.nat(5000), fc.string({ maxLength: 200 }));
    const holds = (edits) => {
      const store = contentStore(folderWith());
      const contents = new Contents(store);
      const versions = [randomBytes(400_000)];
      for (const [at, count, text] of edits) versions.push(spliced(versions.at(-1), at, count, text));
      versions.reduce((base, version) => contents.keep(version, base), null);
      for (const version of versions) assert.ok(new Contents(store).get(blobId(version)).equals(version));
      assert.ok(filesOf(store).reduce((sum, path) => sum + statSync(path).size, 0) < 400_000 * 3.5);
    };
    fc.assert(fc.property(fc.array(edit, { minLength: 35, maxLength: 40 }), holds), { seed: 12, numRuns: 3 });
  });

  it('keeps through pruning the versions that a named one builds on', () => {
    const first = randomBytes(100_000);
    const versions = [
      first,
      spliced(first, 10, 1, 'a'),
      spliced(first, 10, 1, 'b'),
      spliced(first, 10, 1, 'c'),
    ];
    const home = folderWith({ 'sessions/s.jsonl': `{"after":"${blobId(versions[2])}"}\n` });
    const contents = new Contents(contentStore(home));
    versions.reduce((base, version) => contents.keep(version, base), null);
    for (const path of filesOf(contentStore(home))) utimesSync(path, 1, 1);
    assert.equal(pruneSessions(home, { keep: 1, dryRun: false }).contents, 1);
    assert.ok(new Contents(contentStore(home)).get(blobId(versions[2])).equals(versions[2]));
  });
});
