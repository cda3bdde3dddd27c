// Schemas for fields that only add detail: missing, null or of another type, they cost no run.
import * as z from 'zod';

export const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);
export const Text = maybe(z.string());
export const Amount = maybe(z.number());
export const Flag = z.boolean().default(false).catch(false);
export const Count = z.number().default(0).catch(0);
export const Anything = z.unknown().optional();

export const timeOf = (stamp?: string): number | undefined => Date.parse(stamp ?? '') || undefined;

/** One field of a value, to pick its schema without paying for a parse of records that are skipped. */
export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}
