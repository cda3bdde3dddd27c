import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runWithModel } from '../support/runner';
import {
  bash,
  batch,
  call,
  done,
  openSession,
  personWho,
  read,
  runSession,
  say,
  times,
  todo,
  write,
} from '../support/session';

const INTERACTIVE = {
  ask_user: 'AskUserQuestion',
  enter_plan_mode: 'EnterPlanMode',
  exit_plan_mode: 'ExitPlanMode',
};
const inMode = (mode) => ({ permissions: { mode } });
const results = ({ of }) => of('tool_result').map(({ text }) => text);

describe('without a person', () => {
  it('plan mode appends the addendum after its reminder, refuses changes and ends with the plan', async () => {
    const run = await runSession([batch(write('a', 'x'), bash('echo x > b')), say('The plan.')], {
      config: { ...inMode('plan'), checks: ['false'] },
    });
    assert.match(
      run.requests[0].news,
      /^Do the task\.\n\nPlan mode is on\.[^\n]*\n\nThis run is non-interactive/,
    );
    assert.doesNotMatch(run.requests[0].news, /exit_plan_mode/);
    assert.deepEqual(
      run.of('tool_result').map(({ refusal }) => refusal.source),
      ['plan_mode', 'plan_mode'],
    );
    assert.deepEqual(
      [run.result.subtype, run.result.result, run.file('a'), run.file('b')],
      ['success', 'The plan.', undefined, undefined],
    );
  });

  it('the plan reminder comes at once and then sparingly', async () => {
    const files = Object.fromEntries(times(12, (n) => [`f${n}`, `text ${n}`]));
    const run = await runSession([...Object.keys(files).map(read), done], { files, config: inMode('plan') });
    assert.deepEqual(
      run.requests.flatMap(({ news }, index) => (/Plan mode is/.test(news) ? [index] : [])),
      [0, 10],
    );
  });

  it('a path invented outside the workspace is answered with the real one', async () => {
    const run = await runSession([read('/home/user/src/a.js'), done], {
      config: inMode('default'),
      files: { 'src/a.js': '' },
    });
    assert.match(run.requests[1].news, /outside the workspace\. Did you mean `src\/a\.js`\?/);
  });

  it('what would ask is denied at once, naming the flag', async () => {
    const run = await runSession([write('a', 'x'), done], { config: inMode('default') });
    assert.match(run.requests[1].news, /^Refused: .*--permission-mode accept-edits/);
    assert.deepEqual(
      run.result.permission_denials.map(({ tool_name, tool_input }) => [tool_name, tool_input]),
      [['write_file', { path: 'a', content: 'x' }]],
    );
  });
});

describe('a removed tool', () => {
  const subagent = [call('agent', { prompt: 'Go.' })];
  const PERSONAL = Object.entries(INTERACTIVE).flat();
  // What leads up to the calls, and the names and aliases that must be gone by then.
  for (const [when, watched, tools, before, gone] of [
    ['without a person', false, {}, [], PERSONAL],
    ['in a subagent', true, {}, subagent, ['agent', 'Agent', 'Task', ...PERSONAL]],
    ['when disallowed', true, { disallowed: ['Read'] }, [], ['read_file', 'Read']],
    ['when not allowed', true, { allowed: ['grep'] }, [], ['read_file', 'Read']],
    ["in a restricted agent's subagent", true, { disallowed: ['Read'] }, subagent, ['read_file', 'Read']],
    ['without the tool that starts it', true, { disallowed: ['bash'] }, [], ['job']],
    [
      'without the tool that ends it',
      true,
      { disallowed: ['exit_plan_mode'] },
      [],
      ['enter_plan_mode', 'EnterPlanMode'],
    ],
  ]) {
    it(`is neither offered nor reachable ${when}`, async () => {
      const run = await runSession([...before, batch(...gone.map((name) => call(name))), done], {
        person: watched ? personWho() : undefined,
        config: { tools },
      });
      assert.deepEqual(
        run.requests[before.length].toolNames.filter((name) => gone.includes(name)),
        [],
      );
      assert.deepEqual(
        results(run)
          .slice(0, gone.length)
          .map((text) => text.split('. The tools are: ')[0]),
        gone.map((name) => `No such tool: ${name}`),
      );
    });
  }

  for (const [purpose, turn, config] of [
    ['wrap_up', () => read('none'), {}],
    ['compaction', (count) => (count < 12 ? read(`f${count}`) : done), { contextWindow: 8000 }],
  ]) {
    it(`is neither offered nor reachable in a ${purpose} request, which has none`, async () => {
      const files = Object.fromEntries(times(12, (n) => [`f${n}`, `${n} word word word\n`.repeat(200)]));
      let [current, count] = ['turn', 0];
      const late = batch(write('late', 'x'), call('Write', { path: 'late', content: 'x' }));
      const run = await runSession(() => (current === purpose ? late : turn(count++)), {
        files,
        config,
        answersAll: true,
        onEvent: (event) => event.type === 'request' && (current = event.purpose),
      });
      const at = run.of('request').findIndex((event) => event.purpose === purpose);
      assert.deepEqual(
        [run.requests[at]?.toolsOff, run.of('reply')[at]?.calls, run.file('late')],
        [true, [], undefined],
      );
    });
  }

  it('is named by --allowed-tools or --disallowed-tools', async () => {
    const flags = ['--allowed-tools', 'Read,glob,Grep', '--disallowed-tools', 'Glob'];
    const { requests } = await runWithModel([done], [...flags, 'Look.']);
    assert.deepEqual(requests[0].tools, ['read_file', 'grep']);
  });

  it('makes plan mode end with the plan if it is exit_plan_mode', async () => {
    const run = await runSession([done], {
      person: personWho(),
      config: { ...inMode('plan'), tools: { disallowed: ['exit_plan_mode'] } },
    });
    assert.match(run.requests[0].news, /non-interactive/);
  });
});

