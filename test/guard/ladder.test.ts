import assert from 'node:assert/strict';
import {
  fails,
  guardWith,
  message,
  missing,
  play,
  ran,
  reads,
  refused,
  todos,
  writes,
} from '../support/guard';
import { times } from '../support/session';

const forever = times(30, () => missing());
const weightiest = ({ findings }) =>
  ['stop', 'pause', 'wrap_up', 'refuse', 'remind'].find((action) =>
    findings.some((found) => found.action === action),
  );

describe('the ladder', () => {
  it('reminds, refuses and wraps up, leaving turns to react between', () => {
    const { verdicts, halt } = play(forever);
    assert.deepEqual(verdicts.map(weightiest), [
      undefined,
      'remind',
      'remind',
      'remind',
      'refuse',
      'wrap_up',
    ]);
    assert.equal(halt.ending, 'error_stuck');
    assert.match(
      verdicts.at(-1).note,
      /^\[loop guard\] This run is ending\..*what you did, what blocks you, and what a person should do/,
    );
  });

  it('refuses only the repeated call, under any comment, and only on the same workspace', () => {
    const { guard } = play(forever.slice(0, 4));
    const isRefused = (call, workspace = '') => guard.screen(call, workspace) !== undefined;
    assert.deepEqual(
      [
        isRefused(missing()),
        isRefused(missing('python3 x.py # again')),
        isRefused(ran('which python')),
        isRefused(missing(), 'edited'),
      ],
      [true, true, false, false],
    );
  });

  it('refuses a call under a comment of its own line', () => {
    assert.ok(play(forever.slice(0, 4)).guard.screen(missing('# again\npython3 x.py')));
  });

  it('leaves to the host what the host refuses', () => {
    assert.equal(play(times(7, () => refused(ran('rm x')))).guard.screen(ran('rm x')), undefined);
  });

  it('refuses no call that was excused', () => {
    const wait = ran('sleep 5', '');
    const { guard } = play([reads('a'), wait, ...times(4, () => reads('a'))]);
    assert.deepEqual(
      [wait, reads('a')].map((call) => guard.screen(call)?.rule),
      [undefined, 'cycle'],
    );
  });

  it('steps back down on progress', () => {
    const { findings, halt } = play([...forever.slice(0, 4), writes('a', 'fix'), missing()]);
    assert.deepEqual([halt, findings.filter(({ action }) => action !== 'remind')], [undefined, []]);
  });

  it('never climbs in a batch that brings progress', () => {
    const { halt, guard } = play(times(30, (n) => [missing(), reads(`f${n}`)]));
    assert.deepEqual([halt, guard.screen(missing())], [undefined, undefined]);
  });

  const loop = times(4, () => reads('a'));

  for (const [what, last, ending] of [
    [
      'the host and the guard refuse the last calls',
      [reads('a'), refused(ran('x')), todos()],
      'error_blocked',
    ],
    ['one of the last calls runs', [reads('a'), refused(ran('x')), ran('true', '')], 'error_stuck'],
  ]) {
    it(`ends as ${ending} when ${what}`, () =>
      assert.equal(play([...loop, reads('a'), last]).halt.ending, ending));
  }

  it('counts a refused call against the rule that had it refused', () => {
    const same = (n) => fails(`try ${Math.min(n, 6)}`);
    const { findings, halt, haltedAt } = play(times(9, same));
    const storms = findings.filter(({ rule }) => rule === 'storm').slice(-3);
    assert.deepEqual(
      storms.map(({ turn, action }) => [turn, action]),
      [
        [6, 'remind'],
        [7, 'refuse'],
        [8, 'wrap_up'],
      ],
    );
    assert.deepEqual([haltedAt, halt.turns], [8, [1, 2, 3, 4, 5, 6, 7, 8]]);
  });

  it('does so too while another rule trips', () => {
    const idle = times(4, (n) => ran(`true ${n}`, ''));
    const { verdicts } = play([fails('a'), ...idle, ...times(7, (n) => fails(`try ${Math.min(n, 6)}`))]);
    assert.deepEqual(
      verdicts[11].findings.map(({ rule, action }) => [rule, action]),
      [
        ['storm', 'refuse'],
        ['stall', 'remind'],
      ],
    );
  });

  it('names the last twelve turns of a long loop', () => {
    assert.deepEqual(
      play(times(16, todos)).halt.turns,
      times(12, (n) => n + 4),
    );
  });

  it('reports a rule once in the turn that it refuses', () => {
    assert.deepEqual(play([...loop, reads('a')]).turnsOf('cycle'), [4, 5]);
  });

  it('refuses any of the last 32 calls that brought nothing', () => {
    const quiet = times(32, (n) => ran(`true ${n}`, ''));
    const { guard } = play([reads('a'), quiet, reads('a'), ...loop.slice(1)]);
    assert.deepEqual(
      quiet.slice(0, 2).map((call) => guard.screen(call)?.rule),
      [undefined, 'cycle'],
    );
  });

  it('refuses no call from before the last progress', () => {
    const { guard } = play([...times(2, () => ran('ls')), ...loop]);
    assert.deepEqual(
      [ran('ls'), reads('a')].map((call) => guard.screen(call)?.rule),
      [undefined, 'cycle'],
    );
  });

  it('warns once more when a rule has reached its limit amid progress', () => {
    const { haltedAt } = play([
      ...times(14, (n) => [refused(ran('x')), reads(`f${n}`)]),
      ...times(5, () => refused(ran('x'))),
    ]);
    assert.equal(haltedAt, 16);
  });

  for (const [what, batches, settings, action] of [
    ['a stuck run', forever, {}, 'rescue'],
    ['a strict trip', forever, { preset: 'strict' }, 'rescue'],
    ['a blocked run', times(9, () => refused(ran('x'))), {}, 'wrap_up'],
  ]) {
    it(`where a fresh start is possible, answers ${what} with ${action}`, () =>
      assert.equal(play(batches, guardWith(settings, { canRescue: true })).halt.action, action));
  }

  it('keeps its steps for every rule but failure under the strict preset', () => {
    const { halt, haltedAt } = play(
      times(9, () => reads('a')),
      guardWith({ preset: 'strict' }),
    );
    assert.deepEqual([halt.action, haltedAt], ['wrap_up', 6]);
  });

  it('pauses for a person, adds no prompt, and starts afresh when they go on', () => {
    const { guard, halt, verdicts, haltedAt } = play(
      forever,
      guardWith({}, { run: { surface: 'interactive' } }),
    );
    assert.deepEqual([halt.action, verdicts.at(-1).note], ['pause', undefined]);
    guard.tell('feedback', { on: 'pause' });
    assert.equal(play(forever, guard).haltedAt, haltedAt - 2);
  });

  for (const [what, event] of [
    ["a person's message", message],
    ["a plan's review", (guard) => guard.tell('feedback', { on: 'plan' })],
    ['a fresh start', (guard) => guard.tell('compaction', { rescue: 'model' })],
  ]) {
    it(`forgets everything at ${what}`, () => {
      const { guard } = play([...forever.slice(0, 4), event]);
      assert.deepEqual(play(forever, guard).verdicts.map(weightiest), play(forever).verdicts.map(weightiest));
    });
  }

  it('gives one fresh start', () => {
    const { guard } = play(forever, guardWith({}, { canRescue: true }));
    guard.tell('compaction', { rescue: 'model' });
    assert.equal(play(forever, guard).halt.action, 'wrap_up');
  });

  for (const preset of ['default', 'strict']) {
    it(`only reminds in advise mode (${preset})`, () => {
      const { findings, halt } = play(forever, guardWith({ mode: 'advise', preset }));
      assert.deepEqual([halt, [...new Set(findings.map(({ action }) => action))]], [undefined, ['remind']]);
    });
  }

  it('says nothing when off', () => assert.deepEqual(play(forever, guardWith({ mode: 'off' })).findings, []));
});

describe("the guard's state", () => {
  it('holds no more than 200 characters of a name or a path', () => {
    const long = 'x'.repeat(201);
    assert.ok(
      !play([fails('x', 'error', { tool: long, path: long })])
        .guard.save()
        .includes(long),
    );
  });

  it('is plain JSON: a guard restored before every batch decides the same', () => {
    const batches = [writes('a', 'x'), reads('a'), writes('a', 'x'), writes('a', 'x'), ...forever];
    const { verdicts } = play(batches);
    let guard = guardWith();
    const restored = verdicts.map((_, index) => {
      const { turn, workspace } = guard;
      guard = Object.assign(guardWith({}, { saved: JSON.parse(guard.save()) }), { turn, workspace });
      return guard.take([batches[index]]);
    });
    assert.deepEqual(restored, verdicts);
  });
});
