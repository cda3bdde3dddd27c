import assert from 'node:assert/strict';
import { playKills } from './kills';

describe('kill -9 during an experiment', () => {
  it('costs no byte and no mode, and leaves no stray file', async function () {
    if (process.platform !== 'linux') this.skip();
    assert.equal((await playKills(4)).failure, undefined);
  });
});
