import fc from 'fast-check';
import assert from 'node:assert/strict';
import { CallAssembler, type CallPart } from '../../shared/providers/calls';

function assemble(parts: CallPart[]) {
  const assembler = new CallAssembler();
  for (const part of parts) assembler.add(part);
  return assembler.calls.map((call) => `${call.name} ${call.arguments}`);
}

describe('call assembly', () => {
  it('recovers the calls however a server labels and splits them', () => {
    const call = fc.record({
      name: fc.constantFrom('bash', 'grep'),
      input: fc.dictionary(fc.constantFrom('a', 'b'), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 }),
      size: fc.integer({ min: 1, max: 30 }),
    });
    const dialect = fc.record({
      index: fc.constantFrom('own', 'zero', 'none'),
      id: fc.constantFrom('first', 'every', 'none', 'same'),
      repeatsName: fc.boolean(),
    });
    const property = fc.property(
      fc.array(call, { maxLength: 4 }),
      dialect,
      (calls, { index, id, repeatsName }) => {
        const parts = calls.flatMap(({ name, input, size }, position) =>
          JSON.stringify(input)
            .match(new RegExp(`[^]{1,${size}}`, 'g'))!
            .map((piece, n) => ({
              index: { own: position, zero: 0, none: null }[index],
              id: { first: n ? '' : `c${position}`, every: `c${position}`, none: null, same: 'c' }[id],
              name: n === 0 || repeatsName ? name : null,
              arguments: piece,
            })),
        );
        assert.deepEqual(
          assemble(parts),
          calls.map(({ name, input }) => `${name} ${JSON.stringify(input)}`),
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  const cases: Record<string, [CallPart[], string[]]> = {
    'arguments before the name': [
      [
        { index: 0, arguments: '{"a"' },
        { index: 0, name: 'x', arguments: ':1}' },
      ],
      ['x {"a":1}'],
    ],
    'interleaved calls': [
      [
        { index: 0, name: 'x' },
        { index: 1, name: 'y' },
        { index: 0, arguments: '{"a":1}' },
        { index: 1, arguments: '{}' },
      ],
      ['x {"a":1}', 'y {}'],
    ],
    'a new id in every chunk': [
      [
        { index: 0, id: 'p', name: 'x', arguments: '{"a"' },
        { index: 0, id: 'q', arguments: ':1}' },
      ],
      ['x {"a":1}'],
    ],
    'a new index in every chunk': [
      [
        { index: 0, name: 'x', arguments: '{"a"' },
        { index: 1, arguments: ':1}' },
      ],
      ['x {"a":1}'],
    ],
    'a placeholder before the arguments': [
      [
        { index: 0, name: 'x', arguments: '{}' },
        { index: 0, arguments: '{"a":1}' },
      ],
      ['x {"a":1}'],
    ],
    'a last chunk that repeats the name': [
      [
        { index: 0, name: 'x', arguments: '{"a":1}' },
        { index: 0, name: 'x', arguments: '' },
      ],
      ['x {"a":1}'],
    ],
    'the same tool twice, each named first, with no labels': [
      [{ name: 'x' }, { arguments: '{"a":1}' }, { name: 'x' }, { arguments: '{"a":2}' }],
      ['x {"a":1}', 'x {"a":2}'],
    ],
    'empty arguments and empty parts': [
      [
        { index: 0, name: 'x' },
        { index: 1, id: '', name: '' },
      ],
      ['x '],
    ],
  };
  for (const [name, [parts, expected]] of Object.entries(cases)) {
    it(`copes with ${name}`, () => assert.deepEqual(assemble(parts), expected));
  }
});
