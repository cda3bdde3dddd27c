// The parts of the manifest that follow from the config schema.
import * as z from 'zod';
import { Config } from '../../shared/config/schema';
import { needsTrust } from '../../shared/config/trust';
import { EditorSettings } from '../setup/layers';
import { MODEL_KEYS } from '../setup/model-keys';

type Schema = z.core.JSONSchema.JSONSchema;

function schemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}

function leaves({ properties = {} }: Schema, prefix = ''): [string, Schema][] {
  return Object.entries(properties).flatMap(([name, child]): [string, Schema][] => {
    if (typeof child === 'boolean' || name === '$schema') return [];
    return child.properties ? leaves(child, `${prefix}${name}.`) : [[prefix + name, child]];
  });
}

/** Without a default of its own, the settings page would show an unset value as 0, false or the first choice. */
function unsettable(schema: Schema): object {
  const { type } = schema;
  if (schema.default !== undefined || type === 'array') return schema;
  if (type === 'string' && !schema.enum) return { type, default: '' };
  const choices = type === 'boolean' ? [true, false] : schema.enum;
  const labelled = choices && {
    enum: [null, ...choices],
    enumItemLabels: ['automatic', ...choices.map(String)],
  };
  return { ...schema, type: [type, 'null'], default: null, ...labelled };
}

function scopeOf(key: string): string {
  if (key === 'alwaysAllowed') return 'machine';
  return MODEL_KEYS.includes(key) ? 'window' : 'resource';
}

export function generate(): { configuration: object; restricted: string[]; fileSchema: object } {
  const settings = [Config, EditorSettings].flatMap((schema) => leaves(schemaOf(schema)));
  const properties = settings.map(
    ([key, { description, ...schema }], order) =>
      [
        `headway.${key}`,
        { ...unsettable(schema), markdownDescription: description, scope: scopeOf(key), order },
      ] as const,
  );
  return {
    configuration: { title: 'Headway', properties: Object.fromEntries(properties) },
    restricted: settings.filter(([key]) => needsTrust(key)).map(([key]) => `headway.${key}`),
    fileSchema: { ...schemaOf(Config), allowComments: true, allowTrailingCommas: true },
  };
}