describe('with a person', () => {
  it('the first request offers their tools and carries no addendum', async () => {
    const [first] = (await runSession([done], { person: personWho(), config: inMode('plan') })).requests;
    assert.deepEqual(
      first.toolNames.filter((name) => name in INTERACTIVE),
      Object.keys(INTERACTIVE),
    );
    assert.match(first.news, /Plan mode is on.*exit_plan_mode/);
    assert.doesNotMatch(first.system + first.news, /non-interactive|nobody/i);
  });

  it("a subagent's plan reminder has no addendum and names no tool of theirs", async () => {
    const run = await runSession([call('agent', { prompt: 'Look.' }), done], {
      person: personWho(),
      config: inMode('plan'),
    });
    assert.match(run.requests[1].news, /Plan mode is on/);
    assert.doesNotMatch(run.requests[1].news, /non-interactive|exit_plan_mode/);
  });

  it('a question reaches them and their answer reaches the model', async () => {
    const person = personWho({ ask: [{ text: 'Tabs' }] });
    const run = await runSession(
      [call('AskUserQuestion', { question: 'Indent?', options: ['Tabs', 'Spaces'] }), done],
      { person },
    );
    assert.deepEqual(person.asked, [['ask', { question: 'Indent?', options: ['Tabs', 'Spaces'] }]]);
    assert.equal(run.requests[1].news, 'The user answered: Tabs');
  });

  it('only approval leaves plan mode, and the model gets the plan as they edited it', async () => {
    const person = personWho({
      reviewPlan: [
        { approved: false, plan: 'One', comments: 'Add tests' },
        { approved: true, plan: 'Two, edited' },
      ],
    });
    const submit = (plan) => call('exit_plan_mode', { plan });
    const run = await runSession(
      [call('enter_plan_mode'), submit('One'), write('early', 'x'), submit('Two'), write('late', 'x'), done],
      { person },
    );
    assert.match(run.requests[2].news, /sent the plan back.*Add tests$/);
    assert.match(run.requests[4].news, /approved[^]*Two, edited[^]*Plan mode is off/);
    assert.deepEqual(
      [run.file('early'), run.file('late'), run.of('mode').map(({ mode }) => mode)],
      [undefined, 'x', ['plan', 'bypass']],
    );
  });

  it('sending the same plan back many times is no loop', async () => {
    const person = personWho({
      reviewPlan: times(9, () => ({ approved: false, plan: 'P', comments: 'No' })),
    });
    const run = await runSession([...times(9, () => call('exit_plan_mode', { plan: 'P' })), done], {
      person,
      config: inMode('plan'),
    });
    assert.deepEqual(run.of('guard'), []);
  });

  it('they approve once or by rule, and see the edit first', async () => {
    const person = personWho({ approve: [{ answer: 'once' }, { answer: 'rules' }] });
    const run = await runSession([write('a', '1'), bash('touch b'), bash('touch b'), done], {
      person,
      config: inMode('default'),
      files: { a: '0' },
    });
    assert.deepEqual(
      person.asked.map(([, { tool, edit }]) => [tool, edit?.before, edit?.after]),
      [
        ['write_file', '0', '1'],
        ['bash', undefined, undefined],
      ],
    );
    assert.deepEqual(
      run.of('tool_result').map(({ kind }) => kind),
      ['ok', 'ok', 'ok'],
    );
  });

  it('a rejection is remembered, and is no failure', async () => {
    const person = personWho({ approve: [{ answer: 'reject', reason: 'Not that file' }] });
    const run = await runSession([...times(3, () => write('a', 'x')), done], {
      person,
      config: inMode('default'),
    });
    assert.equal(person.asked.length, 1);
    for (const text of results(run)) assert.match(text, /rejected.*Not that file/);
    assert.deepEqual([run.of('guard').map(({ rule }) => rule), run.result.subtype], [['repeat'], 'success']);
  });

  it('the run pauses where it would end: continuing adds no prompt, a hint does, and stop ends it', async () => {
    const person = personWho({
      pause: [{ choice: 'continue' }, { choice: 'hint', text: 'Use node.' }, { choice: 'stop' }],
    });
    const run = await runSession([bash('no-such-program')], { person });
    const [first, second] = run
      .of('guard')
      .filter(({ action }) => action === 'pause')
      .map(({ turn }) => run.requests[turn]);
    assert.equal(
      first.news,
      run.of('tool_result').find(({ turn }) => turn === run.requests.indexOf(first)).text,
    );
    assert.deepEqual(second.messages.at(-1).text, 'Use node.');
    assert.deepEqual(
      [run.result.subtype, run.requests.some(({ toolsOff }) => toolsOff)],
      ['error_stuck', false],
    );
  });

  it('checks run only after a write, and open items are shown rather than sent back', async () => {
    const opened = await openSession([done, batch(todo('Later', 'pending'), write('a', 'x')), done], {
      person: personWho(),
      config: { checks: ['true'] },
    });
    await opened.run('A question.');
    assert.deepEqual(opened.of('check'), []);
    assert.equal((await opened.run('A task.')).subtype, 'success');
    assert.deepEqual(
      [
        opened.of('check').map(({ baseline }) => baseline === true),
        opened.of('guard').map(({ rule, action }) => [rule, action]),
      ],
      [[true, false], [['readiness', 'remind']]],
    );
  });

  it('what they save between calls or during a command is not put down to the agent', async () => {
    const save = (path) => writeFileSync(join(opened.root, path), 'theirs');
    const script = [
      bash('true'),
      bash('echo up; while [ ! -e during ]; do sleep 0.02; done; echo x > ours'),
      done,
    ];
    const onEvent = ({ type, turn }) => {
      if (type === 'request' && turn === 2) save('between');
      if (type !== 'tool_output') return;
      void opened.session.byPerson([join(opened.root, 'during')], () => save('during'));
    };
    const opened = await openSession(script, { person: personWho(), onEvent });
    await opened.run();
    assert.deepEqual(
      opened.of('tool_result').flatMap(({ changes }) => changes.map(({ path }) => path)),
      ['ours'],
    );
  });

  it('an edit builds on their unsaved buffer, and their editor and they themselves can add words', async () => {
    const person = {
      ...personWho(),
      saveBuffer: async (path) => writeFileSync(path, 'one\ntyped\n'),
      watchEdit: () => async () => 'a:1: oops',
    };
    const opened = await openSession(
      [call('edit_file', { path: 'a', old_string: 'one', new_string: 'two' }), done],
      { person, files: { a: 'one\n' } },
    );
    opened.session.inform('I reverted b.');
    await opened.run();
    assert.deepEqual(
      [opened.file('a'), opened.requests[0].news],
      ['two\ntyped\n', 'Do the task.\n\nI reverted b.'],
    );
    assert.match(opened.requests[1].news, /a:1: oops$/);
  });

  it('a message typed during a run reaches the next turn and resets the guard', async () => {
    const opened = await openSession(
      (_request, turn) => {
        if (turn === 2) opened.session.steer({ text: 'Once more.' });
        return turn <= 4 ? read('a') : done;
      },
      { person: personWho(), files: { a: 'x' } },
    );
    await opened.run();
    assert.deepEqual([opened.requests[2].messages.at(-1).text, opened.of('guard')], ['Once more.', []]);
  });
});
