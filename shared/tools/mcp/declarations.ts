// The SDK refuses a whole list of tools for one that departs from the specification, so each is mended first.
import type { Tool as Declaration } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { characterBoundary } from '../../workspace/output-clip';
import { flattened } from './schema';

const MAX_DESCRIPTION = 4000;
const MAX_UNSAID = 2000;

const lenient = <Type extends z.ZodType>(type: Type): z.ZodCatch<z.ZodOptional<Type>> =>
  type.optional().catch(undefined);

const Declared = z.object({
  name: z.string(),
  title: lenient(z.string()),
  description: lenient(z.string()),
  inputSchema: z.unknown().optional(),
  outputSchema: lenient(z.looseObject({ type: z.literal('object') })),
  annotations: lenient(z.object({ readOnlyHint: z.boolean() })),
  execution: lenient(z.object({ taskSupport: z.string() })),
});

/** The tools that can be called, in a form that every vendor takes. `warn` is told of the others. */
export function usable(tools: unknown[], warn: (text: string) => void): Declaration[] {
  return tools.flatMap((tool) => {
    const { data } = Declared.safeParse(tool);
    if (!data) {
      warn('A tool is left out, since it has no name.');
      return [];
    }
    const { name, title, inputSchema, outputSchema, annotations, execution } = data;
    if (execution?.taskSupport === 'required') {
      warn(`Its tool "${name}" is left out, since it runs only as a task of the 2025-11-25 protocol.`);
      return [];
    }
    const { schema, unsaid } = flattened(inputSchema);
    let description = cut(data.description ?? title ?? name, MAX_DESCRIPTION);
    if (Object.keys(unsaid).length > 0)
      description += `\n\nThe arguments must also fit this JSON Schema: ${cut(JSON.stringify(unsaid), MAX_UNSAID)}`;
    return { name, description, inputSchema: { ...schema, type: 'object' }, outputSchema, annotations };
  });
}

function cut(text: string, length: number): string {
  return text.slice(0, characterBoundary(text, length));
}
