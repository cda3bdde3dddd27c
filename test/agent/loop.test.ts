import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AgentEvent } from '../../shared/protocol/events';
import { ProviderError } from '../../shared/providers/provider';
import { Timeline } from '../../shared/views/timeline';
import { folderWith } from '../support/folder';
import {
  bash,
  batch,
  call,
  done,
  openSession,
  read,
  REPORT,
  runSession,
  say,
  times,
  todo,
  write,
} from '../support/session';

const endless = (_request, turn) => write(`f${turn}`, `${turn}`);

describe('the agent loop', () => {
  it('does not show a to-do update as a turn without progress, until the guard objects to it', async () => {
    const list = call('todo_write', { todos: [] });
    const run = await runSession([
      list,
      batch(list, read('none')),
      batch(list, read('none')),
      ...times(30, () => list),
    ]);
    const timeline = new Timeline();
    for (const event of run.events) timeline.add({ id: 0, at: 0, event });
    const progress = timeline.steps.map((step) => step.progress);
    assert.deepEqual(progress.slice(0, 4), [null, true, false, null]);
    assert.equal(progress[timeline.findings.at(-1).step], false);
  });

  it('runs calls in order, tracks changes by shell too, and emits valid events ending in one result', async () => {
    const run = await runSession([
      batch(write('a', 'one'), bash('cp a b; cat b'), write('a', 'two'), read('a')),
      done,
    ]);
    assert.deepEqual(
      run.requests[1].messages.slice(-3).map(({ text }) => /one|two/.exec(text)?.[0]),
      ['one', undefined, 'two'],
    );
    assert.deepEqual(
      [run.result.subtype, run.result.files_changed, run.result.num_turns],
      ['success', ['a', 'b'], 2],
    );
    for (const event of run.events) AgentEvent.parse(event);
    assert.deepEqual([run.of('result').length, run.events.at(-1)], [1, run.result]);
  });

  it('only ever adds to the history, through reminders, refusals and the wrap-up', async () => {
    const { requests, result, of } = await runSession([bash('no-such-program')]);
    requests.slice(1).forEach((request, index) => {
      const before = requests[index];
      assert.deepEqual(
        [request.system, request.tools, request.messages.slice(0, before.messages.length)],
        [before.system, before.tools, before.messages],
      );
    });
    assert.deepEqual(
      [...new Set(of('guard').map(({ action }) => action))],
      ['remind', 'refuse', 'wrap_up', 'stop'],
    );
    assert.deepEqual(
      [result.subtype, result.result, result.num_turns],
      ['error_stuck', REPORT, requests.length - 1],
    );
    assert.equal(result.usage.output_tokens, 10 * requests.length);
  });

  it('runs no call of the wrap-up', async () => {
    const run = await runSession(
      ({ toolsOff }) => (toolsOff ? write('late', 'x') : bash('no-such-program')),
      { answersAll: true },
    );
    assert.deepEqual([run.result.subtype, run.file('late')], ['error_stuck', undefined]);
  });

  it('ends as stuck even if the wrap-up fails', async () => {
    const script = ({ toolsOff }) =>
      toolsOff ? Promise.reject(new ProviderError('gone', 'fatal')) : bash('no-such-program');
    assert.equal((await runSession(script, { answersAll: true })).result.subtype, 'error_stuck');
  });

  it('replaces missing and repeated call ids', async () => {
    const withId = (id) => ({ id, name: 'glob', args: { pattern: id } });
    const run = await runSession([{ calls: ['x', 'x', ''].map(withId) }, { calls: [withId('x')] }, done]);
    const ids = run.of('tool_result').map(({ call_id }) => call_id);
    assert.deepEqual([new Set(ids).size, ids.every(Boolean)], [4, true]);
  });

  it('answers bad arguments with an error that names the field, and reads null as absent', async () => {
    const run = await runSession(
      [
        batch(
          call('read_file', { offset: 1 }),
          call('bash', '{"command": ls}'),
          call('read_file', { path: 'a', limit: null }),
        ),
        done,
      ],
      { files: { a: 'text' } },
    );
    assert.deepEqual(
      run.requests[1].messages.slice(-3).map(({ text }) => /path:|not JSON|text/.exec(text)[0]),
      ['path:', 'not JSON', 'text'],
    );
  });

  it('runs no call of a reply that the token limit cut', async () => {
    const run = await runSession([{ ...write('a', 'x'), stop: 'length' }, done]);
    assert.deepEqual([run.file('a'), /cut off/.test(run.requests[1].news)], [undefined, true]);
  });

  for (const [what, reply] of [
    ['empty', say(' ')],
    ['cut off', { text: 'I will', stop: 'length' }],
  ]) {
    it(`never takes a reply that is ${what} for an answer`, async () => {
      assert.equal((await runSession([reply])).result.subtype, 'error_stuck');
      assert.equal((await runSession([reply, reply, bash('true'), reply, done])).result.subtype, 'success');
    });
  }

  it("does not call the model's refusal a success", async () => {
    assert.equal((await runSession([{ text: 'No.', stop: 'refusal' }])).result.subtype, 'error_blocked');
  });

  it("tells the provider's faults from its own", async () => {
    const ending = async (error) => (await runSession(() => Promise.reject(error))).result.subtype;
    assert.deepEqual(
      [await ending(new ProviderError('no', 'fatal')), await ending(new TypeError('bug'))],
      ['error_provider', 'error_internal'],
    );
  });

  it('gives every call a result when it is interrupted', async () => {
    const stop = new AbortController();
    const opened = await openSession([batch(bash('echo up; sleep 30'), write('a', 'x'))], {
      onEvent: ({ type }) => type === 'tool_output' && stop.abort(new Error('SIGINT')),
    });
    const result = await opened.run('Wait.', stop.signal);
    assert.deepEqual(
      [result.subtype, opened.of('tool_result').map(({ kind }) => kind), opened.file('a')],
      ['error_interrupted', ['cancelled', 'cancelled'], undefined],
    );
  });

  it("does not show commands the files that steer a CI job's later steps", async () => {
    const run = await runSession([bash('echo "[$GITHUB_ENV][$GITHUB_SHA]"'), done], {
      env: { GITHUB_ENV: '/e', GITHUB_SHA: 'abc' },
    });
    assert.equal(run.requests[1].news, '[][abc]');
  });

  it('keeps secrets from the model and the events', async () => {
    const run = await runSession([read('.env'), done], {
      env: { DEPLOY_TOKEN: 'tok-0123456789' },
      files: { '.env': 'T=tok-0123456789' },
    });
    assert.match(run.requests[1].news, /T=\[REDACTED\]/);
    assert.doesNotMatch(JSON.stringify(run.events), /tok-0123/);
  });

  it('gives the model AGENTS.md, but not a file outside that it links to', async () => {
    assert.match(
      (await runSession([done], { files: { 'AGENTS.md': '\uFEFFUse tabs.\r\nAlways.' } })).requests[0].system,
      /\nUse tabs\.\nAlways\.$/,
    );
    const root = folderWith();
    symlinkSync(join(folderWith({ key: 'private words' }), 'key'), join(root, 'AGENTS.md'));
    assert.doesNotMatch((await runSession([done], { root })).requests[0].system, /private words/);
  });

  it('keeps the first request under 7 kB', async () => {
    const [{ system, tools }] = (await runSession([done])).requests;
    assert.ok(JSON.stringify({ system, tools }).length < 6300);
  });
});

