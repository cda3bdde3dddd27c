import assert from 'node:assert/strict';
import { usable } from '../../shared/tools/mcp/declarations';

const offered = (inputSchema) => usable([{ name: 't', description: 'Finds.', inputSchema }], assert.fail)[0];
const [text, number] = [{ type: 'string' }, { type: 'integer' }];
const object = (properties, ...required) => ({
  type: 'object',
  properties,
  ...(required[0] && { required }),
});

describe('the schema of an MCP tool', () => {
  it('stays as it is when plain', () => {
    const plain = { ...object({ a: { oneOf: [text, number] } }, 'a'), additionalProperties: false };
    const { inputSchema, description } = offered({ $schema: 'draft', ...plain });
    assert.deepEqual([inputSchema, description], [plain, 'Finds.']);
  });

  for (const union of ['oneOf', 'anyOf'])
    it(`offers every argument of a ${union}, and tells of the choice`, () => {
      const rule = {
        [union]: [
          object({ by: { const: 'id' }, id: number }, 'by', 'id'),
          object({ by: { const: 'all' } }, 'by'),
        ],
      };
      const { inputSchema, description } = offered(rule);
      assert.deepEqual(
        inputSchema,
        object({ by: { anyOf: [{ const: 'id' }, { const: 'all' }] }, id: number }, 'by'),
      );
      assert.ok(description.endsWith(JSON.stringify(rule)));
    });

  it('follows allOf and references, even in a circle', () => {
    const $defs = {
      'a b': { allOf: [object({ a: text }, 'a'), { $ref: '#/$defs/a%20b' }, { required: ['b'] }] },
    };
    assert.deepEqual(offered({ $ref: '#/$defs/a%20b', $defs }).inputSchema, {
      ...object({ a: text, b: {} }, 'a', 'b'),
      $defs,
    });
  });

  it('leaves no reference to a part that is gone', () => {
    const anyOf = [object({ a: text }), object({ b: { $ref: '#/anyOf/0/properties/a' } })];
    assert.deepEqual(offered({ anyOf }).inputSchema, {
      ...object({ a: text, b: { $ref: '#/$defs/moved_0' } }),
      $defs: { moved_0: text },
    });
  });
});
