import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { UsageError } from '../../shared/protocol/errors';
import { judgeRun } from '../../shared/transcripts/judge';
import { readRuns } from '../../shared/transcripts/read';
import { readRecords } from '../../shared/transcripts/records';
import { recordedCall, turnOf } from '../../shared/transcripts/turns';
import { folderWith } from '../support/folder';

const run = (id: string) => ({ id, turns: [{ text: 'Done.' }] });
const lines = (...ids: string[]) => ids.map((id) => `${JSON.stringify(run(id))}\n`).join('');

async function read(content: string | Uint8Array) {
  const problems: string[] = [];
  const ids = [];
  const path = join(folderWith({ 'runs.txt': content }), 'runs.txt');
  for await (const { id } of readRuns(path, { onProblem: (message) => problems.push(message) })) ids.push(id);
  return { ids, problems, damaged: problems.map((message) => Number(/line (\d+)/.exec(message)?.[1])) };
}

async function records(bytes: Buffer, limit?: number) {
  const found = [];
  for await (const group of readRecords(Readable.from([...bytes].map((byte) => Buffer.of(byte))), limit))
    found.push(...group);
  return found;
}

describe('reading transcripts', () => {
  const saved = `\uFEFF${lines('é😀')}\n  \n${lines('b').trim()}`.replaceAll('\n', '\r\n');
  const encodings = {
    'UTF-8': Buffer.from(saved),
    'UTF-16 LE': Buffer.from(saved, 'utf16le'),
    'UTF-16 BE': Buffer.from(saved, 'utf16le').swap16(),
    'gzipped UTF-16': gzipSync(Buffer.from(saved, 'utf16le')),
    'joined gzip': Buffer.concat([gzipSync(saved.slice(0, 20)), gzipSync(saved.slice(20))]),
  };
  for (const [name, bytes] of Object.entries(encodings)) {
    it(`reads ${name} with a BOM, CRLF and blank lines, a byte at a time`, async () => {
      assert.deepEqual(await records(bytes), [
        { line: 1, value: run('é😀') },
        { line: 4, value: run('b') },
      ]);
    });
  }

  it('reads a document of many lines, even if one of them is an object', async () => {
    assert.deepEqual((await read(`\n${JSON.stringify(run('a'), null, 2)}`)).ids, ['a']);
    assert.deepEqual((await read('{"id":"a","turns":[\n{"text":"x"},\n{"text":"y"}\n]}')).ids, ['a']);
  });

  it('reads a list of records like their lines', async () => {
    assert.deepEqual((await read(JSON.stringify([run('a'), run('b')], null, 2))).ids, ['a', 'b']);
    const stream = [
      { type: 'system', subtype: 'init', session_id: 'c' },
      { type: 'assistant', message: { content: 'Hello' } },
    ];
    assert.deepEqual((await read(JSON.stringify(stream))).ids, ['c']);
  });

  it('reads a document with comments and trailing commas, and says where one is broken', async () => {
    assert.deepEqual((await read('// Mine\n{"id": "a",\n"turns": [{"text": "x"},],\n}')).ids, ['a']);
    await assert.rejects(read('\n{"id": "a",\n"turns": [}\n'), /line 3: not valid JSON/);
    await assert.rejects(read('['.repeat(100_000)), /line 1: not valid JSON/);
  });

  it('reports a damaged line by number, wherever it is, and reads the rest', async () => {
    for (const ids of [['a'], ['a', 'b', 'c']]) {
      const found = await read(`\n{"id":"torn\n${lines(...ids)}{"turns":[7]}\n{"id`);
      assert.deepEqual([found.ids, found.damaged], [ids, [2, ids.length + 3, ids.length + 4]]);
    }
  });

  it('names the field of a damaged record', async () => {
    const { problems } = await read(
      '{"type":"user","message":{"content":"Hi"}}\n{"type":"user","message":{"content":5}}\n' +
        '{"type":"assistant","message":{"content":"Hello"}}',
    );
    assert.match(problems.join(), /line 2: message\.content: /);
  });

  it('reads nothing of a journal in a later format', async () => {
    const start = { type: 'user', agent: 'main', text: 'Hi', id: 1, parent: 0 };
    await assert.rejects(read(`{"type":"journal","version":2}\n${JSON.stringify(start)}`), /No run in/);
  });

  it('refuses a conversation whose calls it cannot see, as it would seem never to loop', async () => {
    const content = [{ type: 'tool-call', toolName: 'bash', input: {} }];
    await assert.rejects(read(JSON.stringify([{ role: 'assistant', content }])), /No run in/);
  });

  it("reads the calls and results in a conversation of Anthropic's", async () => {
    const exchange = (id: string) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'bash', input: { command: 'make' } }] },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: id, content: 'no rule', is_error: true }],
      },
    ];
    const messages = [{ role: 'user', content: 'Build it' }, ...exchange('a'), ...exchange('b')];
    const path = join(folderWith({ a: JSON.stringify({ messages }) }), 'a');
    const { format, turns } = (await readRuns(path, { onProblem: assert.fail }).next()).value;
    assert.deepEqual(
      [
        format,
        ...turns.map(({ user, steps: [step] }) => [
          user,
          callOf(step.tool, step.args).command,
          step.outcome,
          step.output,
        ]),
      ],
      [
        'anthropic-messages',
        ['Build it', 'make', 'error', 'no rule'],
        [undefined, 'make', 'error', 'no rule'],
      ],
    );
  });

  it('keeps what a gzip file holds before it breaks off', async () => {
    const { ids, problems } = await read(gzipSync(lines('a', 'b', 'c'), { level: 0 }).subarray(0, -20));
    assert.deepEqual(ids, ['a', 'b']);
    assert.match(problems[0] ?? '', /line 3: the gzip data breaks off/);
  });

  it('leaves out a line past the limit', async () => {
    assert.deepEqual(await records(Buffer.from(`"${'x'.repeat(50)}"\n1`), 20), [
      { line: 1, problem: 'longer than the limit of 20 characters' },
      { line: 2, value: 1 },
    ]);
  });

  it('names a run without an id after its file', async () => {
    assert.deepEqual((await read('{"turns":[]}\n{"turns":[]}')).ids, ['runs.txt', 'runs.txt#2']);
  });

  it('refuses by name what is no transcript', async () => {
    for (const content of [
      '',
      'Dear diary\n',
      '{"name":"x"}',
      '{"turns":[7]}',
      Buffer.of(0x1f, 0x8b, 0, 1, 2),
    ])
      await assert.rejects(
        read(content),
        (error) => error instanceof UsageError && error.message.includes('runs.txt'),
      );
  });
});

describe('judging a transcript', () => {
  it('numbers turns through the whole run, which a stuck subagent does not end', () => {
    const turns = Array.from({ length: 30 }, (_, n) => [
      turnOf('', [
        recordedCall('read', { path: `file${'x'.repeat(n)}` }, { output: `text ${'y'.repeat(n)}` }),
      ]),
      turnOf('', [recordedCall('bash', { command: 'make' }, { output: 'no rule', exitCode: 2 })], {
        agent: 'sub',
      }),
    ]).flat();
    const { verdicts, stoppedAt } = judgeRun({ turns }, DEFAULT_GUARD);
    assert.equal(stoppedAt, null);
    assert.deepEqual(verdicts.flatMap((verdict) => verdict?.findings ?? [])[0]?.turns.slice(0, 2), [2, 4]);
    assert.deepEqual([verdicts.at(-2)?.progress, verdicts.at(-1)], [true, undefined]);
  });
});
