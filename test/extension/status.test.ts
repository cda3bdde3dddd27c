import assert from 'node:assert/strict';
import { lookOf, tooltipOf } from '../../extension/status/describe';
import { GuardStatus } from '../../shared/views/guard-status';
import { batch, begin, finding } from '../views/entries';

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
      label: 'repeat 3/5',
      attention: 'warning',
    });
    assert.equal(lookOf(working, guardAfter(...reminded, batch(4, true))).label, 'working');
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
      guardAfter(...reminded, finding(3, { message: '`\n\n![x](a.png)' })),
    );
    assert.ok(tooltip.includes('| `repeat` | 3/5 | ●●●○○ |'));
    assert.ok(tooltip.includes('Since the last progress: 2 turns · 200 tokens · $1.00'));
    assert.ok(tooltip.includes("\n\n`' ![x](a.png)`\n\n"));
  });
});
