import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { UsageError } from '../../shared/protocol/errors';
import { Journal } from '../../shared/journal/journal';
import { listSessions } from '../../shared/journal/list';
import { isLive } from '../../shared/journal/lock';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';

const said = (text) => ({ type: 'user', agent: 'main', text });
const textsAt = (path) => readJournal(path).events.map(({ text }) => text);

function stored(...texts) {
  const options = { home: folderWith(), id: 'one', onFailure: assert.fail };
  const journal = Journal.create(options);
  for (const text of texts) journal.append(said(text));
  journal.close();
  return { options, path: journal.path };
}

describe('a resumed journal', () => {
  it('keeps every whole line and takes new ones, wherever it was cut', async () => {
    const texts = ['a', 'größer', '🙂'];
    const { options, path } = stored(...texts);
    const whole = readFileSync(path);
    for (let cut = 0; cut <= whole.length; cut++) {
      // Beside each line's end and in each wide character; plain text between them is all alike.
      const isEdge = whole.subarray(Math.max(cut - 2, 0), cut + 2).some((byte) => byte === 10 || byte > 127);
      if (!isEdge && cut % 20 !== 0) continue;
      writeFileSync(path, whole.subarray(0, cut));
      const entries = whole.subarray(0, cut + 1).filter((byte) => byte === 10).length - 1;
      if (entries < 1) {
        await assert.rejects(Journal.resume(options), UsageError);
        continue;
      }
      const { journal } = await Journal.resume(options);
      journal.append(said('next'));
      journal.close();
      assert.deepEqual(
        [textsAt(path), readJournal(path).problems],
        [[...texts.slice(0, entries), 'next'], []],
      );
    }
  });

  it('follows the chain after a rewind, and reuses no id', async () => {
    const long = '🙂'.repeat(40_000);
    const { options, path } = stored(long, 'b', 'c');
    const { journal, entries } = await Journal.resume(options);
    journal.rewindTo(entries[0].id);
    assert.equal(journal.append(said('d')), 4);
    assert.throws(() => journal.rewindTo(9), /no entry 9/);
    journal.close();
    assert.deepEqual(textsAt(path), [long, 'd']);
  });

  it('bridges a damaged line, and passes over a later event type in silence', () => {
    const { path } = stored('a', 'b', 'c', 'd');
    const lines = readFileSync(path, 'utf8').split('\n');
    lines[2] = '\0\0';
    lines[3] = lines[3].replace('user', 'novel');
    writeFileSync(path, lines.join('\n'));
    assert.deepEqual([textsAt(path), readJournal(path).problems.length], [['a', 'd'], 1]);
  });

  it('is read and listed whatever its lines hold', () => {
    const { options, path } = stored();
    const header = readFileSync(path, 'utf8');
    const linked = fc
      .tuple(fc.nat(5), fc.nat(5))
      .map(([id, parent]) => JSON.stringify({ ...said('x'), id, parent }));
    const property = fc.property(fc.array(fc.oneof(linked, fc.json(), fc.string())), (lines) => {
      writeFileSync(path, header + lines.join('\n'));
      assert.ok(readJournal(path).entries.length <= lines.length);
      assert.notEqual([...listSessions(options.home)][0].status, 'unreadable');
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('has one writer, also within a process', async () => {
    const { options } = stored('a');
    const { journal } = await Journal.resume(options);
    await assert.rejects(Journal.resume(options), new RegExp(`process ${process.pid}`));
    assert.equal(isLive(options.home, 'one'), true);
    journal.close();
    assert.equal(isLive(options.home, 'one'), false);
  });

  it('is not held by a process that only reuses the pid', function () {
    if (process.platform === 'win32') this.skip();
    const { options } = stored('a');
    writeFileSync(join(options.home, 'locks', `one@${process.pid}@earlier`), '');
    assert.equal(isLive(options.home, 'one'), false);
  });
});
