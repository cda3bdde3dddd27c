// The YAML at the top of a skill or a command.
import * as z from 'zod';

const text = z.string().optional().catch(undefined);
const flag = z.stringbool().optional().catch(undefined);

const Fields = z.object({
  name: text,
  description: text,
  /** YAML reads the usual `[file]` as a list. */
  'argument-hint': z
    .union([z.string(), z.array(z.string()).transform((items) => `[${items.join(', ')}]`)])
    .optional()
    .catch(undefined),
  arguments: z.union([z.array(z.string()), z.string().transform((names) => names.split(/\s+/))]).catch([]),
  'disable-model-invocation': flag,
  'user-invocable': flag,
});

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/** A key at the top level whose value starts on its line and is no block, with the lines that continue it. */
const INLINE_VALUE = /^([\w-]+):[ \t]+([^\s|>].*(?:\n[ \t]+\S.*)*)/gm;

/** Throws if the front matter is no YAML. */
export async function splitFrontMatter(
  file: string,
): Promise<{ fields: z.infer<typeof Fields>; body: string }> {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(file) ?? [];
  const { load, FAILSAFE_SCHEMA } = await import('js-yaml');
  // Under this schema every value is text, so `name: 2024` is a name.
  const parse = (source: string): unknown => load(source, { schema: FAILSAFE_SCHEMA, json: true });
  const mended = (entry: string, key: string, value: string): string => {
    try {
      parse(entry);
      return entry;
    } catch {
      return `${key}: ${JSON.stringify(value)}`;
    }
  };
  let data: unknown;
  try {
    data = parse(yaml);
  } catch {
    // Other agents accept `description: Use when: …` and `argument-hint: [a] [b]`, so many files have them.
    data = parse(yaml.replace(INLINE_VALUE, mended));
  }
  return { fields: Fields.safeParse(data).data ?? Fields.parse({}), body: file.slice(whole.length).trim() };
}
