import assert from 'node:assert/strict';
import { lookOf, tooltipOf } from '../../extension/status/describe';
import { GuardStatus } from '../../shared/views/guard-status';
import { batch, begin, finding, result } from '../views/entries';

const working = { running: true, mode: 'default', prompts: [] };
const reminded = [
  begin(),
  batch(1, true),
  batch(2, false),
  batch(3, false, { counters: [{ rule: 'repeat', count: 3, threshold: 5 }] }),
  finding(3),
];

function guardAfter(...events) {
  const guard = new GuardStatus();
  for (const event of events.flat()) guard.add(event);
  return guard;
}

describe('the status bar', () => {
  it('shows a reminder with its count until there is progress', () => {
    assert.deepEqual(lookOf(working, guardAfter(...reminded)), {
      icon: 'warning',
      label: 'same call 3/5',
      attention: 'warning',
    });
    assert.equal(lookOf(working, guardAfter(...reminded, batch(4, true))).label, 'working');
  });

  it("shows a turn's strongest finding, in whatever order they come", () => {
    const counters = [
      { rule: 'repeat', count: 3, threshold: 8 },
      { rule: 'cycle', count: 4, threshold: 5 },
    ];
    const label = (...findings) =>
      [findings, findings.toReversed()].map(
        (some) => lookOf(working, guardAfter(begin(), some, batch(3, false, { counters }))).label,
      );
    const cycle = finding(3, { rule: 'cycle' });
    assert.deepEqual(label(cycle, finding(3)), Array(2).fill('same steps 4/5'));
    assert.deepEqual(label(cycle, finding(3, { action: 'refuse' })), Array(2).fill('same call 3/8'));
  });

  it('has one figure for the spend, and one for each rule', () => {
    const counters = [2, 4].map((count) => ({ rule: 'stall', count, threshold: 6 }));
    const message = 'Again. Spent since the last progress: 9 turns, 900 tokens, $0.50.';
    const tooltip = tooltipOf(
      'x',
      guardAfter(begin(), batch(1, false, { counters }), finding(1, { message })),
    );
    assert.deepEqual(tooltip.match(/\d+ turns?|\d\/\d/g), ['4/6', '1 turn']);
  });

  it('is green only for a success that is proven or passing on these files', () => {
    const look = (level, { subtype = 'success', isStale = false, checks = [{}] } = {}) => {
      const ended = { ...result(subtype), files_changed: ['a'], proof: { level, checks } };
      const { label, isGood } = lookOf({ ...working, running: false }, guardAfter(begin(), ended), isStale);
      return isGood ? `${label} (green)` : label;
    };
    assert.deepEqual(
      ['proven', 'passing', 'doubtful', 'failing', 'unchecked'].map((level) => look(level)),
      ['proven (green)', 'passing (green)', 'doubtful', 'failing', 'unchecked'],
    );
    assert.equal(look('proven', { isStale: true }), 'proof out of date');
    assert.equal(look('passing', { subtype: 'error_blocked' }), 'blocked, checks pass');
    assert.equal(look('unchecked', { checks: [] }), 'idle');
  });

  it('shows failing tests as they fall', () => {
    const after = (...counts) =>
      guardAfter(
        begin(),
        counts.map((failing_tests) => ({
          type: 'progress',
          agent: 'main',
          turn: 1,
          progress: true,
          counters: [],
          failing_tests,
        })),
      );
    const labels = [[0], [7], [9, 7, 4, 4], [4, 0]].map((counts) => lookOf(working, after(...counts)).label);
    assert.deepEqual(labels, ['working', 'failing 7', 'failing 7 → 4', 'failing 4 → 0']);
    assert.ok(tooltipOf('idle', after(7, 4)).includes('Tests: failing 7 → 4'));
  });

  it('puts what the person must do first', () => {
    const label = (state) => lookOf({ ...working, ...state }, guardAfter(...reminded)).label;
    assert.equal(label({ prompts: [{ kind: 'pause' }] }), 'paused');
    assert.equal(label({ prompts: [{ kind: 'approval' }] }), 'waiting for you');
    assert.equal(label({ running: false, mode: 'plan' }), 'plan mode');
    assert.equal(label({ running: false }), 'idle');
  });

  it("gives counters and spend in the tooltip, and the model's text as code", () => {
    const tooltip = tooltipOf(
      'working',
      guardAfter(...reminded, finding(4, { message: '`\n\n![x](a.png)' })),
    );
    assert.ok(tooltip.includes('| `same call` | 3/5 | ●●●○○ |'));
    assert.ok(tooltip.includes('Since the last progress: 2 turns · 200 tokens · $1.00'));
    assert.ok(tooltip.includes("\n\n`' ![x](a.png)`\n\n"));
  });
});
