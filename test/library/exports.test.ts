import assert from 'node:assert/strict';
import { run } from '../../headless/library/agent';
import { createGuard } from '../../headless/library/guard';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';
import { runWithModel } from '../support/runner';

describe('the exported guard', () => {
  it('reminds, refuses and stops, also when it is saved and restored around every step', () => {
    let saved;
    const args = { command: 'make' };
    const steps = Array.from({ length: 6 }, () => {
      const before = createGuard({ saved });
      const output = before.check('Bash', args) ?? { stdout: 'same' };
      const after = createGuard({ saved: before.save() });
      const { findings } = after.observe([{ tool: 'Bash', args, output }]);
      saved = after.save();
      return findings.find(({ rule }) => rule === 'cycle')?.action;
    });
    assert.deepEqual(steps, [undefined, undefined, undefined, 'remind', 'refuse', 'stop']);
  });

  it('takes five parallel failures for one, and counts denials', () => {
    const guard = createGuard({ preset: 'strict' });
    assert.deepEqual(
      guard.observe([1, 2, 3, 4, 5].map((n) => ({ tool: 'bash', args: { n }, output: 'no', exitCode: 1 })))
        .findings,
      [],
    );
    guard.reset();
    assert.ok(
      [1, 2, 3].map((n) => guard.observe([{ tool: 'bash', args: { n }, output: '', denied: true }])).at(-1)
        .stop,
    );
  });

  it('refuses a saved state that is not its own', () => {
    for (const saved of ['', '{}', 'null'])
      assert.throws(() => createGuard({ saved }), /that save\(\) returned/);
  });

  it('names an option that it does not know', () =>
    assert.throws(() => createGuard({ preset: 'cheap' }), /preset must be one of/));
});

describe('the exported agent', () => {
  it('throws for bad configuration, naming the key', async () => {
    await assert.rejects(run('Go', { cwd: folderWith(), config: { chekcs: [] } }).next(), /chekcs/);
  });

  it('ends its commands when the caller leaves the loop', async () => {
    const server = await startModelServer([
      { calls: [{ name: 'bash', args: { command: 'echo $$; exec sleep 60' } }] },
    ]);
    const config = {
      provider: 'openai',
      model: 'm',
      baseUrl: `${server.url}/v1`,
      permissions: { mode: 'bypass' },
    };
    let pid;
    for await (const event of run('Wait', { cwd: folderWith(), config }))
      if ((pid = event.type === 'tool_output' && Number(event.text))) break;
    await server.close();
    assert.throws(() => process.kill(pid, 0), /ESRCH/);
  });
});

describe("the runner's own files in the workspace", () => {
  it('are neither a change nor progress', async () => {
    const args = ['Go', '--permission-mode', 'bypass', '--journal', 'run.jsonl', '--output-format', 'json'];
    const result = JSON.parse(
      (
        await runWithModel([{ calls: [{ name: 'bash', args: { command: 'true' } }] }], args, {
          cwd: folderWith(),
        })
      ).stdout,
    );
    assert.deepEqual([result.subtype, result.num_turns, result.files_changed], ['error_stuck', 6, []]);
  });
});

describe('an answer in a given form', () => {
  const schema =
    '\uFEFF{"type":"object","required":["bugs"],"properties":{"bugs":{"type":"integer"}}, // why\r\n}';
  const ask = (script, args = [], text = schema) =>
    runWithModel(script, ['Count', '--output-schema', 's.json', '--output-format', 'json', ...args], {
      cwd: folderWith({ 's.json': text }),
    });

  it('is sent back until it fits, in plan mode too, and is then given as a value', async () => {
    const script = [{ text: '{"bugs":"two"}' }, { text: 'Here:\n```json\n{"bugs": 2}\n```' }];
    const { stdout, requests } = await ask(script, [
      '--permission-mode',
      'plan',
      '--append-system-prompt',
      'Be terse.',
    ]);
    const { subtype, result, structured_output } = JSON.parse(stdout);
    assert.deepEqual([subtype, result, structured_output], ['success', '{"bugs":2}', { bugs: 2 }]);
    assert.match(requests[0].body.messages[0].content, /"required":\["bugs"\][^]*Be terse\.$/);
    assert.match(requests[1].latest, /#\/bugs: .*integer/);
  });

  it('is unverified if it never fits', async () => {
    const result = JSON.parse((await ask([{ text: 'Two.' }])).stdout);
    assert.deepEqual([result.subtype, result.structured_output], ['error_unverified', undefined]);
  });

  it('needs a usable schema', async () => {
    const { stderr, requests } = await ask([{ text: '{}' }], [], '{"type":"objekt"}');
    assert.deepEqual([/s\.json is not a usable JSON Schema: "objekt"/.test(stderr), requests], [true, []]);
  });
});
