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

describe('calls leaked as special tokens', () => {
  const command = 'echo "}" `a` <b>\n</think>\n  7';
  const input = { command, timeout: 5 };
  const json = JSON.stringify(input);
  const invoke = (space) =>
    `<${space}invoke name="bash">\n<${space}parameter name="command" string="true">${command}</${space}parameter>\n<${space}parameter name="timeout" string="false">5</${space}parameter>\n</${space}invoke>`;
  const dsml = (space, block = 'tool_calls') => `<${space}${block}>\n${invoke(space)}\n</${space}${block}>`;
  const pairs = `<arg_key>command</arg_key>\n<arg_value>${command}</arg_value><arg_key>timeout</arg_key><arg_value>5</arg_value>`;
  const m3 = ']<]minimax[>[';
  const forms = {
    'DeepSeek V3.2': dsml('｜DSML｜', 'function_calls'),
    'DeepSeek V4': dsml('｜DSML｜'),
    'DeepSeek V4.1': dsml('｜DSML｜ ', 'calls'),
    'DSML with doubled bars': dsml('｜｜DSML｜｜'),
    'DSML in ASCII': dsml('|DSML|'),
    'DSML around JSON': `<｜DSML｜invoke name="bash">\n${json}\n</｜DSML｜invoke>`,
    'DeepSeek R1': `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>bash\n${fenced(json)}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>`,
    'DeepSeek V3.1': `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>bash<｜tool▁sep｜>${json}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    'Kimi K2': `<|tool_calls_section_begin|> <|tool_call_begin|> functions.bash:0 <|tool_call_argument_begin|> ${json} <|tool_call_end|><|tool_calls_section_end|>`,
    'Kimi K3': `<|open|>tools<|sep|><|open|>call tool="bash" index="1"<|sep|><|open|>argument key="command" type="string"<|sep|>${command}<|close|>argument<|sep|><|open|>argument key="timeout" type="number"<|sep|>5<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>`,
    'gpt-oss': `<|start|>assistant<|channel|>commentary to=functions.bash <|constrain|>json<|message|>${json}<|call|>`,
    'gpt-oss, recipient first': `<|start|>assistant to=functions.bash<|channel|>commentary json<|message|>${json}<|call|>`,
    'gpt-oss, stripped': `assistantcommentary to=functions.bash json${json}`,
    GLM: `<tool_call>bash\n${pairs}\n</tool_call>`,
    Hunyuan: `<tool_calls>\n<tool_call>bash<tool_sep>\n${pairs}</tool_call></tool_calls>`,
    'MiniMax M2': `<minimax:tool_call>\n${invoke('').replace(/ string="\w+"/g, '')}\n</minimax:tool_call>`,
    'MiniMax M3': `${m3}<tool_call>\n${m3}<invoke name="bash">${m3}<command>${command}${m3}</command>${m3}<timeout>5${m3}</timeout>${m3}</invoke>\n${m3}</tool_call>`,
    Step: `<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜>${invoke('steptml:')}<｜tool_call_end｜><｜tool_calls_end｜>`,
    'Gemma 4': `<|tool_call>call:bash{command:<|"|>${command}<|"|>,timeout:5}<tool_call|>`,
    FunctionGemma: `<start_function_call>call:bash{command:<escape>${command}<escape>,timeout:5}<end_function_call>`,
    Command: `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "bash", "parameters": ${json}}]<|END_ACTION|>`,
  };
  const call = { id: '', name: 'bash', arguments: json };
  const runs = ({ calls }) => calls.filter((it) => it.arguments.startsWith('{'));

  for (const [family, form] of Object.entries(forms)) {
    it(`reads those of ${family}`, () => {
      for (const prose of ['', 'I will run it.\n\n', 'Running `it` now ', '我来运行。']) {
        const { text, calls } = read(prose + form);
        assert.deepEqual([text, calls], [prose.trim(), [call]]);
      }
      assert.deepEqual(read(`${form}\n${form}`).calls, [call, call]);
      const { reasoning, text, calls } = read(`Run it.</think>${form}`);
      assert.deepEqual([reasoning[0].text, text, calls], ['Run it.', '', [call]]);
    });

    it(`neither runs nor answers with doubtful ones of ${family}`, () => {
      const plain = form.replace('</think>', '');
      const cut = plain.slice(0, plain.indexOf('<b>'));
      for (const text of [cut, `See what it contains:\n${plain}`]) {
        const reply = read(text);
        assert.deepEqual([reply.calls.length, runs(reply)], [1, []], text);
      }
    });

    it(`runs one of ${family} whose result the model goes on to imagine, without those words`, () => {
      const { text, calls } = read(`${form}\nAll tests pass.`);
      assert.deepEqual([text, calls], ['', [call]]);
    });

    it(`leaves those of ${family} alone in code`, () => {
      const text = `It writes this.\n~~~\n${form}\n~~~`;
      assert.deepEqual([read(text).text, read(text).calls], [text, []]);
    });
  }

  it('answers a dialect that it cannot read with an error', () => {
    for (const text of [
      '<|tool_call_start|>[bash(command="ls")]<|tool_call_end|>',
      '<|tools_prefix|>[{"bash": {"command": "ls"}}]<|tools_suffix|>',
      '<|new_tool_call_v9|>bash ← ls',
      '<|tool_call_begin|> functions.bash:0 command=ls',
    ])
      assert.deepEqual(read(text).calls, [{ id: '', name: 'bash', arguments: text }]);
  });

  it('reads a call without arguments', () => {
    for (const text of ['<tool_call>bash</tool_call>', '<｜DSML｜invoke name="bash">\n</｜DSML｜invoke>'])
      assert.deepEqual(read(text).calls, [{ ...call, arguments: '{}' }]);
  });

  it('leaves talk of the tokens alone', () => {
    for (const text of [
      'The parser now knows `<｜DSML｜tool_calls>` and `<|tool_call_begin|>`',
      'Kimi begins with <|tool_calls_section_begin|> and ends with <|tool_calls_section_end|>.',
      '<|tool_call_begin|> is the token.',
      'It returns a Vec<pending_tool_call>\nfor each <ToolCall>',
    ])
      assert.deepEqual([read(text).text, read(text).calls], [text, []]);
  });
});

describe('reasoning that the prompt opened', () => {
  for (const [content, thought, answer] of [
    ['Hm, 8123.\n</think>\n\nIt is 8123.', 'Hm, 8123.', 'It is 8123.'],
    ['Say so</think>**Done**, see `</think>`', 'Say so', '**Done**, see `</think>`'],
    ['Say so. </think> Done.', 'Say so.', 'Done.'],
    ['I say "yes"</think>yes', 'I say "yes"', 'yes'],
    ['So:\nsum\n</think>\n\n- one', 'So:\nsum', '- one'],
    [
      'Is </think> a tag, like <think> is? Yes.\r\n</think>\r\nYes.',
      'Is </think> a tag, like <think> is? Yes.',
      'Yes.',
    ],
    [
      `Maybe\n<tool_call>${CALL}</tool_call>\n</think>\nNo need.`,
      `Maybe\n<tool_call>${CALL}</tool_call>`,
      'No need.',
    ],
    ['</think>\n\nYes.', undefined, 'Yes.'],
    ['Hm.</mm:think>Yes.', 'Hm.', 'Yes.'],
    ['[THINK]Hm.[/THINK]Yes.', 'Hm.', 'Yes.'],
    [
      '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.<|return|>',
      'Hm.',
      'Yes.',
    ],
  ]) {
    it(`is parted in ${JSON.stringify(content)}`, () => {
      const { reasoning, text, calls } = read(content);
      assert.deepEqual([reasoning[0]?.text, text, calls], [thought, answer, []]);
    });
  }

  it('is not seen in an answer about the tag', () => {
    for (const text of [
      'It splits at </think> and trims.',
      'It splits at </think>\n\nThen it trims.',
      'Fixed. </think> is now stripped.',
      '</think> ends the reasoning.',
      '标签</think>表示思考结束。',
      'It splits at "</think>", `</think>` or (</think>).',
      'The tag is:\n\n</think>\n\nThat is all.',
      'It printed\n\n    a\n    </think>\n    b',
      `It printed\n${fenced('a\n</think>\nb', '')}\nand stopped.`,
      'It printed\n<think>\na\n</think>\nand stopped.',
    ])
      assert.deepEqual([read(text).text, read(text).reasoning], [text, []]);
  });

  it('is parted beside real calls and without tools, but not after signed reasoning', () => {
    const calls = [{ id: '1', name: 'bash', arguments: '{}' }];
    const reply = { text: 'Hm.\n</think>\nGo.', reasoning: [], calls, stop: 'end', usage: NO_USAGE };
    const reasoning = [{ text: 'Hm.', provider: '' }];
    assert.deepEqual(withMarkupCalls(reply, []), { ...reply, text: 'Go.', reasoning });
    const signed = { ...reply, reasoning: [{ text: '', provider: 'anthropic', signature: 's' }] };
    assert.deepEqual(withMarkupCalls(signed, REQUEST.tools), signed);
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
