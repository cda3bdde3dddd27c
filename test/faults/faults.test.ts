import assert from 'node:assert/strict';
import { playSeeds } from './seeds';

describe('runs with faults at random points', () => {
  it('end once, leave nothing behind and can be resumed', async function () {
    if (process.platform !== 'linux') this.skip();
    this.timeout(300_000);
    const { failures, seen } = await playSeeds(1, 24);
    assert.deepEqual(failures, []);
    for (const word of ['openai', 'anthropic', 'success', 'error_interrupted', 'SIGKILL', 'resumed torn'])
      assert.ok(seen[word] > 0, `No seed led to: ${word}`);
  });
});
