import assert from 'node:assert/strict';
import { fails, guardWith, missing, play, ran, reads, refused, writes } from '../support/guard';
import { times } from '../support/session';

const denied = (n, rule = 'deny') =>
  refused(ran(`touch ${n}`), 'permission', rule, `Refused: touch ${'x'.repeat(n)}`);

describe('the storm rule', () => {
  const storms = (batches) => play(batches).turnsOf('storm');

  it('fires on one refusal, whatever the arguments and the wording', () =>
    assert.deepEqual(storms(times(3, denied)), [3]));
  it('fires on one error under noise', () =>
    assert.deepEqual(storms(times(3, (n) => fails(`x${n}`, `refused after ${n}ms`))), [3]));

  it('ignores the order and number of calls in a batch', () => {
    const [write, read] = [refused(writes('a', 'x')), refused(reads('a'))];
    assert.deepEqual(
      storms([
        [denied(1), write, read],
        [read, write, denied(2)],
        [denied(3), read, write, denied(4)],
      ]),
      [3],
    );
  });

  for (const [what, batch] of [
    ['a batch with one success', [denied(1), reads('a')]],
    ['another rule', denied(1, 'other')],
    ['another source', refused(ran('x'), 'hook')],
    ['another tool', refused(writes('a', 'x'))],
  ]) {
    it(`is reset by ${what}`, () =>
      assert.deepEqual(storms([denied(1), denied(2), batch, denied(3), denied(4)]), []));
  }

  it("is neither advanced nor reset by the guard's own refusal", () => {
    assert.deepEqual(storms([denied(1), denied(2), refused(ran('x'), 'guard'), denied(3)]), [4]);
  });

  it("is neither advanced nor reset by a person's rejection", () => {
    assert.deepEqual(storms([denied(1), denied(2), refused(ran('x'), 'person'), denied(3)]), [4]);
  });
});

describe('the blocked_streak rule', () => {
  const streaks = (batches) => play(batches).turnsOf('blocked_streak');

  it('fires whatever the tools, sources or wording', () => {
    assert.deepEqual(
      streaks([
        denied(1),
        refused(writes('a', 'x'), 'plan_mode'),
        [refused(reads('a'), 'hook', 'gate'), denied(2)],
      ]),
      [3],
    );
  });
  it('does not count plain errors', () =>
    assert.deepEqual(streaks([denied(1), denied(2), [denied(3), missing()], denied(4)]), []));
  it('is reset by a success', () =>
    assert.deepEqual(streaks([denied(1), denied(2), reads('a'), denied(3), denied(4)]), []));
  it("does not count a person's rejections", () =>
    assert.deepEqual(streaks(times(4, (n) => refused(ran(`x${n}`), 'person'))), []));
});

describe('the repeat_write rule', () => {
  const own = ({ findings }) =>
    findings.filter(({ rule }) => rule === 'repeat_write').map(({ turn, action }) => [turn, action]);

  it('refuses the third identical write, and says that it stands in the way', () => {
    const played = play([writes('a', 'x'), reads('b'), writes('a', 'x'), reads('c'), writes('a', 'x')]);
    assert.deepEqual([own(played), played.verdicts[4].obstacle], [[[5, 'refuse']], 'guard']);
    assert.match(played.verdicts[4].note, /The same content was written to a 3 times \(turns 1, 3, 5\)/);
  });

  it('lets it through once the file holds something else', () => {
    assert.deepEqual(own(play(times(3, (n) => [writes('a', 'base'), writes('a', `v${n}`)]))), []);
  });

  it('does not count writes that failed', () => {
    const broken = writes('a', 'x', { outcome: 'error', workspace: undefined });
    assert.deepEqual(own(play([broken, writes('a', 'x'), writes('a', 'x')])), []);
  });

  it('only reminds in advise mode', () => {
    assert.deepEqual(
      own(
        play(
          times(3, () => writes('a', 'x')),
          guardWith({ mode: 'advise' }),
        ),
      ),
      [[3, 'remind']],
    );
  });
});