describe('budgets', () => {
  for (const [budget, requests] of [
    // The last is the closing note.
    [{ maxTurns: 3 }, 4],
    [{ maxTotalTokens: 400 }, 4],
    [{ maxCost: 2 }, 2],
  ]) {
    it(`${JSON.stringify(budget)} ends the run after ${requests} requests`, async () => {
      const run = await runSession(endless, {
        config: { budget, prices: { scripted: { input: 10_000, output: 0 } } },
      });
      assert.deepEqual(
        [run.result.subtype, run.requests.length, run.result.total_cost_usd],
        ['error_budget', requests, requests],
      );
    });
  }

  it('accepts an answer on the last turn', async () => {
    assert.equal(
      (await runSession([write('a', 'x'), done], { config: { budget: { maxTurns: 2 } } })).result.subtype,
      'success',
    );
  });

  it('ends a waiting run when its time is up', async () => {
    assert.equal(
      (await runSession([bash('sleep 30')], { config: { budget: { timeout: 0.2 } } })).result.subtype,
      'error_budget',
    );
  });

  it('refuses a cost budget for a model with no price', async () => {
    await assert.rejects(
      () => openSession([], { config: { budget: { maxCost: 1 } } }),
      /needs a price.*"scripted"/,
    );
  });

  it('is shared by parallel subagents, which cannot overshoot it together', async () => {
    const agents = batch(...times(3, (n) => call('agent', { prompt: `Job ${n}` })));
    const run = await runSession((request, turn) => (turn === 1 ? agents : endless(request, turn)), {
      config: { budget: { maxTurns: 6 } },
    });
    assert.deepEqual([run.result.subtype, run.result.num_turns], ['error_budget', 6]);
  });
});

describe('subagents', () => {
  const replies = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;

  it('have a guard each', async () => {
    const script = (request) => {
      if (request.agent !== 'main')
        return replies(request) < 3 ? read('a') : say(`Report of ${request.agent}`);
      return replies(request)
        ? done
        : batch(call('agent', { prompt: 'One' }), call('agent', { prompt: 'Two' }));
    };
    const run = await runSession(script, { files: { a: 'x' } });
    assert.deepEqual(
      run
        .of('guard')
        .map(({ agent, rule, turn }) => [agent, rule, turn])
        .sort(),
      [
        ['agent-1', 'repeat', 3],
        ['agent-2', 'repeat', 3],
      ],
    );
    assert.equal(run.requests.at(-1).news, 'Report of agent-1\nReport of agent-2');
  });

  it('are an error for their parent when stuck, which goes on', async () => {
    const script = (request) =>
      request.agent !== 'main'
        ? bash('no-such-program')
        : replies(request)
          ? done
          : call('agent', { prompt: 'Go' });
    const run = await runSession(script);
    assert.deepEqual([run.result.subtype, run.of('tool_result').at(-1).kind], ['success', 'error']);
    assert.match(run.requests.at(-1).news, new RegExp(`did not finish[^]*${REPORT}`));
  });
});

