// With the limits that ship: nothing that a loop does between its laps keeps a count from its limit.
import assert from 'node:assert/strict';
import { LIMITS } from '../../shared/guard/presets';
import { fails, guardWith, play, ran, reads, todos, word, writes } from '../support/guard';
import { times } from '../support/session';

const red = fails('check', 'Error: no proof');
const edit = (n) => writes('a', word(n));

for (const preset of ['default', 'frugal']) {
  const limits = LIMITS[preset];
  const played = (lap, count = 40) => play(times(count, lap).flat(), guardWith({ preset }, { limits }));

  describe(`under the ${preset} preset's own limits`, () => {
    for (const [what, lap, rule, laps] of [
      ['one read', () => [reads('a')], 'cycle', limits.laps + 2],
      ['to-do lists', (n) => [todos(n)], 'stall', limits.stall],
      ['an edit and the same failure', (n) => [edit(n), red], 'stall', limits.repeats + 1],
      [
        'an edit, a read back and the same failure',
        (n) => [edit(n), reads('a', word(n)), red],
        'stall',
        limits.repeats + 3,
      ],
      [
        'long laps of new reads that end in the same failure',
        (n) => [edit(n), ...times(12, (file) => reads(word(n * 20 + file))), red],
        'stall',
        limits.repeats + 3,
      ],
    ]) {
      it(`a loop of ${what} is warned twice, and ends within ${laps} laps`, () => {
        const { halt, verdicts } = played(lap, laps);
        assert.equal(halt?.rule, rule);
        assert.ok(verdicts.slice(0, -1).filter(({ note }) => note).length >= 2);
      });
    }

    it('the same laps go on while fewer tests fail each time', () => {
      const lap = (n) => [
        edit(n),
        reads('a', word(n)),
        fails('npm test', `Error: no proof\n.\n.\n${50 - n} failing`),
      ];
      assert.deepEqual(
        played(lap).findings.filter(({ action }) => action !== 'remind'),
        [],
      );
    });

    it('a repeated command hears of a shell loop before it is refused, and a repeated read does not', () => {
      const { verdicts, findings } = played(() => [ran('npm test', '3 passing (1ms)')]);
      const advised = verdicts.findIndex(({ note }) => note?.includes('shell loop')) + 1;
      assert.ok(advised > 0 && advised < findings.find(({ action }) => action === 'refuse').turn);
      assert.doesNotMatch(JSON.stringify(played(() => [reads('a')]).verdicts), /shell loop/);
    });
  });
}

describe('ever new errors', () => {
  const lap = (n) => [fails(`try ${word(n)}`, `Error: ${word(n + 100)}`)];
  const haltedAt = (preset) =>
    play(times(40, lap).flat(), guardWith({ preset }, { limits: undefined })).haltedAt;

  it('reach the limit of the frugal preset alone', () =>
    assert.deepEqual(['frugal', 'default', 'strict'].map(haltedAt), [
      LIMITS.frugal.failures,
      undefined,
      undefined,
    ]));
});
