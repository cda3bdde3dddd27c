import assert from 'node:assert/strict';
import { asJson, callKey, hash, normalPath } from '../../shared/guard/keys';
import { addLines, noLines } from '../../shared/guard/lines';
import { emptyMemory, recall, remember } from '../../shared/guard/memory';
import { itSorts } from '../support/guard';
import { times } from '../support/session';

describe("a call's key", () => {
  const nested = (depth, leaf, wrap) => times(depth, () => 0).reduce(wrap, leaf);

  itSorts('is one for the arguments', ([a, b]) => callKey('tool', a) === callKey('tool', b), {
    yes: [
      [
        { x: { a: 1, b: [{ c: 1, d: 2 }] }, y: 1 },
        { y: 1, x: { b: [{ d: 2, c: 1 }], a: 1 } },
      ],
      [{ a: 1, b: undefined }, { a: 1 }],
    ],
    no: [
      [
        [1, 2],
        [2, 1],
      ],
      [1, '1'],
      [1, 2],
      [null, {}],
      [[], {}],
      [['a'], { 0: 'a' }],
      [{ a: 1 }, { b: 1 }],
      [
        ['ab', 'c'],
        ['a', 'bc'],
      ],
      [[[1], 2], [[1, 2]]],
    ],
  });

  it('cannot be forged by a tool name', () => {
    assert.notEqual(callKey('Read{"x":1}', undefined), callKey('Read', { x: 1 }));
    assert.notEqual(callKey('a1', 2), callKey('a', 12));
  });

  it('is made of 64 levels of the arguments, however deep they go', () => {
    for (const wrap of [(inner) => [inner], (inner) => ({ inner })]) {
      const differs = (depth) =>
        callKey('t', nested(depth, 1, wrap)) !== callKey('t', nested(depth, 2, wrap));
      assert.deepEqual([64, 65].map(differs), [true, false]);
    }
  });

  it('is shown as JSON, as far as there is any', () => {
    assert.deepEqual([{ a: 1 }, undefined, 1n].map(asJson), ['{"a":1}', 'null', '…']);
  });
});

describe('a path', () => {
  for (const [path, normal] of [
    ['a\\\\b', 'a/b'],
    ['/a//b', '/a/b'],
    ['./a', 'a'],
    ['a/./b', 'a/b'],
    ['a/.', 'a'],
    ['a/c/../b', 'a/b'],
    ['a/b/c/..', 'a/b'],
    ['../../a', '../../a'],
    ['a/b/', 'a/b'],
    ['/', '/'],
    [' a', 'a'],
    ['a ', 'a'],
  ]) {
    it(`"${path}" is "${normal}"`, () => assert.equal(normalPath(path), normal));
  }
});

describe('a bounded memory', () => {
  const held = (keys) => {
    const memory = emptyMemory();
    for (const key of keys) remember(memory, key, true, 3);
    return [...new Set(keys)].filter((key) => recall(memory, key));
  };

  it('holds at least its capacity, and at most twice that', () => {
    assert.deepEqual(held([1, 2, 3, 4, 5, 6]), [1, 2, 3, 4, 5, 6]);
    assert.deepEqual(held([1, 2, 3, 4, 5, 6, 7]), [4, 5, 6, 7]);
  });
  it('spends no room on a key that it holds', () => assert.deepEqual(held([1, 2, 2, 2, 2, 2, 2, 2]), [1, 2]));
});

describe('the lines that a run has seen', () => {
  const lines = (from, count) => times(count, (n) => hash('', from + n));

  it('are new once, also among old ones', () => {
    const seen = noLines();
    const [a, b] = lines(0, 2);
    assert.deepEqual(
      [[], [a], [a], [b, a], [a, b]].map((some) => addLines(seen, some)),
      [[], [a], [], [b], []],
    );
  });

  it('are held for 10,000 more, seldom mistaken, and forgotten in the end', () => {
    const seen = noLines();
    const fresh = (from, count) =>
      lines(from, count).filter((line) => addLines(seen, [line]).length > 0).length;
    addLines(seen, lines(0, 10_100));
    assert.equal(fresh(0, 100), 0);
    assert.ok(fresh(20_000, 500) > 490);
    addLines(seen, lines(30_000, 9600));
    assert.ok(fresh(200, 100) > 95);
  });
});
