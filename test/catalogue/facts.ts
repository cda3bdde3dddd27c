// The form of shared/providers/model-facts.json.
import * as z from 'zod';
import type { Facts } from '../../shared/providers/catalogue';
import { EFFORTS } from '../../shared/providers/model-quirks';

const tokens = z.int().positive();
const dollars = z.number().nonnegative().max(1000);
const multiple = z.number().min(1).max(10);
const efforts = z.array(z.enum(EFFORTS)).nonempty();

const Price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
  cacheWriteHour: dollars.optional(),
  long: z.strictObject({ above: tokens, input: multiple, output: multiple }).optional(),
});

const Model: z.ZodType<Facts> = z.strictObject({
  id: z.string().optional(),
  window: tokens.optional(),
  output: tokens.optional(),
  images: z.boolean().optional(),
  reasons: z.boolean().optional(),
  reasonsByDefault: z.boolean().optional(),
  takes: efforts.optional(),
  lacks: efforts.optional(),
  sampling: z.literal(false).optional(),
  retired: z.union([z.iso.date(), z.literal(true)]).optional(),
  price: Price,
  tunedPrice: Price.optional(),
  next: z.strictObject({ from: z.iso.date(), price: Price }).optional(),
});

export const FactsFile = z.strictObject({
  /** Each package's version. */
  sources: z.record(z.string(), z.string()),
  read: z.iso.date(),
  models: z.record(z.string().regex(/^[a-z][a-z\d.-]*$/), Model),
});
export type FactsFile = z.infer<typeof FactsFile>;

/** One model to a line, so that a renewal reads well as a diff. */
export function print(file: FactsFile): string {
  const { sources, read, models } = FactsFile.parse(file);
  const lines = Object.keys(models)
    .sort()
    .map((name) => `    "${name}": ${JSON.stringify(models[name])}`);
  return `{\n  "sources": ${JSON.stringify(sources)},\n  "read": "${read}",\n  "models": {\n${lines.join(',\n')}\n  }\n}\n`;
}