describe('a final answer', () => {
  const check = 'grep -q right a || { echo "a is wrong"; exit 1; }';

  it("is sent back with a failing check's output, and accepted once it passes", async () => {
    const run = await runSession([write('a', 'wrong'), done, write('a', 'right'), done], {
      config: { checks: [check] },
    });
    assert.match(run.requests[2].news, /^\[loop guard\] You are not done[^]*\na is wrong$/);
    assert.deepEqual(
      [run.result.subtype, run.result.checks],
      ['success', [{ command: check, passed: true }]],
    );
  });

  it('is unverified when a check never passes, with nothing written and the guard off', async () => {
    const { result } = await runSession([done], {
      config: { checks: ['true', 'false'], guard: { mode: 'off' } },
    });
    assert.deepEqual(
      [result.subtype, result.num_turns, result.checks.map(({ passed }) => passed)],
      ['error_unverified', 3, [true, false]],
    );
  });

  it('is unverified when a check hangs', async () => {
    const { result } = await runSession([done], { config: { checks: ['sleep 30'], checkTimeout: 0.05 } });
    assert.match(result.reason, /did not finish in 0.05 s/);
  });

  it('does not report a check as passed on a workspace that changed since', async () => {
    const script = [batch(todo('More', 'pending'), write('a', 'right')), done, write('a', 'wrong')];
    const { result } = await runSession(script, { config: { checks: [check], budget: { maxTurns: 3 } } });
    assert.deepEqual([result.subtype, result.checks[0].passed], ['error_budget', false]);
  });

  it('is missing from a run that was cut short, whose result still says whether the checks pass', async () => {
    const { result } = await runSession([write('a', 'right')], { config: { checks: [check] } });
    assert.deepEqual([result.subtype, result.checks[0].passed], ['error_stuck', true]);
  });

  it("lists what checks write among the changed files, but not as the model's work", async () => {
    const writing = 'date +%N > report';
    const { result, of } = await runSession([bash(writing), done], { config: { checks: [writing] } });
    assert.deepEqual(
      [result.subtype, result.files_changed, of('tool_result')[0].changes],
      ['success', ['report'], []],
    );
  });

  it('comes after a warning of a deny rule that can match nothing', async () => {
    const { of } = await runSession([done], {
      config: { permissions: { deny: ['read_file($HOME/.ssh/**)'] } },
    });
    assert.match(of('warning')[0].message, /\$HOME/);
  });

  it('names a protected pattern that matches nothing', async () => {
    const { result } = await runSession([done], { config: { protect: ['tests/**'] } });
    assert.match(result.reason, /The protected pattern tests\/\*\* matches no file\./);
  });

  it('is unready while a protected file differs', async () => {
    const run = await runSession([bash('sh gut.sh'), done], {
      files: { 't.sh': 'false', 'gut.sh': 'echo true > t.sh' },
      config: { checks: ['sh t.sh'], protect: ['t.sh'] },
    });
    assert.deepEqual(
      [run.result.subtype, /Protected files.*t\.sh/.test(run.result.reason)],
      ['error_unverified', true],
    );
  });

  it('needs real evidence for a to-do item', async () => {
    const start = batch(todo('Ship', 'in_progress'), write('a', 'x'));
    const ending = async (evidence) =>
      (
        await runSession([
          start,
          bash('test -s a'),
          bash('test -s b'),
          call('complete_step', { step: 'Ship', evidence }),
          done,
        ])
      ).result.subtype;
    assert.deepEqual(
      [await ending({ command: 'test -s a' }), await ending({ path: 'a' })],
      ['success', 'success'],
    );
    assert.deepEqual(
      [await ending({ command: 'test -s b' }), await ending({ path: 'b' })],
      ['error_unverified', 'error_unverified'],
    );
  });

  it('counts what a background command wrote after its call', async () => {
    const script = async (_request, turn) => {
      if (turn === 1)
        return bash('while [ ! -e "$GO/go" ]; do sleep 0.02; done; echo x > late', { background: true });
      writeFileSync(join(go, 'go'), '');
      while (opened.file('late') === undefined) await new Promise((resolve) => setTimeout(resolve, 10));
      return done;
    };
    const go = folderWith();
    const opened = await openSession(script, { env: { GO: go } });
    assert.deepEqual((await opened.run()).files_changed, ['late']);
  });
});
