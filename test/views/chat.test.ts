import fc from 'fast-check';
import assert from 'node:assert/strict';
import { Transcript } from '../../shared/views/chat';
import { MAX_ATTACHMENT_CHARS, splitAttachments, withAttachments } from '../../shared/views/chat-attachments';
import { bestMatches, mentionAt } from '../../shared/views/chat-mentions';
import { Waits } from '../../shared/views/chat-waits';
import { announcement, costOf, waitWords } from '../../shared/views/chat-words';

const usage = { input_tokens: 100, output_tokens: 10, cache_read_tokens: 40, cache_write_tokens: 0 };
const start = { type: 'run_start' };
const request = { type: 'request', purpose: 'turn' };
const user = (text) => ({ type: 'user', text });
const delta = (text) => ({ type: 'delta', kind: 'text', text });
const reply = (text, more = {}) => ({
  type: 'reply',
  purpose: 'turn',
  text,
  reasoning: [],
  usage,
  cost_usd: 0.5,
  ...more,
});
const call = (call_id, more = {}) => ({ type: 'tool_start', call_id, tool: 'bash', subject: 'ls', ...more });
const done = (call_id) => ({ type: 'tool_result', call_id, kind: 'ok', text: 'all', changes: [] });
const result = {
  type: 'result',
  subtype: 'error_interrupted',
  reason: 'Stop',
  files_changed: [],
  permission_denials: [],
};

const entry = (event, id = 0) => ({ id, at: 0, event: { agent: 'main', ...event } });
const fold = (...events) => new Transcript(events.map((event, index) => entry(event, index + 1)));
const fields = (items, ...names) => items.map((item) => names.map((name) => item[name]));

