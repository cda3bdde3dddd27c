import assert from 'node:assert/strict';
import { harmless, jsonLine } from '../../headless/output/harmless';
import { ProgressLog } from '../../headless/output/progress';
import { Status } from '../../headless/output/status';

describe('text for a terminal or a CI log', () => {
  const cases = [
    ['a\x1b]0;title\x07b\x1b[2Jc\x9b1md\x08', 'abcd'],
    ['\x1b]8;;unclosed\nkept', '\nkept'],
    ['ok\r::error::x\n \t::add-mask::y', 'ok\n: :error::x\n \t: :add-mask::y'],
    [':\x1b[0m:error::joined', ': :error::joined'],
    ['see ##[error]x ##vso[task.complete]', 'see ## [error]x ## vso[task.complete]'],
    ['## Title\n\tstd::vector::size\n::before {', '## Title\n\tstd::vector::size\n::before {'],
  ];
  for (const [text, shown] of cases)
    it(`shows ${JSON.stringify(shown)}`, () => assert.equal(harmless(text), shown));

  it('keeps JSON exact, with nothing in it for a log to obey', () => {
    const value = { text: '##vso[x] \\##[y] \u2028\x9b' };
    assert.deepEqual(JSON.parse(jsonLine(value)), value);
    assert.doesNotMatch(jsonLine(value), /##|\u2028|\x9b/);
  });
});

describe('the status line', () => {
  it('follows the turn, the running tool and the guard', () => {
    const status = new Status();
    const at = { agent: 'main', turn: 3 };
    status.add({ type: 'request', ...at, purpose: 'turn' });
    status.add({
      type: 'progress',
      ...at,
      progress: false,
      counters: [{ rule: 'storm', count: 2, threshold: 3 }],
    });
    status.add({ type: 'tool_start', ...at, call_id: 'a', tool: 'bash', subject: 'npm\ntest' });
    assert.match(status.describe().text, /^turn 3 · 0 tokens · guard storm 2\/3 · \d+s bash npm test$/);
    status.add({ type: 'guard', ...at, rule: 'storm', action: 'refuse', message: '', turns: [] });
    assert.match(status.describe().text, /guard refuse \(storm\)/);
    status.add({ type: 'progress', ...at, turn: 4, progress: true, counters: [] });
    assert.match(status.describe().text, /guard ok/);
  });
});

describe('the progress log', () => {
  it("shows an agent's first reminder in a turn, and every firmer step", () => {
    const log = new ProgressLog();
    const shown = [
      ['main', 1, 'remind'],
      ['main', 1, 'remind'],
      ['main', 1, 'stop'],
      ['sub', 1, 'remind'],
      ['sub', 2, 'remind'],
    ].map(
      ([agent, turn, action]) =>
        log.linesFor({ type: 'guard', agent, turn, action, rule: 'storm', message: '' }).length,
    );
    assert.deepEqual(shown, [1, 0, 1, 1, 1]);
  });
});
