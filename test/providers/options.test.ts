import assert from 'node:assert/strict';
import { sse } from '../support/model-server';
import { useModels } from './ask';

describe('sampling and reasoning options', () => {
  const connect = useModels();
  async function tuning(name, layer) {
    const { ask, requests } = await connect(name, [{ text: 'Hi.' }], layer);
    await ask();
    const fields = ['temperature', 'top_p', 'reasoning_effort', 'thinking', 'output_config'];
    return Object.fromEntries(Object.entries(requests[0].body).filter(([key]) => fields.includes(key)));
  }
  const adaptive = (effort) => ({
    thinking: { type: 'adaptive', display: 'summarized' },
    output_config: { effort },
  });
  const budget = (budget_tokens) => ({ thinking: { type: 'enabled', budget_tokens } });
  const off = { thinking: { type: 'disabled' } };
  const old = { model: 'claude-haiku-4-5', reasoningEffort: 'high' };

  for (const [name, layer, expected] of [
    ['openai', {}, {}],
    [
      'openai',
      { temperature: 0, topP: 0.9, reasoningEffort: 'none' },
      { temperature: 0, top_p: 0.9, reasoning_effort: 'none' },
    ],
    ['anthropic', {}, {}],
    ['anthropic', { topP: 0.9 }, { top_p: 0.9 }],
    ['anthropic', { model: old.model, temperature: 0, topP: 0.9 }, { temperature: 0 }],
    ['anthropic', { temperature: 0, reasoningEffort: 'none' }, { temperature: 0, ...off }],
    ['anthropic', { reasoningEffort: 'xhigh' }, adaptive('xhigh')],
    ['anthropic', { model: 'claude-sonnet-5-5', temperature: 0 }, { thinking: adaptive('').thinking }],
    ['anthropic', { reasoningEffort: 'minimal' }, adaptive('low')],
    ['anthropic', { ...old, topP: 0.5 }, budget(16_000)],
    ['anthropic', { ...old, maxOutputTokens: 1025 }, budget(1024)],
    ['anthropic', { ...old, maxOutputTokens: 1024 }, off],
    ['anthropic', { ...old, model: 'claude-sonnet-4-20250514' }, budget(16_000)],
    ['anthropic', { ...old, model: 'claude-opus-4-5-20251101' }, budget(16_000)],
    ['anthropic', { ...old, model: 'claude-opus-4-6' }, adaptive('high')],
    ['anthropic', { ...old, model: 'claude-sonnet-5-5' }, adaptive('high')],
  ]) {
    it(`${name} sends ${JSON.stringify(layer)} in its own form`, async () => {
      assert.deepEqual(await tuning(name, layer), expected);
    });
  }
});

describe("Anthropic's reasons to stop", () => {
  const connect = useModels();
  async function stoppedBy(stop_reason) {
    const content_block = { type: 'tool_use', id: 'a', name: 'bash', input: { command: 'ls' } };
    const body = sse({ index: 0, content_block }, { delta: { stop_reason } }, { type: 'message_stop' });
    return (await connect('anthropic', [{ body }])).ask();
  }

  it('never make a paused or overflowing turn a final answer', async () => {
    assert.equal((await stoppedBy('pause_turn')).stop, 'length');
    assert.equal((await stoppedBy('model_context_window_exceeded')).stop, 'length');
  });

  it('leave no call to run after a refusal or a failed schema', async () => {
    const { stop, calls } = await stoppedBy('refusal');
    assert.deepEqual([stop, calls], ['refusal', []]);
    await assert.rejects(stoppedBy('schema_enforcement_failed'), { kind: 'transient' });
  });
});
