import assert from 'node:assert/strict';
import { announcesAction, ChantWatch, withoutChant } from '../../shared/guard/chanting';
import { hash } from '../../shared/guard/keys';
import { guardWith, itSorts, reads, word } from '../support/guard';
import { times } from '../support/session';

const SENTENCE = 'I will look at it again. ';
const cutAt = (pieces) => {
  const watch = new ChantWatch();
  return pieces.findIndex((piece) => watch.hears(piece));
};
const isChant = (text) => cutAt([text]) === 0;
const runOf = (unit, length) => unit.repeat(length / unit.length + 1).slice(0, length);
const prose = (length) =>
  times(length / 4, word)
    .join(' ')
    .slice(0, length - 1) + '.';

describe('a chant', () => {
  it('is looked for every 250 characters, and cut after 1,200 of prose', () => {
    assert.equal(cutAt(times(99, () => SENTENCE)), 49);
    assert.deepEqual(
      [1199, 1200].map((length) => isChant(runOf(SENTENCE, length))),
      [false, true],
    );
  });

  it('is trimmed to its first round, and other text is left alone', () => {
    assert.equal(withoutChant(`Let us see. ${SENTENCE.repeat(60)}`), 'Let us see. I will look at it again…');
    assert.equal(withoutChant(SENTENCE.repeat(3)), SENTENCE.repeat(3));
  });

  it('may be a paragraph of up to 1,500 characters, said six times', () => {
    const said = (length, count) => isChant(prose(length).repeat(count));
    assert.deepEqual([said(1500, 6), said(1500, 5), said(1501, 6)], [true, false, false]);
  });

  it('is heard where its paragraph repeats a phrase within itself', () => {
    const refrain = (count) =>
      times(count, (n) => `${word(n)} is one more thing that I have to look at again `);
    assert.deepEqual(
      [20, 21].map((count) => isChant(refrain(count).join('').repeat(7))),
      [true, false],
    );
  });

  itSorts('is 2,000 characters of', (unit) => isChant(runOf(unit, 2000)), {
    yes: ['我再看一次这个文件。', 'wait. '],
    no: ['-', ' ', '| yes | not on this platform |\n', 'let value = other\n', 'row 1234 ', 'abc, '],
  });

  it('is judged by what repeats, not by what came before', () => {
    assert.ok(isChant(`let a = 1;\n${SENTENCE.repeat(60)}`));
    assert.ok(isChant(`${'x'.repeat(30_000)}${runOf('0, ', 24_000)}`));
  });

  it('is 24,000 characters of anything', () => {
    assert.deepEqual(
      [23_999, 24_000].map((length) => isChant(runOf('0, ', length))),
      [false, true],
    );
  });

  itSorts('is prose that repeats after', (before) => isChant(`${before}\n${SENTENCE.repeat(60)}`), {
    yes: ['```\ncode\n```', 'Write ``` to open a fence.'],
    no: ['```', 'So:\n  ```js', '```\ncode\n```\n```'],
  });

  it('is still told from code when the fence opened 50,000 characters ago', () => {
    const [long, chant] = [`${runOf('x', 50_000)}${prose(100)}\n`, SENTENCE.repeat(60)];
    assert.deepEqual(
      [
        ['```\n', long, chant],
        ['```\n', long, long, chant],
        ['```\n', long, '```\n', chant],
        ['```\n', long, '```\n', long, chant],
        [long, '```\n', chant],
        [`${long}\`\`\`\n${prose(100)}`, chant],
      ].map(cutAt),
      [-1, -1, 3, 4, -1, -1],
    );
  });

  it('is not a long list', () => {
    assert.equal(
      cutAt(times(100, (n) => `Item ${word(n)} is as it should be, and it needs no more of our work. `)),
      -1,
    );
  });
});