describe('chat transcript', () => {
  it('goes back to a run by its start, to a steer by itself and to a turn by its request', () => {
    const { items } = fold(
      start,
      user('a'),
      request,
      reply(''),
      call('1'),
      call('2'),
      user('b'),
      request,
      reply('c'),
    );
    assert.deepEqual(fields(items, 'kind', 'rewindTo'), [
      ['user', 1],
      ['tool', 3],
      ['tool', undefined],
      ['user', 7],
      ['reply', 8],
    ]);
  });

  it('reports only what changed, once', () => {
    const transcript = fold(start, user('a'), request);
    for (const text of ['He', 'llo']) transcript.add(entry(delta(text)));
    assert.deepEqual(fields(transcript.takeChanges(), 'index', 'text', 'streaming'), [[1, 'Hello', true]]);
    assert.deepEqual(transcript.takeChanges(), []);
  });

  it('keeps what had come before a retry as cut off, live and from the journal, and lists each retry', () => {
    const retry = (attempt, reason) => ({ type: 'retry', attempt, delay_ms: 1000, reason });
    const rest = [
      { type: 'cut_off', text: 'half', reasoning: [] },
      retry(1, 'dropped'),
      retry(2, 'busy'),
      reply('new'),
    ];
    for (const { items } of [fold(request, delta('half'), ...rest), fold(request, ...rest)])
      assert.deepEqual(fields(items, 'text', 'isCutOff', 'rewindTo'), [
        ['half', true, 1],
        ['Retry 1 after 1 s: dropped', undefined, undefined],
        ['Retry 2 after 1 s: busy', undefined, undefined],
        ['new', false, undefined],
      ]);
  });

  it('says how long which server has been waited for, until it replies or the run ends', () => {
    const waits = new Waits();
    const words = (event, at = 0) => {
      waits.add({ ...entry(event), at });
      const wait = waits.at(70_000);
      return wait && waitWords(wait);
    };
    assert.equal(words({ ...request, host: 'a:1' }, 5000), 'Waiting for a:1 · 1m 5s');
    assert.equal(words({ type: 'retry' }), 'Waiting for a:1 · 1m 5s · try 2');
    assert.match(words({ type: 'model_change', host: 'b' }), /^Waiting for b /);
    assert.equal(words(reply('')), undefined);
    assert.equal(words(request, 68_500), 'Waiting for the model · 1s');
    assert.equal(words(result), undefined);
  });

  it("shows the person's words in a result as a message, outside a subagent's call", () => {
    const agent = 'agent-1';
    const { items } = fold(
      call('1'),
      { type: 'agent_start', agent, call_id: '1' },
      call('2', { agent }),
      { ...done('2'), agent, refusal: { source: 'person' }, said: { text: 'Not that', images: 0 } },
      { ...done('3'), tool: 'ask_user', said: { text: '', images: 2 } },
      { ...done('4'), refusal: { source: 'person' }, said: { text: ' ', images: 0 } },
    );
    assert.deepEqual(fields(items.slice(2), 'kind', 'text', 'images', 'caption', 'parent'), [
      ['user', 'Not that', 0, 'Your reason for rejecting', undefined],
      ['user', '', 2, 'Your answer', undefined],
    ]);
  });

  it('shows neither empty reasoning nor the reply that makes a summary', () => {
    const { items, summary } = fold(
      reply('', { reasoning: [{ text: '' }] }),
      reply('x', { purpose: 'compaction' }),
    );
    assert.deepEqual(items, []);
    assert.equal(summary.inputTokens, 200);
  });

  it('keeps the end of live output, until the result replaces it', () => {
    const transcript = fold(call('1'), {
      type: 'tool_output',
      call_id: '1',
      text: `${'x'.repeat(50_000)}end`,
    });
    assert.match(transcript.items[0].output, /^x{7997}end$/);
    transcript.add(entry(done('1')));
    assert.deepEqual(fields(transcript.items, 'status', 'output'), [['ok', 'all']]);
  });

  it('nests a subagent under its call, on the same page, and leaves its to-dos out', () => {
    const agent = 'agent-1';
    const transcript = fold(
      user('a'),
      call('1'),
      { type: 'agent_start', agent, call_id: '1' },
      { ...user('task'), agent },
      call('2', { agent }),
      reply('found', { agent }),
      { type: 'todos', agent, todos: [{}] },
    );
    assert.deepEqual(fields(transcript.items, 'parent').flat(), [undefined, undefined, 1, 1]);
    assert.equal(transcript.pageStart(4, 1), 1);
    assert.deepEqual(transcript.summary.todos, []);
  });

  it('gives a turn one guard notice, led by its strongest finding', () => {
    const finding = (action) => ({ type: 'guard', rule: 'repeat', action, message: action, turns: [] });
    const { items } = fold(
      request,
      finding('remind'),
      finding('remind'),
      finding('pause'),
      request,
      finding('remind'),
    );
    assert.deepEqual(
      items.map(({ findings }) => findings.map(({ action }) => action)),
      [['pause', 'remind'], ['remind']],
    );
  });

  it('leaves nothing running after a run ends', () => {
    const { items } = fold(start, { type: 'check_start', command: 't' }, request, delta('half'), result);
    assert.deepEqual(
      [items[0].status, items[1].streaming, items[2].ending],
      ['cancelled', false, 'error_interrupted'],
    );
  });

  it('says that a run without a result was cut off, unless the person went back', () => {
    assert.deepEqual(fields(fold(start, start).items, 'ending'), [['lost']]);
    assert.deepEqual(fold(start, { type: 'rewind' }, start).items, []);
  });

  it('puts an ending in the past as soon as a run starts, even with no message, and says it only once', () => {
    const transcript = fold(start, result);
    assert.equal(transcript.items[0].isPast, undefined);
    transcript.add(entry(start));
    const changes = transcript.takeChanges();
    assert.deepEqual([fields(changes, 'isPast'), announcement(changes)], [[[true]], '']);
  });

  it('never shows an unknown cost as nothing', () => {
    const unpriced = reply('a', { cost_usd: null });
    assert.equal(costOf(fold(unpriced).summary), 'cost unknown');
    assert.equal(costOf(fold(unpriced, reply('b')).summary), 'at least $0.5000');
    assert.equal(costOf(fold(reply('a', { cost_usd: 0 })).summary), '$0.0000');
  });

  it("advises settings where the agent's error advises a flag or a variable", () => {
    const told = (subtype, reason) => fold({ ...result, subtype, reason }).items[0].reason;
    assert.equal(told('error_provider', 'Silent (--stream-timeout)'), 'Silent (headway.streamTimeout)');
    assert.equal(told('error_provider', '401 (set the key in OPENAI_API_KEY)'), '401 (set the API key)');
    assert.equal(told('error_unverified', '`plan --max-cost 1` fails'), '`plan --max-cost 1` fails');
  });

  it('announces whole replies only', () => {
    assert.equal(announcement(fold(delta('He')).items), '');
    assert.equal(announcement(fold(delta('He'), reply('Hello')).items), 'Hello');
  });
});

describe('chat context', () => {
  it('reads back whatever was attached', () => {
    const piece = fc.constantFrom('`', '```', '\n', '\r\n', 'a', '\n\nAttached file: x\n');
    const text = fc.array(piece).map((pieces) => pieces.join(''));
    const attachments = fc.array(text.map((text) => ({ kind: 'file', label: 'a b.md', text })));
    fc.assert(
      fc.property(fc.constantFrom('', 'Fix it'), attachments, (text, attached) =>
        assert.deepEqual(splitAttachments(withAttachments(text, attached)), { text, attached }),
      ),
      { seed: 1 },
    );
  });

  it('refuses what passes a limit, and names it', () => {
    const full = { kind: 'file', label: 'big.log', text: 'x'.repeat(MAX_ATTACHMENT_CHARS) };
    assert.throws(() => withAttachments('', [{ ...full, text: `${full.text}x` }]), /big.log has 100,001/);
    assert.throws(() => withAttachments('', [full, full, full]), /limit is 300,000/);
  });

  it('finds the mention at the caret, but not in an address', () => {
    assert.equal(mentionAt('see @src/a now', 10), 'src/a');
    assert.equal(mentionAt('me@host', 7), undefined);
  });

  it('ranks a name above a folder, and that above scattered letters', () => {
    const files = ['c/a/r/t.ts', 'cart/x.ts', 'other.ts', 'src/Cart.ts'].map((label) => ({ label }));
    assert.deepEqual(fields(bestMatches(files, 'cart', 9), 'label').flat(), [
      'src/Cart.ts',
      'cart/x.ts',
      'c/a/r/t.ts',
    ]);
  });
});
