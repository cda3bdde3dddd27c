import assert from 'node:assert/strict';
import { ProviderError } from '../../shared/providers/provider';
import {
  bash,
  batch,
  call,
  done,
  openSession,
  personWho,
  read,
  REPORT,
  runSession,
  say,
  times,
  todo,
  write,
} from '../support/session';

const files = Object.fromEntries(
  times(20, (n) => [
    `c${n}`,
    times(300, (line) => `chapter ${n} line ${line} ${'word '.repeat(4)}`).join('\n'),
  ]),
);
const chapters = times(20, (n) => read(`c${n}`));
const tokens = ({ system, tools, messages }) => JSON.stringify([system, tools, messages]).length / 4;
const overflow = (window) =>
  Promise.reject(new ProviderError('too long', 'overflow', { contextWindow: window }));

function assertValid({ messages }) {
  assert.equal(messages[0].role, 'user');
  const calls = messages.flatMap(({ calls = [] }, at) => calls.map(({ id }, index) => [id, at + 1 + index]));
  assert.deepEqual(
    calls,
    messages.flatMap(({ callId }, at) => (callId ? [[callId, at]] : [])),
  );
}

describe('compaction', () => {
  it('comes before the window fills, and keeps the task, plan, to-dos, receipts and dead ends', async () => {
    const person = personWho({ reviewPlan: [{ approved: true, plan: 'Read it all.' }] });
    const start = [
      call('enter_plan_mode'),
      call('exit_plan_mode', { plan: 'Read.' }),
      batch(todo('Finish the book', 'pending'), write('notes', 'x'), bash('true')),
    ];
    const run = await runSession([...start, ...times(3, () => read('notes')), ...chapters, done], {
      files,
      person,
      config: { contextWindow: 8000 },
    });
    assert.equal(run.result.subtype, 'success');
    assert.ok(run.of('compaction').length > 1);
    assert.ok(Math.max(...run.requests.map(tokens)) < 8000);
    run.requests.forEach(assertValid);
    const [{ text }] = run.requests.at(-1).messages;
    for (const kept of [
      'Do the task.',
      'Read it all.',
      '[pending] Finish the book',
      '`true` succeeded',
      '\nnotes\n',
      'read_file was called 3 times',
      REPORT,
    ]) {
      assert.ok(text.includes(kept), kept);
    }
  });

  it('counts in usage but not in turns, and its summary is no answer', async () => {
    const { result, requests } = await runSession([...chapters, { stop: 'refusal' }], {
      files,
      config: { contextWindow: 8000 },
    });
    assert.ok(requests.length > 21);
    assert.deepEqual(
      [result.num_turns, result.usage.output_tokens, result.result],
      [21, requests.length * 10, ''],
    );
  });

  for (const named of [undefined, 6000]) {
    it(`follows an overflow error and learns the window (named: ${named})`, async () => {
      let [turn, overflows] = [0, 0];
      const script = (request) => {
        if (tokens(request) > 6000) return ++overflows && overflow(named);
        return request.toolsOff ? say('Notes.') : (chapters[turn++] ?? done);
      };
      const run = await runSession(script, { files, answersAll: true });
      assert.deepEqual([run.result.subtype, run.result.num_turns], ['success', 21]);
      assert.ok(overflows <= 4, `${overflows} overflows`);
      run.requests.forEach(assertValid);
    });
  }

  it('gives up, saying why, when nothing can be left out', async () => {
    for (const script of [() => overflow(), (_request, turn) => (turn === 1 ? read('c1') : overflow())]) {
      const { result, requests } = await runSession(script, { files, answersAll: true });
      assert.deepEqual(
        [result.subtype, /does not fit the model's window/.test(result.reason)],
        ['error_provider', true],
      );
      assert.ok(requests.length < 12);
    }
  });

  it('does not cost a request every turn when the task itself nearly fills the window', async () => {
    const opened = await openSession([...times(6, (n) => bash(`echo ${n}`)), done], {
      config: { contextWindow: 8000 },
    });
    await opened.run('word '.repeat(4000));
    assert.deepEqual(opened.of('compaction'), []);
  });

  it('reminds of plan mode again', async () => {
    const run = await runSession([...chapters.slice(0, 8), done], {
      files,
      config: { contextWindow: 8000, permissions: { mode: 'plan' } },
    });
    assert.ok(run.of('compaction').length > 0);
    for (const { messages } of run.requests)
      assert.match(messages.map(({ text }) => text).join(), /Plan mode is on/);
  });
});

describe("the model's limits", () => {
  const longest = async (reply, options) =>
    Math.max(
      ...(await runSession([reply, done], { files, ...options }))
        .of('tool_result')
        .map(({ text }) => text.length),
    );

  it("scale tool output to the window that the server names, and to a turn's calls", async () => {
    const small = { capabilities: { contextWindow: 8000 } };
    assert.ok((await longest(read('c1'))) > 10_000);
    assert.ok((await longest(read('c1'), small)) <= 4200);
    assert.ok((await longest(batch(...chapters.slice(0, 8)), small)) <= 1400);
  });

  const png = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');

  it('decide whether read_file shows an image', async () => {
    const result = async (images) =>
      (
        await runSession([read('a.png'), done], { files: { 'a.png': png }, capabilities: { images } })
      ).requests[1].messages.at(-1);
    assert.deepEqual((await result(true)).images, [
      { media_type: 'image/png', base64: png.toString('base64') },
    ]);
    assert.match((await result(false)).text, /binary file/);
  });

  it("leave out a user's image, with a warning, for a model that takes none", async () => {
    const opened = await openSession([done], { capabilities: { images: false } });
    await opened.session.run(
      { text: 'Look.', images: [{ media_type: 'image/png', base64: 'AA==' }] },
      new AbortController().signal,
    );
    assert.deepEqual([opened.requests[0].messages[0].images, opened.of('warning').length], [undefined, 1]);
  });
});

describe('a resumed session', () => {
  it('has a valid history, whichever event its journal ends at', async () => {
    const first = await runSession(
      [
        batch(read('c1'), bash('echo x')),
        call('agent', { prompt: 'Look.' }),
        done,
        ...chapters.slice(0, 8),
        done,
      ],
      { files, config: { contextWindow: 8000 } },
    );
    assert.ok(first.of('compaction').length > 0);
    for (let end = 1; end <= first.events.length; end++) {
      assertValid(
        (await runSession([done], { root: first.root, history: first.events.slice(0, end) })).requests[0],
      );
    }
  });

  it('begins with all that the model saw, and keeps receipts and to-dos', async () => {
    const first = await runSession([batch(todo('Ship', 'pending'), bash('true')), done]);
    const next = await runSession(
      [call('complete_step', { step: 'Ship', evidence: { command: 'true' } }), done],
      { history: first.events, root: first.root },
    );
    const before = first.requests.at(-1).messages;
    assert.deepEqual(
      [next.requests[0].messages.slice(0, before.length), next.of('tool_result')[0].kind],
      [before, 'ok'],
    );
  });

  it('is told that plan mode is over', async () => {
    const first = await runSession([done], { config: { permissions: { mode: 'plan' } } });
    assert.match((await runSession([done], { history: first.events })).requests[0].news, /Plan mode is off/);
  });
});

describe('a background job', () => {
  it('is reported to the model when it ends unwatched', async () => {
    const script = ({ news }, turn) =>
      turn === 1
        ? bash('exit 3', { background: true })
        : /has ended/.test(news)
          ? done
          : bash(`sleep 0.05; echo ${turn}`);
    assert.match((await runSession(script)).requests.at(-1).news, /\[job 1 has ended with exit code 3\]/);
  });
});

describe('arguments', () => {
  const outcome = async (reply) =>
    (await runSession([reply, done], { files: { a: 'one\ntwo\n' } })).of('tool_result').at(-1).text;

  it('are mended where the slip is beyond doubt', async () => {
    assert.equal(await outcome(call('Read', { file_path: 'a', offset: '2', limit: null })), '2\ttwo');
    assert.match(await outcome(call('Read', { path: 'a', offset: 'two' })), /offset: expected number/);
  });

  it('past a limit are refused and kept out of the history', async () => {
    for (const [args, limit] of [
      [`{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, /64 levels/],
      [{ path: 'a', content: 'x'.repeat(5e6) }, /4000000 characters/],
    ]) {
      const { requests } = await runSession([call('write_file', args), done]);
      assert.match(requests[1].news, limit);
      assert.equal(requests[1].messages[1].calls[0].arguments, '{}');
    }
    assert.match(await outcome(write('b', '[{"\\'.repeat(500))), /^Created/);
    assert.match(await outcome(batch(...times(129, () => read('a')))), /may have 128 calls/);
  });
});
