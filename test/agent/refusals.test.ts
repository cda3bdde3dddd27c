// Whole sessions over a real wire, against servers that refuse a history or are down.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { sse, startModelServer } from '../support/model-server';
import { bash, done, read, runSession, write } from '../support/session';

const SONNET = 'claude-sonnet-5-5';
const refusal = (message, status = 400) => ({ status, body: { error: { message } } });
const blocksOf = ({ messages }) =>
  messages.flatMap(({ content }) => content).flatMap((it) => [it, ...(it.content ?? [])]);
const ofType = (body, type) => blocksOf(body).filter((block) => block.type === type);
const picture = (name) => Buffer.concat([Buffer.from('\x89PNG\r\n', 'latin1'), Buffer.from(name)]);
const shown = (body) =>
  ofType(body, 'image').map(({ source }) => Buffer.from(source.data, 'base64').toString('latin1', 6));

describe('a session against a strict server', () => {
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  /** Plays `replies`, the last again and again, to the requests that `refuses` has no answer for. */
  async function serve(replies, refuses = (): unknown => undefined) {
    const taken = [];
    const refused = [];
    const server = await startModelServer(({ body, toolsOff }) => {
      const answer = refuses(body);
      (answer ? refused : taken).push(body);
      return answer || (toolsOff ? { text: 'Notes.' } : replies.length > 1 ? replies.shift() : replies[0]);
    });
    servers.push(server);
    const open = (model) =>
      createProvider(
        { provider: 'anthropic', model, baseUrl: server.url, apiKey: undefined },
        configWith({}),
        {},
      );
    const run = async ({ model = SONNET, fallback = undefined, ...options } = {}) =>
      runSession([], {
        provider: await open(model),
        fallbackProvider: fallback && (await open(fallback)),
        ...options,
      });
    return { run, taken, refused };
  }

  const thinking = (reply, words = 'Hmm.') => ({ ...reply, thinking: words });
  const resume = ({ root, events }, more = {}) => ({ root, history: events, ...more });

  describe('thinking', () => {
    it('goes back in its place among the calls', async () => {
      const blocks = [
        { type: 'thinking', thinking: 'First.', signature: 'a' },
        { type: 'text', text: 'Two files.' },
        { type: 'redacted_thinking', data: 'b' },
        { type: 'tool_use', id: 'c0', name: 'bash', input: { command: 'true' } },
        { type: 'thinking', thinking: 'Second.', signature: 'c' },
        { type: 'tool_use', id: 'c1', name: 'bash', input: { command: 'pwd' } },
      ];
      const body = sse(...blocks.map((content_block, index) => ({ index, content_block })), {
        type: 'message_stop',
      });
      const { run, taken } = await serve([{ body }, done]);
      await run();
      assert.deepEqual(taken[1].messages[1].content, blocks);
    });

    it('that held a secret is neither stored nor sent back', async () => {
      const { run, taken } = await serve([thinking(bash('true'), 'It is hunter2-hunter2.'), done]);
      const { events } = await run({ env: { DB_PASSWORD: 'hunter2-hunter2' } });
      assert.deepEqual(ofType(taken[1], 'thinking'), []);
      assert.doesNotMatch(JSON.stringify(events), /hunter2/);
    });

    it('goes back on a resume, until the system prompt changes, and new thinking after that', async () => {
      const { run, taken } = await serve([
        thinking(done, 'A.'),
        thinking(done, 'B.'),
        thinking(bash('true'), 'C.'),
        done,
      ]);
      const first = await run();
      const second = await run(resume(first));
      writeFileSync(join(first.root, 'AGENTS.md'), 'Use tabs.');
      await run(resume({ root: first.root, events: [...first.events, ...second.events] }));
      const sent = taken.map((body) => ofType(body, 'thinking').map((block) => block.thinking));
      assert.deepEqual(sent, [[], ['A.'], [], ['C.']]);
    });

    for (const [model, isKept] of [
      [SONNET, false],
      ['claude-haiku-4-5', true],
    ]) {
      it(`of the turns that compaction keeps is ${isKept ? 'sent' : 'not sent'} to ${model}`, async () => {
        const replies = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => thinking(bash(`seq ${n}000 ${n}300`)));
        const { run, taken } = await serve([...replies, done]);
        await run({ model, config: { contextWindow: 6000 } });
        const compacted = taken.find((body) => JSON.stringify(body.messages[0]).includes('make room'));
        assert.ok(ofType(compacted, 'tool_use').length > 0);
        assert.equal(ofType(compacted, 'thinking').length > 0, isKept);
      });
    }

    it('that the server refuses is left out for good, also after a resume', async () => {
      const { run, taken, refused } = await serve(
        [thinking(bash('true'), 'Bad.'), thinking(bash('pwd'), 'Good.'), done],
        (body) =>
          JSON.stringify(body).includes('Bad.') && refusal('messages.1.content.0: Invalid `signature`'),
      );
      const first = await run();
      const second = await run(resume(first));
      assert.deepEqual(
        [first.result.subtype, second.result.subtype, refused.length],
        ['success', 'success', 1],
      );
      assert.match(
        first.of('warning')[0].message,
        /Invalid `signature`.*without the model's earlier reasoning/,
      );
      assert.deepEqual(
        ofType(taken.at(-1), 'thinking').map((block) => block.thinking),
        ['Good.'],
      );
    });
  });

  describe('images', () => {
    const files = { 'a.png': picture('fine'), 'b.png': picture('tall'), 'c.png': picture('next') };
    const reads = () => [...Object.keys(files).map(read), done];

    for (const [words, status] of [
      ['At least one of the image dimensions exceed max allowed size: 8000 pixels', 400],
      ['Request contains an invalid argument.', 400],
      ['Failed to load image or audio file', 500],
    ]) {
      it(`lose only the one refused with "${words}", and the model is told why`, async () => {
        const { run, taken } = await serve(
          reads(),
          (body) => shown(body).includes('tall') && refusal(words, status),
        );
        const { result, of } = await run({ files });
        assert.deepEqual(
          [result.subtype, shown(taken.at(-1)), of('retry')],
          ['success', ['fine', 'next'], []],
        );
        assert.ok(JSON.stringify(taken.at(-1)).includes(words));
      });
    }

    it('lose the older ones when there are too many', async () => {
      const { run, taken } = await serve(
        reads(),
        (body) => shown(body).length > 2 && refusal('Too many images.'),
      );
      await run({ files });
      assert.deepEqual(shown(taken.at(-1)), ['next']);
    });

    it('stay when leaving them out does not help', async () => {
      let isOpen = true;
      const { run, taken } = await serve(
        reads(),
        (body) =>
          isOpen &&
          shown(body).length + ofType(body, 'tool_use').length > 0 &&
          refusal('Your organisation is on hold.'),
      );
      const first = await run({ files });
      assert.deepEqual([first.result.subtype, first.of('omission')], ['error_provider', []]);
      assert.match(first.result.reason, /on hold/);
      isOpen = false;
      await run(resume(first));
      assert.equal(shown(taken.at(-1))[0], 'fine');
    });
  });

  it('goes on from a summary when the server refuses a turn itself', async () => {
    const isCursed = (body) => ofType(body, 'tool_use').some(({ input }) => input.path === 'odd.txt');
    const { run, taken } = await serve(
      [write('odd.txt', 'x'), bash('true'), done],
      (body) => isCursed(body) && refusal('messages.1.content.0.tool_use.input: is not valid'),
    );
    const { result, of } = await run();
    assert.deepEqual([result.subtype, of('compaction').length], ['success', 1]);
    assert.match(JSON.stringify(taken.at(-1).messages[0]), /Do the task.*odd\.txt/);
  });

  describe('an outage', () => {
    const overloaded = refusal('Overloaded', 529);
    const HAIKU = 'claude-haiku-4-5';

    it("moves the run to the fallback after three failures, at that model's price", async () => {
      const { run, refused } = await serve(
        [bash('true'), done],
        ({ model }) => model === SONNET && overloaded,
      );
      const { result, of } = await run({ fallback: HAIKU });
      assert.deepEqual([result.subtype, refused.length, of('model_change')[0].model], ['success', 3, HAIKU]);
      assert.equal(result.total_cost_usd.toFixed(6), ((2 * (100 * 1 + 10 * 5)) / 1e6).toFixed(6));
      assert.match(of('warning')[0].message, /Going on with claude-haiku-4-5.*Overloaded/);
    });

    it('moves at once when the server names a long wait, and back if the fallback does not exist', async () => {
      const waits = [{ ...refusal('Slow down', 429), headers: { 'retry-after': '3600' } }];
      const { run } = await serve([done], ({ model }) =>
        model === SONNET ? waits.shift() : refusal('No such model', 404),
      );
      const { result, of } = await run({ fallback: 'claude-haiko' });
      assert.deepEqual(
        [result.subtype, of('model_change').map(({ model }) => model)],
        ['success', ['claude-haiko', SONNET]],
      );
    });

    it('is not what a wrong key is', async () => {
      const { run, refused } = await serve([done], () => refusal('Bad key', 401));
      assert.deepEqual(
        [(await run({ fallback: HAIKU })).result.subtype, refused.length],
        ['error_provider', 1],
      );
    });

    it('ends with --timeout, which names it', async () => {
      const { run } = await serve([done], () => ({ ...overloaded, headers: { 'retry-after': '60' } }));
      const { result } = await run({ config: { budget: { timeout: 2 } } });
      assert.equal(result.subtype, 'error_budget');
      assert.match(result.reason, /2 seconds ran out while waiting for the model: .*Overloaded/);
    });
  });

  it('repeats calls in the text for a chat template that drops them', async () => {
    const { requests } = await runSession([bash('true'), done], { capabilities: { dropsCalls: true } });
    const { text, calls } = requests[1].messages[1];
    assert.equal(text, '<tool_call>\n{"name": "bash", "arguments": {"command":"true"}}\n</tool_call>');
    assert.equal(calls.length, 1);
  });

  it('redacts a key that the provider fetched during the run', async () => {
    const secrets = [];
    const reply = async () => {
      secrets.push('fetched-key-0123456789');
      const usage = { input_tokens: 1, output_tokens: 1, cache_read_tokens: 0, cache_write_tokens: 0 };
      return { text: `It is ${secrets[0]}.`, reasoning: [], calls: [], stop: 'end', usage };
    };
    const { result } = await runSession([], { provider: { name: 'x', model: 'x', secrets, reply } });
    assert.equal(result.result, 'It is [REDACTED].');
  });
});
