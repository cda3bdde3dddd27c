import * as z from 'zod';

/** Fields that a record can do without: an odd value counts as none. */
export const maybeText = z.string().optional().catch(undefined);
export const maybeNumber = z.number().optional().catch(undefined);
export const flag = z.boolean().default(false).catch(false);
export const count = z.number().default(0).catch(0);

/** One field of a value, to pick its schema without paying for a parse of records that are skipped. */
export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

/** Throws one line that names the field at fault. */
export function read<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const issue = error.issues[0];
  throw new Error(`${issue?.path.join('.') || 'record'}: ${issue?.message}`);
}
