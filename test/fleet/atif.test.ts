import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';
import { play, RUNS } from './endings';

const load = (path) => JSON.parse(readFileSync(path, 'utf8'));
const marked = (steps, purpose) => steps.filter((step) => step.extra?.purpose === purpose);

function assertWellFormed({ steps, subagent_trajectories = [] }) {
  assert.ok(steps.length > 0);
  for (const [index, { step_id, source, metrics, tool_calls = [], observation }] of steps.entries()) {
    assert.equal(step_id, index + 1);
    assert.equal(metrics !== undefined, source === 'agent');
    for (const call of tool_calls) assert.equal(call.arguments.constructor, Object);
    assert.deepEqual(
      observation?.results.map((result) => result.source_call_id) ?? [],
      tool_calls.map((call) => call.tool_call_id),
    );
  }
  subagent_trajectories.forEach(assertWellFormed);
}

const CHECKS = {
  plain: ({ steps, final_metrics }) => {
    assert.equal(steps[2].reasoning_content, 'PRIVATE half \uFFFD');
    assert.equal('total_cost_usd' in final_metrics, false);
  },
  stuck: ({ steps, extra }) => {
    assert.equal(marked(steps, 'wrap_up').length, 1);
    assert.equal(extra.guard.findings[0].action, 'remind');
    assert.equal(steps.flatMap((step) => step.extra?.guard ?? []).length, extra.guard.findings.length);
  },
  malformed: ({ steps }) => assert.deepEqual(steps[2].tool_calls[0].arguments, { _raw: '{"PRIVATE' }),
  subagent: ({ steps, subagent_trajectories: [{ trajectory_id }] }) =>
    assert.deepEqual(steps[2].observation.results[0].subagent_trajectory_ref, [{ trajectory_id }]),
  compaction: ({ steps }) => assert.ok(steps.some((step) => step.extra?.context_management)),
};

describe('--atif', () => {
  for (const [name, { ending }] of Object.entries(RUNS))
    it(`writes a whole trajectory, which an audit stops where the run was: ${name}`, async () => {
      const path = join(folderWith({ 'run.json': 'an older one' }), 'run.json');
      const { stdout } = await play(name, ['--atif', path]);
      const trajectory = load(path);
      assertWellFormed(trajectory);
      assert.equal(trajectory.extra.result.subtype, ending);
      assert.equal(trajectory.final_metrics.total_prompt_tokens, JSON.parse(stdout).usage.input_tokens);
      CHECKS[name]?.(trajectory);
      if (ending !== 'error_stuck') return;
      const audit = await runCommand(['audit', path, '--output-format', 'json']);
      assert.equal(JSON.parse(audit.stdout).stopped_at, trajectory.extra.guard.findings.at(-1).turn);
    });
});
