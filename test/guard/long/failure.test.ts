import assert from 'node:assert/strict';
import fc from 'fast-check';
import { guardWith } from '../../support/guard';

describe('the failure rule, against a reference that counts every call', () => {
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
      workspace: '',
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
    // As a recording of an enforced run, so that every call runs as the reference has it.
    const guard = guardWith({ preset: 'strict' }, { replays: true });
    // Each call is another, since what varies between the errors of one call is noise.
    let calls = 0;
    const distinct = (step) => ({ ...step, args: { path: step.path, call: ++calls } });
    const at = batches.findIndex((steps) => guard.take(steps.map(distinct)).halt?.rule === 'failure');
    return at < 0 ? Infinity : at + 1;
  }

  it('never trips earlier, and often later', () => {
    let later = 0;
    const property = fc.property(runs(5), (batches) => {
      const [ours, theirs] = [trip(batches), referenceTrip(batches)];
      if (ours > theirs) later++;
      return ours >= theirs;
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
    assert.ok(later > 150, `only ${later} cases differ`);
  });

  it('is identical for a model that makes one call a turn', () => {
    let trips = 0;
    const property = fc.property(runs(1), (batches) => {
      const ours = trip(batches);
      if (ours < Infinity) trips++;
      return ours === referenceTrip(batches);
    });
    fc.assert(property, { seed: 2, numRuns: 1500 });
    assert.ok(trips > 150, `only ${trips} cases trip`);
  });
});
