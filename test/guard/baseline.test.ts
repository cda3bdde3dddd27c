import assert from 'node:assert/strict';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { headway } from '../../shared/transcripts/formats/headway';
import { judgeRun } from '../../shared/transcripts/judge';
import { fails, guardWith, play, word, writes } from '../support/guard';
import { bash, runSession, times } from '../support/session';

const OLD = 'Error: the legacy module is broken\nError: 3 problems';
const baseline = (guard) =>
  guard.monitor.observe({ type: 'check', command: 'check', passed: false, output: OLD, baseline: true });
const message = (guard) => guard.tell('user');

describe('the baseline', () => {
  it('moves no counter, and neither does the first call that meets its error', () => {
    const { guard, progress } = play([baseline, message, fails('check', OLD)]);
    assert.deepEqual([progress, guard.counters()], [[false], guardWith().counters()]);
  });

  it('is judged alike live and in a replay', async () => {
    const command = 'echo "Error: no"; false';
    const { events, of } = await runSession([bash(command)], { config: { checks: [command] } });
    const reader = headway.open();
    for (const value of events) reader.add({ value });
    const { verdicts } = judgeRun(reader.end(), DEFAULT_GUARD);
    const live = of('progress').map(({ progress }) => progress);
    assert.deepEqual([live[0], verdicts.map(({ progress }) => progress)], [false, live]);
    assert.deepEqual(
      verdicts.flatMap(({ findings }) => findings.map(({ message }) => message)),
      of('guard')
        .slice(0, -1)
        .map(({ message }) => message),
    );
  });

  it('leaves another error new', () =>
    assert.deepEqual(play([baseline, fails('check', 'Error: other')]).progress, [true]));

  const work = (output) => [
    writes('a', 'x'),
    ...times(30, (n) => [writes(word(n), 'x'), fails('check', output)]).flat(),
  ];

  it('excuses its errors, or some of them, while the edits reach new files', () => {
    for (const output of [OLD, 'Error: 2 problems'])
      assert.deepEqual(play([baseline, message, ...work(output)]).findings, []);
    assert.equal(play(work(OLD)).halt?.ending, 'error_stuck');
  });

  it('excuses neither an error that came with the work, nor a loop on its own', () => {
    assert.equal(play([baseline, ...work(`${OLD}\nError: a is broken`)]).halt?.ending, 'error_stuck');
    assert.equal(play([baseline, ...times(20, () => fails('check', OLD))]).halt?.ending, 'error_stuck');
  });
});
