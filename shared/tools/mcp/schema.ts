// Vendors take only a plain object at the top of a tool's schema, and refuse the whole request for anything else.
import { unescape } from 'node:querystring';
import { isObject } from '../../protocol/json';

type Schema = Record<string, unknown>;

/** The arguments that a schema names. */
interface Shape {
  properties: Map<string, Schema>;
  required: string[];
}

const REFUSED_AT_TOP = ['oneOf', 'anyOf', 'allOf', '$ref', 'not', 'enum', 'const', 'if', 'then', 'else'];
const MAX_DEPTH = 32;

/**
 * One object with every argument that `declared` names, and what of `declared` that object cannot say. It is looser
 * than `declared`, which the server still checks.
 */
export function flattened(declared: unknown): { schema: Schema; unsaid: Schema } {
  const root = isObject(declared) ? declared : {};
  const isPlain = root.type === undefined || [root.type].flat().includes('object');
  const entries = Object.entries(root).filter(([key]) => key !== '$schema');
  const isUnsaid = ([key]: [string, unknown]): boolean => !isPlain || REFUSED_AT_TOP.includes(key);
  const unsaid = Object.fromEntries(entries.filter(isUnsaid));
  const { properties, required } = shapeOf(root, root, new Map(), 0);
  for (const name of required) if (!properties.has(name)) properties.set(name, {});
  const schema: Schema = {
    // Some providers reject an object schema without properties.
    properties: {},
    ...Object.fromEntries(entries.filter((entry) => !isUnsaid(entry))),
    type: 'object',
  };
  schema.properties = Object.fromEntries(properties);
  if (required.length > 0 || 'required' in schema) schema.required = required;
  return { schema: relinked(schema, root, unsaid), unsaid };
}

/** `seen` ends cycles, and keeps a definition that is used many times from being read as often. */
function shapeOf(node: unknown, root: Schema, seen: Map<unknown, Shape>, depth: number): Shape {
  const known = seen.get(node);
  if (known) return known;
  const shape: Shape = { properties: new Map(), required: [] };
  if (!isObject(node) || depth > MAX_DEPTH) return shape;
  seen.set(node, shape);
  const read = (part: unknown): Shape => shapeOf(part, root, seen, depth + 1);

  for (const [name, schema] of Object.entries(isObject(node.properties) ? node.properties : {}))
    if (schema !== false) shape.properties.set(name, isObject(schema) ? schema : {});
  const required = listOf(node.required).filter((name) => typeof name === 'string');
  for (const part of [target(node.$ref, root), ...listOf(node.allOf)].map(read)) {
    for (const [name, schema] of part.properties)
      shape.properties.set(name, { ...schema, ...shape.properties.get(name) });
    required.push(...part.required);
  }
  for (const branches of [node.oneOf, node.anyOf, [node.then, node.else]]) {
    const part = eitherOf(listOf(branches).map(read));
    for (const [name, schema] of part.properties)
      if (!shape.properties.has(name)) shape.properties.set(name, schema);
    required.push(...part.required);
  }
  shape.required = [...new Set(required)];
  return shape;
}

function eitherOf(branches: Shape[]): Shape {
  const properties = new Map<string, Schema>();
  for (const name of new Set(branches.flatMap((branch) => [...branch.properties.keys()]))) {
    const given = branches.map((branch) => branch.properties.get(name)).filter(isObject);
    const choices = given.flatMap((it) => (Object.keys(it).join() === 'anyOf' ? listOf(it.anyOf) : [it]));
    const anyOf = [...new Map(choices.map((choice) => [JSON.stringify(choice), choice])).values()];
    properties.set(name, anyOf.length === 1 && isObject(anyOf[0]) ? anyOf[0] : { anyOf });
  }
  const inAll = (name: string): boolean => branches.every((branch) => branch.required.includes(name));
  return { properties, required: branches[0]?.required.filter(inAll) ?? [] };
}

/** What a reference pointed at in a part that is gone moves to `$defs`. */
function relinked(schema: Schema, root: Schema, gone: Schema): Schema {
  const names = new Map<string, string>();
  const copy = (node: unknown): unknown =>
    JSON.parse(JSON.stringify(node ?? {}), (key, value: unknown) => {
      if (key !== '$ref' || typeof value !== 'string') return value;
      if (!Object.hasOwn(gone, /^#\/([^/]+)/.exec(value)?.[1] ?? '')) return value;
      if (!names.has(value)) names.set(value, `moved_${names.size}`);
      return `#/$defs/${String(names.get(value))}`;
    });
  const result = copy(schema) as Schema;
  // The loop also reaches the names that it adds.
  for (const [reference, name] of names)
    result.$defs = { ...(isObject(result.$defs) && result.$defs), [name]: copy(target(reference, root)) };
  return result;
}

/** Only a JSON pointer into the schema itself is followed. */
function target(reference: unknown, root: Schema): unknown {
  if (typeof reference !== 'string' || !reference.startsWith('#/')) return undefined;
  let node: unknown = root;
  for (const step of unescape(reference).split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    node = node instanceof Object && Object.hasOwn(node, key) ? (node as Schema)[key] : undefined;
  }
  return node;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
