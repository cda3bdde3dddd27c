import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '../../extension/panel/catalog';
import { JournalTail } from '../../extension/panel/tail';
import { lockSession } from '../../shared/journal/lock';
import { folderWith } from '../support/folder';
import { batch, begin, reply } from '../views/entries';

const line = (event, id, parent = id - 1) => `${JSON.stringify({ ...event, id, parent, at: id })}\n`;
const JOURNAL = `{"type":"journal","version":1}\n${[...begin(), ...batch(1, true)].map((event, index) => line(event, index + 1)).join('')}`;

describe('following a journal', () => {
  it('waits for a half-written line, keeps what it has read, and follows a rewind', () => {
    const path = join(folderWith({ 'a.jsonl': JOURNAL }), 'a.jsonl');
    const tail = new JournalTail(path);
    const [first] = tail.entries;
    const idsAfter = (text) => {
      appendFileSync(path, text);
      tail.refresh();
      return tail.entries.map(({ id }) => id).join('');
    };
    assert.equal(idsAfter(line(reply(2), 6).slice(0, 20)), '12345');
    assert.equal(idsAfter(line(reply(2), 6).slice(20)), '123456');
    assert.equal(tail.entries[0], first);
    assert.equal(idsAfter(line({ type: 'rewind' }, 7, 2)), '127');
    assert.equal(idsAfter('garbage\n'), '127');
    assert.match(tail.problems.join(), /line 9 is damaged/);
  });
});

describe('the catalog of runs', () => {
  const catalogOf = (home) => new Catalog(home, join(home, 'cache.json'));

  it('lists runs before their figures are in, and names a file that is no journal', async () => {
    const journals = Array.from({ length: 25 }, (_, index) => [`sessions/${index}.jsonl`, JOURNAL]);
    const catalog = catalogOf(folderWith({ ...Object.fromEntries(journals), 'sessions/x.jsonl': 'hello' }));
    await catalog.list();
    const { runs, pending } = catalog.listing;
    assert.deepEqual([runs.length, runs[0].task, pending], [25, 'Fix it', 26]);
    await catalog.readAll();
    assert.deepEqual([catalog.listing.runs[0].spend.tokens, catalog.listing.pending], [100, 0]);
    assert.match(catalog.listing.problems.join(), /x\.jsonl is not a Headway journal/);
  });

  it('trusts its cache until the journal changes', async () => {
    const home = folderWith({ 'sessions/a.jsonl': JOURNAL });
    const [cache, journal] = [join(home, 'cache.json'), join(home, 'sessions/a.jsonl')];
    const listed = async () => {
      const catalog = catalogOf(home);
      await catalog.list();
      await catalog.readAll();
      return catalog.listing.runs.map(({ task, ending }) => `${task}: ${ending}`);
    };
    await listed();
    writeFileSync(cache, readFileSync(cache, 'utf8').replace('Fix it', 'Cached'));
    assert.deepEqual(await listed(), ['Cached: interrupted']);
    const release = lockSession(home, 'a');
    appendFileSync(journal, line(reply(2), 6));
    assert.deepEqual(await listed(), ['Fix it: running']);
    release();
    rmSync(journal);
    assert.deepEqual(await listed(), []);
  });
});
