import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { PROTOCOL_NAMES } from '../../shared/protocol/providers';
import { createProvider } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { sse } from '../support/model-server';
import { REQUEST, useLoopback } from './ask';

const RUNS = { seed: 7, numRuns: 40 };
const TEXT = 'Größe 日本語 🙂';
const args = { command: 'rm -r build/é🙂' };
const json = JSON.stringify(args);
const halves = [json.slice(0, 18), json.slice(18)];
const item = { type: 'function_call', id: 'fc_1', call_id: 'a', name: 'bash' };
const chat = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const parts = (part, finishReason?) => ({ candidates: [{ content: { parts: [part] }, finishReason }] });

/** In each protocol, TEXT and one call. */
const EVENTS = {
  openai: [
    chat({ content: TEXT }),
    chat({ tool_calls: [{ index: 0, id: 'a', function: { name: 'bash', arguments: '' } }] }),
    ...halves.map((half) => chat({ tool_calls: [{ index: 0, function: { arguments: half } }] })),
    chat({}, 'tool_calls'),
    '[DONE]',
  ],
  anthropic: [
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: TEXT } },
    {
      type: 'content_block_start',
      index: 1,
      content_block: { type: 'tool_use', id: 'a', name: 'bash', input: {} },
    },
    ...halves.map((partial_json) => ({ type: 'content_block_delta', index: 1, delta: { partial_json } })),
    { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 9 } },
    { type: 'message_stop' },
  ],
  'openai-responses': [
    { type: 'response.output_text.delta', output_index: 0, delta: TEXT },
    { type: 'response.output_item.added', output_index: 1, item: { ...item, arguments: '' } },
    ...halves.map((delta) => ({
      type: 'response.function_call_arguments.delta',
      output_index: 1,
      item_id: item.id,
      delta,
    })),
    { type: 'response.output_item.done', output_index: 1, item: { ...item, arguments: json } },
    { type: 'response.completed', response: { status: 'completed', usage: { output_tokens: 9 } } },
  ],
  gemini: [
    parts({ text: TEXT }),
    parts({ functionCall: { id: 'a', name: 'bash', args } }),
    parts({ text: '' }, 'STOP'),
  ],
  ollama: [
    { message: { content: TEXT }, done: false },
    { message: { tool_calls: [{ id: 'a', function: { name: 'bash', arguments: args } }] }, done: false },
    { message: { content: '' }, done: true, done_reason: 'stop', eval_count: 9 },
  ],
};

/** Each way to put `other` in the place of one value inside `value`. */
function replacements(value, other) {
  if (typeof value !== 'object' || value === null) return [other];
  const withPart = (key) => (part) => Object.assign(structuredClone(value), { [key]: part });
  return [other, ...Object.keys(value).flatMap((key) => replacements(value[key], other).map(withPart(key)))];
}

for (const name of PROTOCOL_NAMES) {
  describe(`any ${name} stream`, () => {
    const listen = useLoopback();
    const framed = (events) =>
      name === 'ollama' ? events.map((event) => `${JSON.stringify(event)}\n`).join('') : sse(...events);
    const valid = Buffer.from(framed(EVENTS[name]));
    let chunks: Uint8Array[] = [];
    let provider;

    beforeEach(async () => {
      const server = createServer((request, response) => {
        request.resume().on('end', () => {
          for (const chunk of chunks) response.write(chunk);
          response.end();
        });
      });
      const baseUrl = `http://127.0.0.1:${await listen(server)}`;
      chunks = [];
      const choice = { provider: name, model: 'm', baseUrl, apiKey: undefined };
      provider = await createProvider(choice, configWith({ contextWindow: 100_000 }), {});
    });

    /** Undefined for a ProviderError. Any other error, and any wait for more, fails the test. */
    async function read(...body) {
      chunks = body;
      try {
        return await provider.reply(REQUEST, {
          signal: new AbortController().signal,
          onDelta: () => undefined,
        });
      } catch (error) {
        if (!['transient', 'fatal', 'overflow'].includes(error.kind)) throw error;
      }
    }
    const neverCrashes = (bodies) =>
      fc.assert(
        fc.asyncProperty(bodies, async (body) => void (await read(body))),
        RUNS,
      );

    it('survives arbitrary bytes', () => neverCrashes(fc.uint8Array({ size: 'medium' })));

    it('survives damaged bytes', () =>
      neverCrashes(
        fc
          .tuple(fc.nat(valid.length), fc.nat(40), fc.uint8Array())
          .map(([at, lost, noise]) =>
            Buffer.concat([valid.subarray(0, at), noise, valid.subarray(at + lost)]),
          ),
      ));

    it('survives lost, repeated and reordered events with any value in any field', () => {
      const event = fc.constantFrom(...EVENTS[name]);
      const changed = fc
        .tuple(event, fc.jsonValue({ maxDepth: 2 }))
        .chain(([one, other]) => fc.constantFrom(...replacements(one, other)));
      return neverCrashes(fc.array(fc.oneof(event, changed)).map(framed));
    });

    it('gives the same reply however it is chunked and its lines end', async () => {
      const expected = await read(valid);
      assert.deepEqual([expected.text, expected.calls.map((call) => call.arguments)], [TEXT, [json]]);
      const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
      const same = fc.asyncProperty(
        sizes,
        fc.constantFrom('\n', '\r\n'),
        fc.constantFrom('', '\uFEFF'),
        async (steps, end, bom) => {
          const bytes = Buffer.from(bom + valid.toString().replaceAll('\n', end));
          const pieces = [];
          for (let at = 0; at < bytes.length; at += pieces.at(-1).length) {
            pieces.push(bytes.subarray(at, at + steps[pieces.length % steps.length]));
          }
          assert.deepEqual(await read(...pieces), expected);
        },
      );
      await fc.assert(same, { ...RUNS, examples: [[[1], '\r\n', '\uFEFF']] });
    });

    it('fails or is whole, wherever it is cut', async () => {
      const lineEnds = [...valid.keys()].filter((at) => valid[at] === 10).map((at): [number] => [at]);
      const whole = fc.asyncProperty(fc.nat(valid.length), async (at) => {
        const reply = await read(valid.subarray(0, at));
        if (reply)
          assert.deepEqual(
            reply.calls.map((call) => call.arguments),
            [json],
          );
      });
      await fc.assert(whole, { ...RUNS, numRuns: RUNS.numRuns + lineEnds.length, examples: lineEnds });
    });
  });
}
