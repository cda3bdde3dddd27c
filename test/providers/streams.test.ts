import assert from 'node:assert/strict';
import { sse } from '../support/model-server';
import { KEY, PROTOCOLS, useModels } from './ask';

const chunk = (delta: object, finish_reason: string | null = null) => ({
  choices: [{ delta, finish_reason }],
});

describe('streamed replies', () => {
  const connect = useModels();
  const replyTo = async (name: (typeof PROTOCOLS)[number], body: unknown) =>
    (await connect(name, [{ body }])).ask();

  for (const name of PROTOCOLS) {
    describe(name, () => {
      it('gives text, reasoning, raw arguments and usage', async () => {
        const calls = [
          { id: 'a', name: 'bash', args: '{"command":  "ls"}' },
          { id: 'b', name: 'bash', args: '{"command": oops' },
        ];
        const { ask, requests } = await connect(name, [{ text: 'Grüße 🙂', thinking: 'Hm.', calls }]);
        const shown: string[] = [];
        const reply = await ask({}, { onDelta: ({ kind, text }) => void shown.push(`${kind} ${text}`) });
        assert.deepEqual(shown, ['reasoning Hm.', 'text Grüße 🙂']);
        assert.deepEqual([reply.text, reply.reasoning[0].text, reply.stop], ['Grüße 🙂', 'Hm.', 'end']);
        assert.deepEqual(
          reply.calls,
          calls.map(({ args, ...call }) => ({ ...call, arguments: args })),
        );
        assert.deepEqual([reply.usage.input_tokens, reply.usage.output_tokens], [100, 10]);
        const { path, headers } = requests[0];
        assert.deepEqual(
          [path, headers.authorization ?? headers['x-api-key']],
          name === 'openai' ? ['/v1/chat/completions', `Bearer ${KEY}`] : ['/v1/messages', KEY],
        );
      });

      it('reports the token limit, with the cut call left in', async () => {
        const { ask } = await connect(name, [{ truncated: true, calls: [{ name: 'bash', args: '{"c' }] }]);
        const { stop, calls } = await ask();
        assert.deepEqual([stop, calls[0].arguments], ['length', '{"c']);
      });

      it('estimates usage that the server does not count', async () => {
        const { ask, requests } = await connect(name, [
          { text: 'x'.repeat(400), usage: { input: 0, output: 0 } },
        ]);
        const { usage } = await ask();
        assert.deepEqual([usage.input_tokens, usage.output_tokens], [Math.ceil(requests[0].bytes / 4), 100]);
      });

      it('uses one connection for successive turns', async () => {
        const { ask, requests } = await connect(name, [{ text: 'Hi.' }]);
        for (let turn = 0; turn < 3; turn++) await ask();
        assert.deepEqual(
          requests.map(({ connection }) => connection),
          [1, 1, 1],
        );
      });

      it('does not wait for a server that stays open after its end marker', async () => {
        const { ask } = await connect(name, [{ text: 'Hi.', fault: 'hang' }]);
        assert.equal((await ask()).text, 'Hi.');
      });

      it('hangs up when told to cut, and drops the calls', async () => {
        const { ask, requests } = await connect(name, [
          { text: 'la', calls: [{ name: 'bash', args: {} }], fault: 'hang' },
        ]);
        const { text, calls, stop } = await ask({}, { onDelta: () => 'cut' });
        assert.deepEqual([text, calls, stop], ['la', [], 'cut']);
        await requests[0].closed;
      });
    });
  }

  it('reads CRLF, a BOM, comments, no choices and an unterminated last event', async () => {
    const events = sse(chunk({ reasoning: 'So.' }), { choices: [] }, chunk({ content: 'Hi.' }, 'stop'));
    const reply = await replyTo(
      'openai',
      `\uFEFF${events.replace('\n\n', '\n\n: ping\n\n').replaceAll('\n', '\r\n').trim()}`,
    );
    assert.deepEqual([reply.text, reply.reasoning[0].text], ['Hi.', 'So.']);
  });

  it('keeps calls whose finish reason is "stop", and drops those of a filtered reply', async () => {
    const delta = { tool_calls: [{ function: { name: 'bash', arguments: '{}' } }] };
    assert.equal((await replyTo('openai', sse(chunk(delta, 'stop')))).calls.length, 1);
    const filtered = await replyTo('openai', sse(chunk(delta, 'content_filter'), '[DONE]'));
    assert.deepEqual([filtered.stop, filtered.calls], ['refusal', []]);
  });

  it('reads servers that answer plain JSON, and counts cached input', async () => {
    const expected = {
      text: 'Hi.',
      reasoning: [],
      calls: [{ id: 'a', name: 'bash', arguments: '{"command":"ls"}' }],
      stop: 'end',
      usage: { input_tokens: 111, output_tokens: 5, cache_read_tokens: 100, cache_write_tokens: 10 },
    };
    const input = { command: 'ls' };
    const chat = {
      choices: [
        {
          message: {
            content: 'Hi.',
            tool_calls: [{ id: 'a', function: { name: 'bash', arguments: input } }],
          },
        },
      ],
      usage: {
        prompt_tokens: 111,
        completion_tokens: 5,
        prompt_tokens_details: { cached_tokens: 100, cache_write_tokens: 10 },
      },
    };
    const message = {
      type: 'message',
      content: [
        { type: 'text', text: 'Hi.' },
        { type: 'tool_use', id: 'a', name: 'bash', input },
      ],
      usage: {
        input_tokens: 1,
        output_tokens: 5,
        cache_read_input_tokens: 100,
        cache_creation_input_tokens: 10,
      },
    };
    assert.deepEqual(await replyTo('openai', chat), expected);
    assert.deepEqual(await replyTo('anthropic', message), expected);
  });

  describe('calls written as markup', () => {
    const json = '<tool_call>\n{"name": "bash", "arguments": {"command": "1", "timeout": 5}}\n</tool_call>';
    const xml =
      '<function=bash>\n<parameter=command>\n1\n</parameter>\n<parameter=timeout>5</parameter>\n</function>';
    const call = { id: '', name: 'bash', arguments: '{"command":"1","timeout":5}' };

    it('become calls when they end the reply', async () => {
      for (const markup of [json, xml, `<tool_call>\n${xml}\n</tool_call>`]) {
        const { text, calls } = await (
          await connect('openai', [{ text: `Looking.\n${markup}\n${markup}\n` }])
        ).ask();
        assert.deepEqual([text, calls], ['Looking.', [call, call]]);
      }
    });

    it('stay text when quoted or cut', async () => {
      const texts = ['The log has this.\n```\n' + json, `Write ${json}`, `${json}\nis the form.`];
      for (const reply of [...texts.map((text) => ({ text })), { text: json, truncated: true }]) {
        const { text, calls } = await (await connect('openai', [reply])).ask();
        assert.deepEqual([text, calls], [reply.text, []]);
      }
    });

    it('are dropped from a reply without tools, so that they are not its report', async () => {
      const { text, calls } = await (
        await connect('openai', [{ text: `Stuck.\n${json}` }])
      ).ask({ toolsOff: true });
      assert.deepEqual([text, calls], ['Stuck.', []]);
    });
  });
});
