import fc from 'fast-check';
import assert from 'node:assert/strict';
import { NO_USAGE } from '../../shared/protocol/stream';
import { ReplyDraft } from '../../shared/providers/draft';
import { withMarkupCalls } from '../../shared/providers/markup';
import { REQUEST } from './ask';

const read = (text: string) =>
  withMarkupCalls({ text, reasoning: [], calls: [], stop: 'end', usage: NO_USAGE }, REQUEST.tools);
const ARGS = '{"command":"echo }</tool_call>"}';
const CALL = `{"name": "bash", "arguments": ${ARGS}}`;
const fenced = (text: string, language = 'json') => `\`\`\`${language}\n${text}\n\`\`\``;

describe('calls written as text', () => {
  const forms = [
    `<tool_call>\n${CALL}\n</tool_call>`,
    `<tool_call>[${CALL}]</tool_call>`,
    `<tool_call>${CALL}`,
    '<function=bash>\n<parameter=command>\necho }</tool_call>\n</parameter>\n</function>',
    `<function=bash>${ARGS}</function>`,
    '<function_calls>\n<invoke name="bash">\n<parameter name="command">echo }</tool_call></parameter>\n</invoke>\n</function_calls>',
    `[TOOL_CALLS] [${CALL}]`,
    `[TOOL_CALLS]bash[ARGS]${ARGS}`,
    `<|python_tag|>{"name": "bash", "parameters": ${ARGS}}<|eom_id|>`,
    CALL,
    JSON.stringify({ type: 'function', function: { name: 'bash', arguments: ARGS } }, null, 2),
    fenced(CALL),
    `bash(${ARGS})`,
  ];
  for (const form of forms) {
    it(`reads ${JSON.stringify(form)}`, () => {
      for (const prose of ['', 'I will run it:', `It has:\n${fenced('{}')}\nNow the fix.`]) {
        const { text, calls } = read(`${prose}\n${form}\n`);
        assert.deepEqual([text, calls], [prose, [{ id: '', name: 'bash', arguments: ARGS }]]);
      }
    });
  }

  it('reads several, and one that follows a sentence', () => {
    assert.equal(read(`Looking. <tool_call>[${CALL}, ${CALL}]</tool_call>\n${forms[0]}`).calls.length, 3);
  });

  it('passes on a marked call of an unknown tool, to be refused', () => {
    assert.equal(read(`<tool_call>${CALL.replace('bash', 'rm')}`).calls[0]?.name, 'rm');
  });

  it('keeps the text of a broken attempt as its arguments', () => {
    for (const text of [
      '<tool_call>{"name": "bash", "arguments": {"command": "ls}}</tool_call>',
      "{'name': 'bash', 'arguments': {'command': 'ls'}}",
      '{"name": "bash", "arguments": {"command": "ls"}',
      '<function=bash><parameter=command>rm -r /tm',
      'bash({command: ls})',
    ]) {
      assert.deepEqual(read(text).calls, [{ id: '', name: 'bash', arguments: text }]);
    }
  });

  it('leaves explanations and ordinary JSON alone', () => {
    for (const text of [
      ...forms.map((form) => `A call looks like this:\n${form}`),
      `${forms[0]}\nis the form.`,
      `Write ${forms[0]}`,
      `Use \`${CALL}\``,
      `Qwen writes:\n${fenced(forms[0]!, '')}`,
      fenced(`bash(${ARGS})`, 'js'),
      '<tool_call> is the tag that Qwen uses.',
      '{"name": "bash", "version": "5.2"}',
      '{"name": "bash", "description": "Runs", "parameters": {"type": "object"}}',
      CALL.replace('bash', 'deploy'),
      '[]',
      '[1, 2]',
    ]) {
      assert.deepEqual([read(text).text, read(text).calls], [text, []]);
    }
  });

  it('never loses text without making a call', () => {
    const piece = fc.constantFrom(...forms.flatMap((form) => form.split(/(?=[<{"\n])/)), 'Prose. ');
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const whole = pieces.join('');
      const { text, calls } = read(whole);
      assert.ok(calls.length > 0 ? whole.startsWith(text) : text === whole);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('think tags', () => {
  for (const [content, thought, answer] of [
    ['\n<think>a < b</think>\n\nYes <think>', 'a < b', 'Yes <think>'],
    ['<think>never closed </th', 'never closed </th', ''],
    ['Use <think>x</think>.', undefined, 'Use <think>x</think>.'],
    ['<th', undefined, '<th'],
  ]) {
    it(`sorts ${JSON.stringify(content)} however it is split`, () => {
      for (let size = 1; size <= content!.length; size++) {
        const draft = new ReplyDraft('openai', () => undefined);
        for (const piece of content!.match(new RegExp(`[^]{1,${size}}`, 'g'))!) draft.addText(piece);
        draft.close();
        const { reasoning, text } = draft.finish(0)!;
        assert.deepEqual([reasoning[0]?.text, text], [thought, answer]);
      }
    });
  }
});
