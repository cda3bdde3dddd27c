import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { lock, SessionInUse } from '../../shared/journal/lock';
import { folderWith } from '../support/folder';

describe('a lock', () => {
  const brief = { waitMs: 0, lifeMs: 60_000 };

  it('keeps out a second taker of its id alone, until it is given back', () => {
    const folder = folderWith();
    const unlock = lock(folder, 'a', brief);
    assert.throws(() => lock(folder, 'a', brief), SessionInUse);
    lock(folder, 'b', brief)();
    unlock();
    lock(folder, 'a', brief)();
    assert.deepEqual(readdirSync(folder), []);
  });

  it('passes over an old claim of a live pid only if it is a brief lock', () => {
    const claim = `a@${process.ppid}@`;
    const folder = folderWith({ [claim]: '' });
    assert.throws(() => lock(folder, 'a', brief), SessionInUse);
    utimesSync(join(folder, claim), 1, 1);
    assert.throws(() => lock(folder, 'a', { waitMs: 0 }), SessionInUse);
    lock(folder, 'a', brief)();
    assert.deepEqual(readdirSync(folder), []);
  });
});
