import assert from 'node:assert/strict';
import fc from 'fast-check';
import { classify } from '../../shared/guard/errors';
import { normalPath } from '../../shared/guard/keys';
import { fails, guardWith, missing, play, ran, reads, refused, times, writes } from '../support/guard';

const strictly = (batches, settings = {}) => play(batches, guardWith({ preset: 'strict', ...settings }));
const badEdit = (path, output) => ({
  ...writes(path, output),
  tool: 'edit_file',
  outcome: 'error',
  output,
  workspace: undefined,
});

describe('the failure detector', () => {
  it('counts five parallel calls that fail alike once', () => {
    assert.deepEqual(strictly([times(5, (n) => missing(`python3 ${n}.py`))]).findings, []);
  });

  it('reminds at the second such batch and trips at the third', () => {
    const { findings, halt } = strictly(times(5, () => [missing('a'), missing('b')]));
    const own = findings.filter(({ rule }) => rule === 'failure');
    assert.deepEqual(
      own.map(({ turn, action }) => [turn, action]),
      [
        [2, 'remind'],
        [3, 'stop'],
      ],
    );
    assert.deepEqual(halt, {
      action: 'stop',
      ending: 'error_stuck',
      rule: 'failure',
      reason:
        'bash has failed alike (not found) in 3 turns (turns 1-3). Spent since the last progress: 2 turns.',
      turns: [1, 2, 3],
    });
  });

  it('trips through successful reads', () => {
    assert.equal(strictly([missing(), reads('a'), missing(), reads('b'), missing()]).haltedAt, 5);
  });

  it('does not trip on fail, fail, succeed, fail', () => {
    assert.equal(strictly([missing(), missing(), ran('ls'), missing()]).halt, undefined);
  });

  it('takes the threshold from the settings', () => {
    const { haltedAt, turnsOf } = strictly(
      times(9, (n) => missing(`x${n}`)),
      { failure: { threshold: 5 } },
    );
    assert.deepEqual([haltedAt, turnsOf('failure')], [5, [4, 5]]);
  });

  it('only reminds at a trip by default', () => {
    const { halt, findings } = play(times(3, (n) => missing(`x${n}`)));
    assert.equal(halt, undefined);
    assert.deepEqual(
      findings.filter(({ rule }) => rule === 'failure').map(({ action }) => action),
      ['remind', 'remind'],
    );
  });

  it('counts by path, however the path is spelt and whatever the error', () => {
    const edits = [
      badEdit('a/b', 'no match'),
      badEdit('a//b', 'two matches'),
      badEdit('a\\b', 'nothing to do'),
    ];
    assert.match(strictly(edits).halt.reason, /^Calls on a\/b have failed in 3 turns/);
    assert.equal(strictly([edits[0], reads('a/b'), edits[1], writes('c', 'x'), edits[2]]).haltedAt, 5);
  });

  for (const [how, write] of [
    ['a file tool', writes('./a/b', 'x')],
    ['a command', ran('sed', '', { changed: ['a/b'] })],
  ]) {
    it(`clears a path that ${how} has written`, () => {
      assert.equal(
        strictly([badEdit('a/b', 'one'), badEdit('a/b', 'two'), write, badEdit('a/b', 'three')]).halt,
        undefined,
      );
    });
  }

  it('counts a class across tools only over batches with no success', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((tool) => ({ ...missing(), tool }));
    assert.equal(strictly([a, b, c]).haltedAt, 3);
    assert.equal(strictly([a, reads('x'), b, c]).halt, undefined);
    assert.equal(strictly([[reads('x'), a], b, c]).halt, undefined);
  });

  it('counts host refusals, and ends as blocked', () => {
    assert.equal(strictly(times(3, (n) => refused(ran(`x${n}`)))).halt.ending, 'error_blocked');
  });

  for (const [what, step] of [
    ['a cancelled call', { ...missing(), outcome: 'cancelled' }],
    ["a person's rejection", refused(missing(), 'person')],
    ...[
      'grep x a',
      "cd src && grep -E 'a|b' a 2>&1",
      'ls | rg x',
      'diff a b',
      'git diff --quiet',
      'test -f a',
      '[ -f a ]',
      '! grep x a;',
    ].map((command) => [`${command} exiting 1`, fails(command, '', { exitCode: 1 })]),
  ]) {
    it(`takes ${what} for no failure`, () =>
      assert.deepEqual(strictly(times(4, () => step)).turnsOf('failure'), []));
  }

  for (const [command, exitCode] of [
    ['grep x gone', 2],
    ['grep x a; make', 1],
    ['testsuite', 1],
    ['npm test', 1],
  ]) {
    it(`takes ${command} exiting ${exitCode} for a failure`, () => {
      assert.equal(strictly(times(3, () => fails(command, '', { exitCode }))).haltedAt, 3);
    });
  }

  it('tells failures apart below a shared banner', () => {
    const banner = `${'='.repeat(80)} test session starts ${'='.repeat(80)}\n`;
    assert.deepEqual(
      strictly(['a', 'b', 'c'].map((name) => fails('pytest', `${banner}FAILED test_${name}`))).findings,
      [],
    );
  });

  it('sees one failure through timestamps and durations', () => {
    const output = (n) => `2026-01-0${n}T10:00:0${n}Z ERROR connection refused after ${n}ms`;
    assert.equal(strictly(times(3, (n) => fails('curl', output(n)))).haltedAt, 3);
  });

  for (const [text, name] of [
    ['No such tool: browse.', 'no such tool'],
    ['Invalid arguments for read_file.', 'invalid input'],
    ['EACCES: open a', 'permission'],
    ['cat: a: No such file or directory', 'not found'],
    ['ENOSPC', 'write error'],
    ['FAIL a\nFAIL b\nError: page not found', 'the same error'],
  ]) {
    it(`classifies "${text.split('\n')[0]}" as ${name}`, () => assert.equal(classify(text).name, name));
  }

  it('normalises paths', () => {
    assert.deepEqual(['./a/c/../b/', '/a//b', '../../a', '/'].map(normalPath), [
      'a/b',
      '/a/b',
      '../../a',
      '/',
    ]);
  });
});

