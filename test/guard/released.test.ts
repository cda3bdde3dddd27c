// Each fixture was saved by the first release, after three turns of one call.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createGuard } from '../../headless/library/guard';

const bash = (command, output, exitCode = 0) => ({ tool: 'Bash', args: { command }, output, exitCode });

/** The verdicts on the same call again and again, up to the stop. */
function loop(guard, call) {
  const verdicts = [];
  while (verdicts.length < 20 && !verdicts.at(-1)?.stop)
    verdicts.push(guard.observe([{ ...call, output: guard.check(call.tool, call.args) ?? call.output }]));
  return verdicts;
}

describe('a state that the released library saved', () => {
  for (const [name, call] of [
    ['listing', bash('ls', 'a.txt')],
    ['build', bash('make', 'Nothing to be done.')],
    ['failure', bash('make', 'Error: no rule', 2)],
  ]) {
    it(`goes on counting a repeated ${name} to the stop`, () => {
      const saved = readFileSync(`test/guard/fixtures/library-${name}.json`, 'utf8');
      const verdicts = loop(createGuard({ saved }), call);
      assert.match(verdicts.find(({ note }) => note).note, /\(turns 1-\d\)/);
      assert.match(verdicts.at(-1).stop, /keep giving the same results/);
      assert.ok(verdicts.length < loop(createGuard(), call).length);
    });
  }

  it('keeps the count of one response to any call', () => {
    const guard = createGuard({ saved: readFileSync('test/guard/fixtures/library-failure.json', 'utf8') });
    const { findings } = guard.observe([bash('make all', 'Error: no rule', 2)]);
    assert.match(findings.find(({ rule }) => rule === 'storm').message, /for 4 turns/);
  });
});
