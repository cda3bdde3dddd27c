import { type Schema, type SchemaDraft, Validator } from '@cfworker/json-schema';
import { getNodeValue } from 'jsonc-parser';
import type { AnswerFormat } from '../../shared/proof/verifiers';
import { treeOf } from '../../shared/config/file';
import { readTextFile } from '../../shared/config/text';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { isObject } from '../../shared/protocol/json';

const MAX_PROBLEMS = 5;
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const DRAFTS: [mark: string, draft: SchemaDraft][] = [
  ['draft-04', '4'],
  ['draft-0', '7'],
  ['2019-09', '2019-09'],
];

/** Models wrap JSON in a fence, often after a sentence. */
function jsonIn(text: string): unknown {
  const fenced = [...text.matchAll(/^```(?:json)?[ \t]*\r?\n([^]*?)\n```[ \t]*$/gm)].at(-1)?.[1];
  return JSON.parse(fenced ?? text);
}

function validatorOf(path: string): { schema: Schema; validator: Validator } {
  const tree = treeOf(readTextFile(path, 'output schema'), path)?.tree;
  const schema: unknown = tree && JSON.parse(JSON.stringify(getNodeValue(tree)));
  try {
    if (!isObject(schema)) throw new Error('it must be a JSON object.');
    const unknownType = [schema.type ?? []].flat().find((type) => !TYPES.includes(type as string));
    if (unknownType !== undefined) throw new Error(`${JSON.stringify(unknownType)} is no type.`);
    const [, draft = '2020-12'] =
      DRAFTS.find(([mark]) => typeof schema.$schema === 'string' && schema.$schema.includes(mark)) ?? [];
    const validator = new Validator(schema, draft, false);
    validator.validate({});
    return { schema, validator };
  } catch (error) {
    throw new UsageError(`${path} is not a usable JSON Schema: ${messageOf(error)}`);
  }
}

export function answerFormatOf(path: string): AnswerFormat {
  const { schema, validator } = validatorOf(path);
  return {
    instruction: `Your final answer must be nothing but JSON that fits this schema: ${JSON.stringify(schema)}`,
    read(text) {
      let value: unknown;
      try {
        value = jsonIn(text);
      } catch (error) {
        return { problem: `It is not JSON: ${messageOf(error)}` };
      }
      const { valid, errors } = validator.validate(value);
      if (valid) return { value };
      return {
        problem: errors
          .slice(-MAX_PROBLEMS)
          .map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
          .join('\n'),
      };
    },
  };
}
