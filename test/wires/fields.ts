// A body as a list of fields, named so that those of two clients can be held against each other.

export interface Field {
  /** Such as `messages[assistant].content[thinking].signature`. */
  path: string;
  value: unknown;
}

/** These hold a tool's own schema, arguments or result, which no protocol lays down. */
const FREE_FORM = /\.(input_schema|parameters|parametersJsonSchema|input|args|response)$/;

export const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

export const kindOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** The items of a list are named by their role or type, which decides the fields that they may have. */
export function childrenOf({ path, value }: Field): (Field & { key: string })[] {
  if (!isObject(value) || FREE_FORM.test(path)) return [];
  if (Array.isArray(value))
    return value.map((item, at) => ({
      key: `${at}`,
      path: `${path}[${item?.role ?? item?.type ?? ''}]`,
      value: item,
    }));
  return Object.keys(value)
    .sort()
    .map((key) => ({ key, path: path ? `${path}.${key}` : key, value: value[key] }));
}

export const fieldsOf = (field: Field): Field[] => [field, ...childrenOf(field).flatMap(fieldsOf)];