describe('the failure detector, against a reference that counts every call', () => {
  const OUTPUTS = ['permission denied', 'no such file', 'error: one', 'error: two'];

  function referenceTrip(batches) {
    const counts = new Map();
    const clear = (isCleared) => [...counts.keys()].filter(isCleared).forEach((key) => counts.delete(key));
    for (const [index, batch] of batches.entries()) {
      const anySuccess = batch.some(({ outcome }) => outcome === 'ok');
      for (const { tool, role, path, outcome, output } of batch) {
        const file = path?.replace(/[\\/]+/g, '/');
        if (outcome === 'ok') {
          clear(
            (key) =>
              key.startsWith(`tool ${tool} `) ||
              key.startsWith('class ') ||
              (role === 'write' && key === `path ${file}`),
          );
          continue;
        }
        for (const key of [
          `tool ${tool} ${output}`,
          file && `path ${file}`,
          !anySuccess && `class ${output}`,
        ].filter(Boolean)) {
          counts.set(key, (counts.get(key) ?? 0) + 1);
          if (counts.get(key) >= 3) return index + 1;
        }
      }
    }
    return Infinity;
  }

  const step = fc
    .record({
      tool: fc.constantFrom('bash', 'read_file', 'write_file'),
      path: fc.constantFrom('a/b', 'a//b', 'a\\b', 'c', 'd'),
      outcome: fc.constantFrom('ok', 'error', 'error'),
      output: fc.constantFrom(...OUTPUTS),
    })
    .map(({ tool, path, ...rest }) => ({
      ...rest,
      tool,
      args: { path },
      role: { bash: 'command', read_file: 'read', write_file: 'write' }[tool],
      path: tool === 'bash' ? undefined : path,
    }));
  const runs = (width) =>
    fc.array(fc.array(step, { minLength: 1, maxLength: width }), {
      minLength: 1,
      maxLength: 12,
      size: 'max',
    });

  function trip(batches) {
    const guard = guardWith({ preset: 'strict' });
    const at = batches.findIndex(
      (steps, index) => guard.observe({ turn: index + 1, steps }).halt?.rule === 'failure',
    );
    return at < 0 ? Infinity : at + 1;
  }

  it('never trips earlier, and often later', () => {
    let later = 0;
    const property = fc.property(runs(5), (batches) => {
      const [ours, theirs] = [trip(batches), referenceTrip(batches)];
      if (ours > theirs) later++;
      return ours >= theirs;
    });
    fc.assert(property, { seed: 1, numRuns: 4000 });
    assert.ok(later > 400, `only ${later} cases differ`);
  });

  it('is identical for a model that makes one call a turn', () => {
    let trips = 0;
    const property = fc.property(runs(1), (batches) => {
      if (trip(batches) < Infinity) trips++;
      return trip(batches) === referenceTrip(batches);
    });
    fc.assert(property, { seed: 2, numRuns: 4000 });
    assert.ok(trips > 400, `only ${trips} cases trip`);
  });
});