describe('a few sentences in any order', () => {
  const DOUBTS = [
    'Wait, that is wrong.',
    'Let me think again!',
    'Is it the cache?',
    'No, it cannot be.',
    'I should look.',
  ];
  const shuffled = (units, gap, count = 400) =>
    times(count, (n) => units[(hash(`${n}`) >>> 8) % units.length] + gap);

  it('are cut once they fill 4,000 characters', () => {
    const text = shuffled(DOUBTS, ' ').join('');
    assert.deepEqual(
      [3999, 4000].map((length) => isChant(text.slice(0, length))),
      [false, true],
    );
  });

  it('are trimmed to what came before', () => {
    const text = `Let us see. ${shuffled(DOUBTS, ' ').join('').slice(0, 4000)}`;
    assert.equal(withoutChant(text), 'Let us see. …');
  });

  itSorts('are a chant as', (pieces) => cutAt(pieces) >= 0, {
    yes: [
      shuffled(DOUBTS, '\n'),
      shuffled(['我再看一次这个文件。', '也许问题不在这里。', '让我再想一想这件事。'], '', 900),
    ],
    no: [
      shuffled(['| yes | Works here. |', '| no | Not on this platform. |'], '\n'),
      times(300, (n) => `- The module ${word(n)} is checked. No change is needed.\n`),
      ['```\n', ...shuffled(DOUBTS, '\n')],
      shuffled(['1.5, 2.5.', '3.5, 0.5.'], '\n', 900),
    ],
  });
});

describe('a reply without calls', () => {
  itSorts('announces an action', announcesAction, {
    yes: [
      'Let me check the config.',
      'The bug is in a.js. I will now edit a.js:',
      "Next, I'll run the tests...\n\n",
      'If so, it is a bug. Let me fix it.',
    ],
    no: [
      'Done. Let me know if you need more.',
      "I'll add tests if you want.",
      "I'll leave the rest to you.",
      'Let me check. It is fine.',
      'Shall I run it?',
    ],
  });

  it('announces nothing in a sentence of over 400 characters', () => {
    assert.deepEqual(
      [400, 401].map((length) => announcesAction('Let me check '.padEnd(length, 'x'))),
      [true, false],
    );
  });
});

describe('the chant rule', () => {
  const REPLIES = {
    chant: { stop: 'cut' },
    cut: { stop: 'length' },
    announcement: { text: 'Let me check the config.' },
    text: { text: 'Hm.' },
  };
  const replies = (kinds, guard = guardFor(kinds[0])) =>
    kinds.map((kind) => guard.take(kind === 'calls' ? [reads('a')] : [], REPLIES[kind]));
  // Only in another host's run can talk be anything but an answer.
  const guardFor = (kind) => guardWith({}, { run: { surface: kind === 'text' ? 'hooked' : 'headless' } });

  for (const [reply, from, limit, what] of [
    ['chant', 1, 3, 'The reply repeated itself until it was cut off (turn 1).'],
    ['cut', 1, 4, 'The reply was cut off by the token limit (turn 1).'],
    ['announcement', 1, 4, 'The reply announced an action and took none (turn 1).'],
    ['empty', 2, 5, 'The reply was empty; 2 in a row have done nothing (turns 1-2).'],
    ['text', 5, 10, 'The reply made no call; 5 in a row have done nothing (turns 1-5).'],
  ]) {
    it(`reminds at "${reply}" reply ${from}, and ends the run at ${limit}`, () => {
      const guard = guardFor(reply);
      const advised = replies(
        times(from, () => reply),
        guard,
      );
      assert.deepEqual(
        advised.flatMap(({ note }) => note?.replace(/ If this goes on.*/, '') ?? []),
        [`[loop guard] ${what} Make a tool call, or give a short final answer.`],
      );
      assert.deepEqual(guard.counters()[0], { rule: 'chant', count: from, threshold: limit });
      const { halt } = replies(times(12, () => reply)).find(({ halt }) => halt);
      assert.deepEqual([halt.rule, halt.ending, halt.turns.length], ['chant', 'error_stuck', limit]);
    });
  }

  for (const [what, reply, run, mode] of [
    ['an answer', { text: 'Done.' }],
    ['an answer to a person', { text: 'Done.' }, { surface: 'interactive' }],
    ["the vendor's refusal", { stop: 'refusal' }],
    ['an announcement in a plan', REPLIES.announcement, { permission_mode: 'plan' }],
    ['an announcement once planning has begun', REPLIES.announcement, {}, 'plan'],
    ['an announcement that is not enforced', REPLIES.announcement, { guard_mode: 'advise' }],
    ['a summary', { purpose: 'compaction' }],
  ]) {
    it(`gives no verdict on ${what}`, () => {
      const guard = guardWith({}, { run });
      if (mode) guard.tell('mode', { mode });
      assert.equal(guard.take([], reply), undefined);
    });
  }

  it('starts again at a call', () => {
    assert.deepEqual(
      replies(['empty', 'calls', 'empty']).flatMap(({ findings }) => findings),
      [],
    );
  });
});
