import assert from 'node:assert/strict';
import { appendFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { otherLook } from '../../extension/status/describe';
import { Freshness } from '../../extension/status/freshness';
import { OtherRuns } from '../../extension/status/others';
import { RecentSessions } from '../../extension/status/recent';
import { lockSession } from '../../shared/journal/lock';
import { blobId } from '../../shared/workspace/contents';
import { hooked } from '../report/journals';
import { folderWith } from '../support/folder';
import { begin, entriesOf, result } from '../views/entries';

describe("a proof's freshness", () => {
  const hash = (text) => blobId(Buffer.from(text));
  const run = (cwd, path, text) => [
    { ...begin()[0], cwd },
    { type: 'changes', changes: [{ path, before: null, after: hash(text), actor: 'model' }] },
    result('success'),
  ];
  const at = (time, ...events) => entriesOf(...events).map((entry) => ({ ...entry, at: time }));

  it('goes with a revert, a deletion or a save, and comes back with the files', () => {
    const root = folderWith({ a: 'new', other: 'old' });
    const freshness = Freshness.ofSession(at(Date.now(), run(root, 'a', 'new')));
    const after = (path, text) => {
      freshness.beforeSave(join(root, path));
      if (text === null) rmSync(join(root, path));
      else writeFileSync(join(root, path), text);
      return freshness.isStale;
    };
    assert.deepEqual(
      [
        after('a', 'as it was'),
        after('a', null),
        after('a', 'new'),
        after('other', 'edited'),
        after('other', 'old'),
      ],
      [true, true, false, true, false],
    );
  });

  it("counts an earlier run's file as the last run found it", () => {
    const root = folderWith({ a: 'edited between the runs', b: 'new' });
    const isStale = (time) =>
      Freshness.ofSession(at(time, run(root, 'a', 'x'), run(root, 'b', 'new'))).isStale;
    assert.deepEqual([isStale(Date.now() + 5000), isStale(Date.now() - 5000)], [false, true]);
  });
});

describe('an old session that goes on', () => {
  let root, home, label;
  const journal = (id) => join(home, `sessions/${id}.jsonl`);
  beforeEach(() => {
    root = folderWith();
    home = folderWith({
      'sessions/own.jsonl': hooked(root).replace('"hooked"', '"headless"'),
      'sessions/hook-claude-1.jsonl': hooked(root),
      'hooks/.keep': '',
    });
    for (const path of [
      journal('own'),
      journal('hook-claude-1'),
      join(home, 'sessions'),
      join(home, 'hooks'),
    ])
      utimesSync(path, 1, 1);
    const [recent, others] = [new RecentSessions(home), new OtherRuns(home)];
    label = async () => {
      const run = others.latest(await recent.within([root]));
      return run && otherLook(run).label;
    };
  });

  it('is shown for as long as a headless run holds it, however silent', async () => {
    assert.equal(await label(), undefined);
    const unlock = lockSession(home, 'own');
    assert.equal(await label(), 'headless same call 3/5');
    unlock();
    assert.equal(await label(), undefined);
  });

  it('is looked at again only once a hook has run', async () => {
    assert.equal(await label(), undefined);
    appendFileSync(journal('hook-claude-1'), '\n');
    assert.equal(await label(), undefined);
    writeFileSync(join(home, 'hooks/state'), '');
    assert.equal(await label(), 'claude same call 3/5');
  });
});
