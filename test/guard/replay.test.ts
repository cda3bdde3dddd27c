import assert from 'node:assert/strict';
import {
  compact,
  guardWith,
  message,
  play,
  missing,
  ran,
  reads,
  refused,
  word,
  writes,
} from '../support/guard';
import { times } from '../support/session';

function replayed(turns, run = { surface: 'replay' }) {
  const played = play(turns, guardWith({}, { replays: true, run }));
  const refusals = played.findings.filter(({ action }) => action === 'refuse').map(({ turn }) => turn);
  return { ...played, refusals: [...new Set(refusals)] };
}
/** As a host records it that cannot say what changed. */
const step = (tool, args, more) => ({ tool, args, outcome: 'ok', output: '', ...more });
const heredoc = (text) => step('Bash', { command: `cat > a <<E\n${text}\nE` });
const edit = (text, more) => step('Edit', { file_path: 'a', new_string: text }, more);

describe('a replay', () => {
  const forever = times(8, () => missing());

  it('refuses and stops where the guard would have', () => {
    const { refusals, haltedAt, verdicts } = replayed(forever);
    assert.deepEqual([refusals, haltedAt], [[5], 6]);
    assert.deepEqual(verdicts, play(forever).verdicts);
  });

  it('screens our own run again only if its guard was not enforcing', () => {
    const refusals = (guard_mode) => replayed(forever, { guard_mode }).refusals;
    assert.deepEqual([refusals('enforce'), refusals('advise')], [[], [5]]);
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
    const after = (steps) => replayed([writes('a', 'x'), reads('b'), message, steps]).progress[2];
    assert.deepEqual(
      [after([reads('b')]), after([writes('a', 'x', { output: '' })]), after([])],
      [true, false, false],
    );
  });

  it('allows a look again after a compaction', () => {
    const findings = (...between) =>
      replayed([reads('a'), reads('a'), ...between, reads('a')]).verdicts[2].findings.length;
    assert.deepEqual([findings(), findings(compact)], [1, 0]);
  });
});
