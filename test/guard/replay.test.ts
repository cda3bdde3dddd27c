import assert from 'node:assert/strict';
import { Replay } from '../../shared/guard/replay';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { missing, ran, reads, refused, times, word, writes } from '../support/guard';

function replayed(turns) {
  const replay = new Replay(DEFAULT_GUARD);
  const verdicts = turns.map((turn) => replay.next(turn.steps ? turn : { steps: [turn].flat() }));
  const refusals = verdicts.flatMap((verdict, index) =>
    verdict?.findings.some(({ action }) => action === 'refuse') ? index + 1 : [],
  );
  return { replay, verdicts, refusals, progress: verdicts.map((verdict) => verdict?.progress) };
}
/** As a host records it that cannot say what changed. */
const step = (tool, args, more) => ({ ...callOf(tool, args), outcome: 'ok', output: '', ...more });
const heredoc = (text) => step('Bash', { command: `cat > a <<E\n${text}\nE` });
const edit = (text, more) => step('Edit', { file_path: 'a', new_string: text }, more);

describe('a replay', () => {
  it('refuses what the guard would have, and judges nothing after the stop', () => {
    const { replay, verdicts, refusals } = replayed(times(8, () => missing()));
    assert.deepEqual([refusals, replay.stoppedAt, replay.turn], [[5], 6, 8]);
    assert.deepEqual([verdicts[5].halt.action, verdicts[6]], ['wrap_up', undefined]);
  });

  for (const [what, turns, progress] of [
    [
      'a new write by a command',
      [heredoc('x'), heredoc('y'), heredoc('y'), heredoc('x')],
      [true, true, false, false],
    ],
    ['a new write by a tool', [edit('x'), edit('y'), edit('y'), edit('x')], [true, true, false, false]],
    ['no write that failed', [edit('x', { outcome: 'error' }), edit('x')], [false, true]],
    ['no other silent call', [step('Bash', { command: 'ls' }), step('browse', {})], [false, false]],
  ]) {
    it(`takes ${what} for progress`, () => assert.deepEqual(replayed(turns).progress, progress));
  }

  for (const [what, turns, refusals] of [
    ['the third identical write in a row', times(3, () => edit('x')), [3]],
    ['a repeated write by a command', times(5, () => heredoc('x')), [5]],
    ['the third write where the host lists no change', times(3, () => writes('a', 'x')), [3]],
    ['no such write after another', [edit('x'), edit('x'), edit('y'), edit('x')], []],
    [
      'the third write that changed nothing',
      times(3, (n) => [writes('a', 'x', { changed: [] }), writes('b', word(n))]),
      [3],
    ],
    ['no write that changed a file', times(3, () => writes('a', 'x', { changed: ['a'] })), []],
    ['nothing that the host refused', [...times(4, () => missing()), refused(missing())], []],
    [
      'a repeated call before a write',
      [...times(4, () => missing()), [missing(), edit('', { outcome: 'error' })]],
      [5],
    ],
    [
      'a repeated call after a read',
      [reads('a'), ...times(4, () => missing()), [reads('a'), missing()]],
      [6],
    ],
    ['no call after a write in its turn', [...times(4, () => missing()), [edit('x'), missing()]], []],
    [
      'no call after a command that wrote',
      [...times(4, () => missing()), [ran('fix', '', { changed: ['a'] }), missing()]],
      [],
    ],
    [
      'a repeated call on a workspace that the host reports',
      times(5, () => ran('ls', 'a', { workspace: 'w' })),
      [5],
    ],
  ]) {
    it(`refuses ${what}`, () => assert.deepEqual(replayed(turns).refusals, refusals));
  }

  it("starts again at a person's message, on the files as they are", () => {
    const after = (steps) =>
      replayed([writes('a', 'x'), reads('b'), { steps, afterMessage: true }]).progress[2];
    assert.deepEqual(
      [after([reads('b')]), after([writes('a', 'x', { output: '' })]), after([])],
      [true, false, false],
    );
  });

  it('allows a look again after a compaction', () => {
    const findings = (afterCompaction) =>
      replayed([reads('a'), reads('a'), { steps: [reads('a')], afterCompaction }]).verdicts[2].findings
        .length;
    assert.deepEqual([findings(false), findings(true)], [1, 0]);
  });
});
