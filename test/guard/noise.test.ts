import assert from 'node:assert/strict';
import { intentOf, withoutFooters, withoutNoise } from '../../shared/guard/noise';
import { scan, wordsOf } from '../../shared/guard/scan';
import { callOf } from '../../shared/guard/roles';
import { itSorts } from '../support/guard';

const ran = (command) => callOf('bash', { command });
const reads = (path) => callOf('read_file', { path });
const whole = (text) => scan(text, undefined, 0).whole;

describe('noise', () => {
  for (const [a, b] of [
    ['at 2026-01-01T10:00:00Z go', 'at 2027-02-03T11:30:09+01:00 go'],
    ['I0000 00:00:1770000001.5   11 init', 'I0000 00:00:1770000002.5   21 init'],
    ['09:15 pending', '10:16:01 pending'],
    ['Done in 1.5s', 'Done in 900 ms'],
    ['attempt 1', 'attempt 2'],
    ['on localhost:4001', 'on localhost:4002'],
    ['on 127.0.0.1:4001', 'on 127.0.0.1:4002'],
    ['at 0x7f00ab11', 'at 0x7F00AB12'],
    ['in /tmp/tmpab_1/a.py', 'in /tmp/tmpcd_2/a.py'],
    ['in /tmp/build-Ab1xyz/a', 'in /tmp/build-Ab2xyz/a'],
    ['id 1a2b3c4d-0000-4000-8000-000000000001', 'id fa2b3c4d-0000-4000-8000-000000000002'],
  ]) {
    it(`is all that sets "${a}" apart from "${b}"`, () => {
      assert.equal(whole(a), whole(b));
      assert.equal(withoutNoise(a), withoutNoise(b));
    });
  }

  it('leaves a mark, and the words around it', () =>
    assert.equal(withoutNoise('took 5s of 7'), 'took ~ of 7'));

  itSorts('is all that differs in', ([a, b]) => whole(a) === whole(b), {
    yes: [['a  b\n\n\nc\n', ' a\tb\r\nc']],
    no: [
      ['1 failing', '2 failing'],
      ['offset 100', 'offset 200'],
      ['10%', '20%'],
      ['a + b', 'a - b'],
      ['a b', 'ab'],
      ['a\nb', 'a b'],
      ['a\nb', 'b\na'],
      ['ab', 'ba'],
      ['é', 'è'],
      ['5s left', '5s done'],
      ['/tmp/one/a', '/tmp/two/a'],
    ],
  });

  it('is blank lines, which are no lines', () =>
    assert.equal(scan('\na\n \nb\n', undefined, 7).lines.length, 2));
});

describe("an echo of the call's words", () => {
  const unechoed = ([asked, text]) => scan(text, wordsOf(asked), 0).unechoed;

  itSorts('is all that differs in', ([a, b]) => unechoed(a) === unechoed(b), {
    yes: [
      [
        ['get one', 'no one here'],
        ['get two', 'no two here'],
      ],
      [
        ['get one now', 'one is gone'],
        ['get two three now', 'two three is gone'],
      ],
      [
        ['get 0.9', 'no 0.9, only 0 or 9'],
        ['get 9.0', 'no 9.0, only 0 or 9'],
      ],
      [
        ['get 0.9', 'no 0.9, only 0 or 9'],
        ['get 5.5', 'no 5.5, only 0 or 9'],
      ],
      [
        ['get 1.x', 'no 1'],
        ['get x.2', 'no 2'],
      ],
      [
        ['get 1', 'no 1. Sorry'],
        ['get 2', 'no .2 Sorry'],
      ],
      [
        ['get 1-2', 'no 1'],
        ['get 3', 'no 3-3'],
      ],
      [
        ['get één', 'no één, only n'],
        ['get two', 'no two, only n'],
      ],
    ],
    no: [
      [
        ['get one', 'one is here'],
        ['get two', 'two is gone'],
      ],
      [
        ['get one', 'one'],
        ['get two', ''],
      ],
      [
        ['get one', 'no one'],
        ['get two', 'no'],
      ],
    ],
  });
});

describe('a result', () => {
  const FOOTER = '\n[Lines 10-20 of 300. Go on with offset 21.]';

  for (const [what, call, output, judged] of [
    ['a page footer', reads('a'), `text${FOOTER}`, 'text'],
    ["the guard's note", ran('x'), 'text\n[loop guard] Stop.\nNow.', 'text'],
    ["the guard's note under no output", ran('x'), '\n[loop guard] Stop.', ''],
  ]) {
    it(`is judged without ${what}`, () => assert.equal(withoutFooters(call, output), judged));
  }

  it('keeps what only looks like a footer', () => {
    for (const [call, output] of [
      [reads('a'), `a${FOOTER}\n[b]`],
      [reads('a'), 'a\n[loop guard] b'],
      [ran('x'), `a${FOOTER}`],
    ])
      assert.equal(withoutFooters(call, output), output);
  });

  it('is judged by its first and last 50,000 characters', () => {
    const [start, end] = ['a', 'z'].map((letter) => letter.repeat(50_000));
    assert.ok(withoutFooters(ran('x'), `${start}middle${end}`) === start + end);
  });
});

describe("a call's intent", () => {
  for (const [command, intent] of [
    ['# why\nmake\t# not', '\nmake'],
    [`echo 'a # b' "c # d" e#f # g`, `echo 'a # b' "c # d" e#f`],
  ]) {
    it(`in ${JSON.stringify(command)} is ${JSON.stringify(intent)}`, () =>
      assert.equal(intentOf(ran(command)), intent));
  }

  it('is its arguments in any order, less those that only describe it', () => {
    const incidental = { description: 'a', timeout: 1, explanation: 'b', instruction: 'c', unset: undefined };
    assert.equal(intentOf({ args: { b: 'x', ...incidental, c: 1, a: ['y'] } }), 'a=["y"]\nb=x\nc=1');
    assert.deepEqual(
      ['text', null].map((args) => intentOf({ args })),
      ['text', 'null'],
    );
  });
});
