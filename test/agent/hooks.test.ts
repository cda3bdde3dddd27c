import assert from 'node:assert/strict';
import { bash, batch, call, done, personWho, read, runSession, write } from '../support/session';

const on = (event, command, more = {}) => ({
  [event]: [{ matcher: more.matcher, hooks: [{ type: 'command', command, timeout: more.timeout }] }],
});
const prints = (output) => `echo '${JSON.stringify(output)}'`;
const decides = (hookSpecificOutput) => on('PreToolUse', prints({ hookSpecificOutput }));
const hooked = (hooks, script, { config, ...options } = {}) =>
  runSession(script, { ...options, config: { hooks, ...config } });

describe('hooks', () => {
  it('get one JSON object each, and no secrets', async () => {
    const log = 'cat >> log; echo "$DEPLOY_TOKEN" >> env';
    const hooks = Object.assign(
      {},
      ...['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'].map((event) => on(event, log)),
    );
    const run = await hooked(
      hooks,
      [{ calls: [{ id: 'c1', name: 'Bash', args: { command: 'echo hi' } }] }, done],
      { journalPath: '/j', env: { DEPLOY_TOKEN: 'tok-0123456789' } },
    );
    const common = { session_id: 'test', transcript_path: '/j', cwd: run.root, permission_mode: 'bypass' };
    const tool = { ...common, tool_name: 'bash', tool_input: { command: 'echo hi' }, tool_use_id: 'c1' };
    assert.deepEqual(
      run
        .file('log')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
      [
        { ...common, hook_event_name: 'UserPromptSubmit', prompt: 'Do the task.' },
        { ...tool, hook_event_name: 'PreToolUse' },
        {
          ...tool,
          hook_event_name: 'PostToolUse',
          tool_response: { output: 'hi', is_error: false, exit_code: 0 },
        },
        { ...common, hook_event_name: 'Stop', stop_hook_active: false, last_assistant_message: 'Done.' },
      ],
    );
    assert.deepEqual([run.file('env').trim(), run.result.files_changed], ['', ['env', 'log']]);
  });

  const gate = (test) =>
    `const { tool_name, tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
     require('fs').appendFileSync('runs', 'x'); if (${test}) process.exit(2);`;
  for (const matcher of ['Bash', 'Edit|MultiEdit|Bash', 'Edit, Bash', '^Ba', '.*', '*', undefined]) {
    for (const name of ['Bash', 'bash']) {
      it(`block in one run when they compare with ${name} under the matcher ${matcher}`, async () => {
        const hooks = on('PreToolUse', 'node "$CLAUDE_PROJECT_DIR"/gate.cjs', { matcher });
        const files = { 'gate.cjs': gate(`tool_name === '${name}'`) };
        const run = await hooked(hooks, [bash('touch a'), done], { files });
        assert.deepEqual([run.file('a'), run.file('runs')], [undefined, 'x']);
      });
    }
  }

  it('are asked under both names when their source shows neither, unless the config says which', async () => {
    const [group] = on('PreToolUse', `! grep -q '"[b]ash"' || exit 2`, { matcher: 'Bash' }).PreToolUse;
    const made = async (more) =>
      (await hooked({ PreToolUse: [{ ...group, ...more }] }, [bash('touch a'), done])).result.files_changed;
    assert.deepEqual([await made({}), await made({ toolNames: 'claude' })], [[], ['a']]);
  });

  it('are asked under both names though they keep a log, if they can block', async () => {
    const gate = `! tee -a log | grep -q '"[b]ash"' || exit 2`;
    const run = await hooked(on('PreToolUse', gate, { matcher: 'Bash' }), [bash('touch a'), done]);
    assert.equal(run.file('a'), undefined);
  });

  it("log a call once, in Claude Code's words", async () => {
    const run = await hooked(on('PreToolUse', 'cat >> log', { matcher: 'Write' }), [write('a', 'x'), done]);
    const { tool_name, tool_input } = JSON.parse(run.file('log'));
    assert.deepEqual(
      [tool_name, tool_input],
      ['Write', { path: 'a', file_path: `${run.root}/a`, content: 'x' }],
    );
  });

  for (const change of ["...told, file_path: 'b'", "...told, path: 'b'", "file_path: 'b', content: 'x'"]) {
    it(`rewrite a call with { ${change} }`, async () => {
      const script = `const told = JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input;
        console.log(JSON.stringify({ hookSpecificOutput: { updatedInput: { ${change} } } }));`;
      const run = await hooked(on('PreToolUse', 'node h.cjs'), [write('a', 'x'), done], {
        files: { 'h.cjs': script },
      });
      assert.deepEqual(run.result.files_changed, ['b']);
    });
  }

  it('match a whole name or alias', async () => {
    const run = await hooked(
      on('PreToolUse', 'exit 2', { matcher: ' Write|read ' }),
      [batch(write('a', 'x'), read('b')), done],
      { files: { b: 'x' } },
    );
    assert.deepEqual(
      run.of('tool_result').map(({ kind }) => kind),
      ['blocked', 'ok'],
    );
  });

  for (const [how, hooks] of [
    ['exit code 2', on('PreToolUse', 'echo "frozen $RANDOM" >&2; exit 2')],
    ['a deny decision', decides({ permissionDecision: 'deny', permissionDecisionReason: 'frozen' })],
  ]) {
    it(`block by ${how}, which is a host refusal to the guard`, async () => {
      const run = await hooked(hooks, (_request, turn) => write(`f${turn}`, 'x'));
      assert.match(run.requests[1].news, /frozen/);
      assert.deepEqual(
        [
          run.result.subtype,
          run.result.files_changed,
          run.of('guard').some(({ rule }) => rule === 'blocked_streak'),
        ],
        ['error_blocked', [], true],
      );
    });
  }

  it('may waive a question or raise one, but not lift a denial', async () => {
    const allow = decides({ permissionDecision: 'allow' });
    const run = await hooked(allow, [batch(write('a', 'x'), write('b', 'x')), done], {
      config: { permissions: { mode: 'default', deny: ['write_file(b)'] } },
    });
    assert.deepEqual(run.result.files_changed, ['a']);
    const person = personWho({ approve: [{ answer: 'once' }] });
    await hooked(decides({ permissionDecision: 'ask' }), [bash('true'), done], { person });
    assert.equal(person.asked.length, 1);
  });

  it('may rewrite a call, which the policy then judges', async () => {
    const hooks = decides({ updatedInput: { path: 'b', content: 'x' } });
    const changed = async (deny) =>
      (await hooked(hooks, [write('a', 'x'), done], { config: { permissions: { deny } } })).result
        .files_changed;
    assert.deepEqual([await changed([]), await changed(['write_file(b)'])], [['b'], []]);
  });

  for (const [what, command, warning] of [
    ['fails', 'echo oops >&2; exit 1', /exit 1.*oops/],
    ['is missing', './gate.sh', /exit 127/],
    ['hangs', 'sleep 30', /ended after 0.3 s/],
    ['prints broken JSON', "echo '{'", /broken JSON/],
  ]) {
    it(`only warn when one ${what}`, async () => {
      const run = await hooked(on('PreToolUse', command, { timeout: what === 'hangs' ? 0.3 : undefined }), [
        write('a', 'x'),
        done,
      ]);
      assert.deepEqual([run.file('a'), warning.test(run.of('warning')[0].message)], ['x', true]);
      assert.match(run.result.reason, /PreToolUse hook .* failed/);
    });
  }

  it('add words for the model', async () => {
    const run = await hooked(
      {
        ...on('UserPromptSubmit', 'echo "It is Friday."'),
        ...on('PostToolUse', 'echo "lint: no" >&2; exit 2'),
      },
      [write('a', 'x'), done],
    );
    assert.equal(run.requests[0].news, 'Do the task.\n\nIt is Friday.');
    assert.match(run.requests[1].news, /^Created[^]*lint: no$/);
  });

  it('cannot hide a loop behind their own logs', async () => {
    assert.equal(
      (await hooked(on('PostToolUse', 'cat >> log'), [bash('no-such-program')])).result.subtype,
      'error_stuck',
    );
  });

  it('refuse a message before any request', async () => {
    const run = await hooked(on('UserPromptSubmit', 'echo "not today" >&2; exit 2'), [done]);
    assert.deepEqual(
      [run.result.subtype, run.requests, /not today/.test(run.result.reason)],
      ['error_blocked', [], true],
    );
  });

  it('end the run with continue: false, from a subagent too', async () => {
    const hooks = on('PostToolUse', prints({ continue: false, stopReason: 'enough' }), {
      matcher: 'write_file',
    });
    const run = await hooked(hooks, [
      call('agent', { prompt: 'Go.' }),
      batch(write('a', 'x'), write('b', 'x')),
      done,
    ]);
    assert.deepEqual(
      [run.result.subtype, run.result.files_changed, run.requests.length],
      ['error_blocked', ['a'], 2],
    );
  });

  it('send an answer back, a bounded number of times', async () => {
    const always = await hooked(on('Stop', prints({ decision: 'block', reason: 'not yet' })), [done]);
    assert.deepEqual(
      [always.result.subtype, always.requests.length, /not yet/.test(always.requests[1].news)],
      ['error_unverified', 3, true],
    );
    const once = await hooked(on('Stop', `grep -q '"stop_hook_active":true' || exit 2`), [done]);
    assert.deepEqual([once.result.subtype, once.requests.length], ['success', 2]);
  });
});
