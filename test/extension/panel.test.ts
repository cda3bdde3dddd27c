import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatState } from '../../extension/chat/live';
import { Catalog } from '../../extension/panel/catalog';
import { FollowedSession } from '../../extension/panel/followed';
import { JournalTail } from '../../extension/panel/tail';
import { lockSession } from '../../shared/journal/lock';
import { folderWith } from '../support/folder';
import { batch, begin, entriesOf, reply, result } from '../views/entries';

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

describe('the page of a session', () => {
  const linesFrom = (first: number, ...events) =>
    events
      .flat()
      .map((event, index) => line(event, first + index))
      .join('');

  function follow(name = 'sessions/s.jsonl', entries = []) {
    const home = folderWith({ [name]: JOURNAL });
    const path = join(home, name);
    const state = { sessionId: entries.length > 0 ? 's' : undefined, running: false } as ChatState;
    const session = new FollowedSession(path, home, { state, entries });
    return { home, path, session, summary: (run?: number) => session.run(run).page().report.summary };
  }

  it("shows the run that another process adds to the chat's session", () => {
    const { home, path, summary } = follow(undefined, entriesOf(begin(), batch(1, true), result('success')));
    appendFileSync(path, linesFrom(6, result('success')));
    assert.equal(summary().ending, 'success');
    const release = lockSession(home, 's');
    appendFileSync(path, linesFrom(7, begin('Go on'), batch(1, false)));
    assert.deepEqual(
      [summary(1).task, summary(1).ending, summary(0).ending],
      ['Go on', 'running', 'success'],
    );
    release();
    assert.equal(summary().ending, 'interrupted');
  });

  it('follows the chat where its journal falls behind or goes', () => {
    const { path, summary } = follow(undefined, entriesOf(begin(), batch(1, true), batch(2, true)));
    assert.equal(summary().spend.turns, 2);
    rmSync(path);
    assert.equal(summary().spend.turns, 2);
  });

  it('takes the copy of a live session for running, and says when it has been deleted', () => {
    const { home, path, session, summary } = follow('ci/copy.jsonl');
    const release = lockSession(home, 's');
    assert.equal(summary().ending, 'running');
    release();
    assert.match(session.run().page().report.reason, /--resume s /);
    rmSync(path);
    assert.throws(summary, /journal has been deleted or moved/);
  });

  it('keeps a run that was gone back on, in the list too', async () => {
    const { home, path, summary } = follow();
    assert.equal(summary().goneBack, undefined);
    appendFileSync(path, line({ type: 'rewind' }, 6, 0));
    assert.deepEqual([summary().goneBack, summary().spend.cost], ['all', 0.5]);
    const catalog = new Catalog(home, join(home, 'cache.json'));
    await catalog.list();
    await catalog.readAll();
    assert.deepEqual(catalog.listing.runs, [summary()]);
  });
});

describe('the catalog of runs', () => {
  const catalogOf = (home) => new Catalog(home, join(home, 'cache.json'));

  it('lists the latest runs before their figures are in, and names a file that is no journal', async () => {
    const journals = Array.from({ length: 60 }, (_, index) => [`sessions/${index}.jsonl`, JOURNAL]);
    const catalog = catalogOf(folderWith({ ...Object.fromEntries(journals), 'sessions/x.jsonl': 'hello' }));
    await catalog.list();
    const { runs, pending } = catalog.listing;
    assert.deepEqual([runs.length >= 49 && runs.length <= 50, runs[0].task, pending], [true, 'Fix it', 61]);
    await catalog.readAll();
    assert.deepEqual(
      [catalog.listing.runs.length, catalog.listing.runs[0].spend.tokens, catalog.listing.pending],
      [60, 100, 0],
    );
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
