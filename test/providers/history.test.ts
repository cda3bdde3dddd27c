import assert from 'node:assert/strict';
import type { Message } from '../../shared/protocol/messages';
import { PROTOCOLS, useModels } from './ask';

const images = [{ media_type: 'image/png', base64: 'AAAA' }];
const reasoning = [
  { provider: 'anthropic', text: 'Signed.', signature: 's' },
  { provider: 'anthropic', text: '', encrypted: 'e' },
  { provider: 'anthropic', text: 'Unsigned.' },
  { provider: 'openai', text: 'Plain.', id: 'reasoning_content' },
];
const HISTORY: Message[] = [
  { role: 'user', text: 'Go.', images },
  { role: 'assistant', text: '', reasoning: [], calls: [] },
  { role: 'user', text: 'Half \ud83d, whole 🙂, typed \\ud83d' },
  {
    role: 'assistant',
    text: '\n',
    reasoning,
    calls: [
      { id: 'functions.bash:0', name: 'bash', arguments: '{"command": oops' },
      { id: 'functions.bash.0', name: 'no such', arguments: '[1]' },
    ],
  },
  { role: 'tool', callId: 'functions.bash:0', name: 'bash', text: '', isError: true, images },
  { role: 'tool', callId: 'functions.bash.0', name: 'no such', text: 'No.', isError: false },
  { role: 'user', text: 'Stop.' },
];

describe('the history that is sent', () => {
  const connect = useModels();
  async function sent(name: (typeof PROTOCOLS)[number], messages = HISTORY, toolsOff = false) {
    const { ask, requests } = await connect(name, [{ text: 'Hi.' }], { maxOutputTokens: 77 });
    await ask({ messages, toolsOff });
    return requests[0];
  }

  it('is valid for OpenAI', async () => {
    const { messages } = (await sent('openai')).body;
    const [, first, empty, , caller, one, two, shown] = messages;
    assert.equal(
      messages.map(({ role }) => role).join(),
      'system,user,assistant,user,assistant,tool,tool,user,user',
    );
    assert.equal(empty.content, '(empty)');
    assert.equal(caller.reasoning_content, 'Plain.');
    assert.deepEqual(
      caller.tool_calls.map((call) => call.function),
      [
        { name: 'bash', arguments: '{}' },
        { name: 'no_such', arguments: '{}' },
      ],
    );
    assert.deepEqual(
      caller.tool_calls.map(({ id }) => id),
      [one.tool_call_id, two.tool_call_id],
    );
    for (const { content } of [first, shown])
      assert.equal(content[1].image_url.url, 'data:image/png;base64,AAAA');
  });

  it('is valid for Anthropic, and marked for caching', async () => {
    const { system, messages } = (await sent('anthropic')).body;
    assert.deepEqual(
      messages.map(({ content }) =>
        content.map((block) => block.type + (block.cache_control ? '*' : '')).join(),
      ),
      [
        'text,image',
        'text',
        'text*',
        'thinking,redacted_thinking,tool_use,tool_use',
        'tool_result,tool_result,text*',
      ],
    );
    assert.ok(system[0].cache_control);
    const [, , one, two] = messages[3].content;
    const [result] = messages[4].content;
    assert.deepEqual([one.input, two.input], [{}, {}]);
    assert.match(one.id, /^[\w-]+$/);
    assert.notEqual(one.id, two.id);
    assert.deepEqual(
      [result.tool_use_id, result.is_error, result.content[0].text],
      // It holds an image, which the API refuses in a result marked as an error.
      [one.id, undefined, '(empty)'],
    );
    assert.deepEqual(result.content[1].source, { type: 'base64', media_type: 'image/png', data: 'AAAA' });
  });

  it('returns the signature that a stream gave', async () => {
    const { ask, requests } = await connect('anthropic', [{ thinking: 'Hm.', text: 'Hi.' }]);
    await ask({ messages: [HISTORY[0], { role: 'assistant', ...(await ask()) }, HISTORY[0]] });
    assert.deepEqual(requests[1].body.messages[1].content[0], {
      type: 'thinking',
      thinking: 'Hm.',
      signature: 'signature-1',
    });
  });

  for (const name of PROTOCOLS) {
    it(`only grows, and keeps the tools when they are off (${name})`, async () => {
      const [before, after] = [await sent(name, HISTORY.slice(0, 3)), await sent(name, HISTORY, true)];
      const unmarked = (messages: object[]) =>
        JSON.stringify(messages, (key, value) => (key === 'cache_control' ? undefined : value));
      assert.ok(unmarked(after.body.messages).startsWith(unmarked(before.body.messages).slice(0, -1)));
      assert.deepEqual(
        [before.toolsOff, after.toolsOff, after.tools, after.body.max_tokens],
        [false, true, ['bash'], 77],
      );
    });

    it(`holds no half of a character (${name})`, async () => {
      assert.ok((await sent(name)).text.includes('Half \uFFFD, whole 🙂, typed \\ud83d'));
    });
  }
});
