import assert from 'node:assert/strict';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '../../extension/panel/catalog';
import { otherLook } from '../../extension/status/describe';
import { OtherRuns } from '../../extension/status/others';
import { RecentSessions } from '../../extension/status/recent';
import { resumeSession } from '../../shared/host/resume';
import { StoredSession } from '../../shared/host/stored';
import { folderWith } from '../support/folder';
import { result } from '../views/entries';
import { hooked } from './journals';

describe('a hooked session', () => {
  let root, home, path;
  const age = () => utimesSync(path, 1, 1);
  beforeEach(() => {
    root = folderWith();
    home = folderWith({
      'sessions/hook-claude-1.jsonl': hooked(root),
      'sessions/hook-codex-2.jsonl': 'torn',
    });
    path = join(home, 'sessions/hook-claude-1.jsonl');
  });

  it("is followed in its own window's status bar until it falls silent", async () => {
    const [recent, others] = [new RecentSessions(home), new OtherRuns(home)];
    const label = async (folder) => {
      const run = others.latest(await recent.within([folder]));
      return run && otherLook(run).label;
    };
    assert.equal(await label(folderWith()), undefined);
    assert.equal(await label(root), 'claude same call 3/5');
    writeFileSync(path, hooked(root, result('error_stuck')));
    assert.equal(await label(root), 'claude stuck');
    age();
    assert.equal(await label(root), undefined);
  });

  it('is listed with its agent, as running and then as idle', async () => {
    const catalog = new Catalog(home, join(home, 'cache.json'));
    const listed = async () => {
      await catalog.list();
      await catalog.readAll();
      return catalog.listing.runs.map(({ surface, ending }) => [surface, ending]);
    };
    assert.deepEqual(await listed(), [['claude (hooked)', 'running']]);
    age();
    assert.deepEqual(await listed(), [['claude (hooked)', 'idle']]);
  });

  it('is neither continued nor resumed', async () => {
    const stored = new StoredSession({ HEADWAY_HOME: home }, assert.fail);
    await assert.rejects(resumeSession(stored, root, undefined), /no session of/);
    await assert.rejects(resumeSession(stored, root, 'hook-cl'), /only claude can resume/);
  });
});
