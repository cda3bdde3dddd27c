import assert from 'node:assert/strict';
import { readAnswer } from '../../shared/policy/hook-answer';
import { Hooks } from '../../shared/policy/hooks';
import { folderWith } from '../support/folder';
import { isRunning } from '../support/processes';

const given = (answer) => JSON.parse(JSON.stringify(answer));
const specific = (hookSpecificOutput) => ({ hookSpecificOutput });

describe("a hook's answer", () => {
  const answerTo = (exit, event = 'PreToolUse') =>
    given(readAnswer('It', event, { code: 0, stdout: '', stderr: '', ...exit }));

  for (const [exit, expected] of [
    [{ code: 2, stderr: 'No', stdout: '{"continue":false}' }, { block: 'No' }],
    [{ code: 2, stderr: ' ' }, { block: 'It gave no reason.' }],
    [
      { code: 1, stderr: 'Oops' },
      { failed: true, warning: 'It failed (exit 1) and was ignored. Oops' },
    ],
    [{ code: null }, { failed: true, warning: 'It failed (killed) and was ignored.' }],
    [{ stdout: 'Words' }, {}],
    [{ stdout: '{' }, { failed: true, warning: 'It printed broken JSON and was ignored.' }],
  ]) {
    it(`to ${JSON.stringify(exit)}`, () => assert.deepEqual(answerTo(exit), expected));
  }

  for (const [output, expected] of [
    [{ continue: true, decision: 'approve', reason: 'Fine', stopReason: 'Unused' }, {}],
    [{ continue: false, stopReason: 'Enough' }, { halt: 'Enough' }],
    [
      { decision: 'block', reason: 'No', systemMessage: 'Look' },
      { block: 'No', warning: 'Look' },
    ],
    [
      { decision: 'block', reason: null, continue: null, hookSpecificOutput: null },
      { block: 'It gave no reason.' },
    ],
    [
      specific({ permissionDecision: 'deny', permissionDecisionReason: 'No', updatedInput: null }),
      { block: 'No' },
    ],
    [
      specific({ permissionDecision: 'ask', additionalContext: 'Mind' }),
      { permission: 'ask', context: 'Mind' },
    ],
    [
      specific({ permissionDecision: 'allow', updatedInput: { a: null } }),
      { permission: 'allow', updatedInput: { a: null } },
    ],
    [specific({ permissionDecision: 'defer' }), { permission: 'ask' }],
    [{ decision: 'block', reason: ['No'] }, { block: 'It gave no reason.' }],
    [
      specific({ permissionDecision: 'yes' }),
      { failed: true, warning: 'It printed a bad hookSpecificOutput.permissionDecision and was ignored.' },
    ],
  ]) {
    it(`to ${JSON.stringify(output)}`, () =>
      assert.deepEqual(answerTo({ stdout: JSON.stringify(output) }), expected));
  }

  it('takes plain words about a message as context, up to 10,000 characters', () => {
    assert.deepEqual(answerTo({ stdout: 'a'.repeat(10_001) }, 'UserPromptSubmit'), {
      context: 'a'.repeat(10_000),
    });
  });
});

describe('choosing hooks', () => {
  const matchers = [undefined, '', '*', 'bash', 'Bash|grep', 'ba', 'sh', 'b.*', 'ba|x', 'grep'];
  const PreToolUse = matchers.map((matcher) => ({ matcher, hooks: [{ command: 'true', matcher }] }));
  const chosen = (event, names) =>
    new Hooks({ hooks: { PreToolUse }, root: folderWith() })
      .select(event, names)
      .map(({ matcher }) => matcher);

  it('goes by the event, and by a whole name or alias where there is one', () => {
    assert.deepEqual(chosen('PreToolUse', ['bash', 'Bash']), [
      undefined,
      '',
      '*',
      'bash',
      'Bash|grep',
      'b.*',
    ]);
    assert.deepEqual(chosen('PreToolUse', []), matchers);
    assert.deepEqual(chosen('Stop', []), []);
  });
});

describe('running a hook', () => {
  async function answerOf(hook, { root = folderWith(), signal = new AbortController().signal } = {}) {
    const env = { ...process.env, A_TOKEN: 'withheld', B_TOKEN: 'passed' };
    const hooks = new Hooks({ hooks: {}, root, env, passEnv: ['B_TOKEN'] });
    return hooks.run(hook, { hook_event_name: 'UserPromptSubmit' }, signal).finally(() => hooks.close());
  }

  it('gives it the event, the workspace and no secret', async () => {
    const root = folderWith();
    const command =
      'read -r line && echo " got $line $PWD $HEADWAY_PROJECT_DIR $A_TOKEN$B_TOKEN"; echo aside >&2';
    assert.deepEqual(await answerOf({ command }, { root }), {
      context: `got {"hook_event_name":"UserPromptSubmit"} ${root} ${root} passed`,
    });
  });

  it('hears why it blocks', async () => {
    assert.deepEqual(await answerOf({ command: 'echo No >&2; exit 2' }), { block: 'No' });
  });

  it('warns of one that cannot start or hangs, but not of one that is cancelled', async () => {
    const { warning } = await answerOf({ command: 'true' }, { root: `${folderWith()}/none` });
    assert.match(warning, /^The UserPromptSubmit hook `true` could not run: .*does not exist/);
    assert.deepEqual(await answerOf({ command: 'sleep 5', timeout: 0.01 }), {
      failed: true,
      warning: 'The UserPromptSubmit hook `sleep 5` was ended after 0.01 s and ignored.',
    });
    assert.deepEqual(await answerOf({ command: 'sleep 5' }, { signal: AbortSignal.abort() }), {});
  });

  it('ends what it left running, once closed', async () => {
    const { context } = await answerOf({ command: 'sleep 30 >/dev/null 2>&1 & echo $!' });
    assert.deepEqual([/^\d+$/.test(context), isRunning(Number(context))], [true, false]);
  });

  it('keeps about a megabyte of its output', async () => {
    const after = (spaces) => answerOf({ command: `printf '%${spaces}s' late` });
    assert.deepEqual([await after(900_000), await after(1_500_000)].map(given), [{ context: 'late' }, {}]);
  });
});
