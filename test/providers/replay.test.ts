import assert from 'node:assert/strict';
import type { EventOf } from '../../shared/protocol/events';
import { NO_USAGE } from '../../shared/protocol/stream';
import type { ReplyOptions } from '../../shared/providers/provider';
import { replayProvider } from '../../shared/providers/replay';
import { REQUEST } from './ask';

const recorded = (text: string, fields: Partial<EventOf<'reply'>> = {}): EventOf<'reply'> => ({
  type: 'reply',
  agent: 'main',
  turn: 1,
  purpose: 'turn',
  text,
  reasoning: [],
  stop: 'end',
  cost_usd: 1,
  calls: [{ id: 'a', name: 'bash', arguments: '{}' }],
  usage: { ...NO_USAGE, input_tokens: 9 },
  ...fields,
});

function playing(...events: EventOf<'reply'>[]) {
  const provider = replayProvider('run.jsonl', events);
  return (request = {}, onDelta: ReplyOptions['onDelta'] = () => undefined) =>
    provider.reply({ ...REQUEST, ...request }, { signal: new AbortController().signal, onDelta });
}

describe('replay', () => {
  it('plays each agent its own replies, free, until they run out', async () => {
    const ask = playing(
      recorded('child', { agent: 'agent-1' }),
      recorded('summary', { purpose: 'compaction' }),
      recorded('a\n\nb'),
    );
    let shown = '';
    const reply = await ask({}, ({ text }) => void (shown += text));
    assert.deepEqual([shown, reply.text, reply.calls.length, reply.usage], ['a\n\nb', 'a\n\nb', 1, NO_USAGE]);
    assert.equal((await ask({ agent: 'agent-1' })).text, 'child');
    await assert.rejects(ask(), { kind: 'fatal', message: /run.jsonl has run out/ });
  });

  it('gives a wrap-up only to a request for one', async () => {
    const ask = playing(recorded('turn'), recorded('report', { purpose: 'wrap_up' }));
    const texts = [await ask({ toolsOff: true }), await ask(), await ask({ toolsOff: true })].map(
      ({ text }) => text,
    );
    assert.deepEqual(texts, ['', 'turn', 'report']);
    await assert.rejects(playing(recorded('report', { purpose: 'wrap_up' }))(), /run out/);
  });

  it('can be cut', async () => {
    const { text, calls, stop } = await playing(recorded('a\nb'))({}, () => 'cut');
    assert.deepEqual([text, calls, stop], ['a\n', [], 'cut']);
  });
});
