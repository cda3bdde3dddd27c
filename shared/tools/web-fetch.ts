import * as z from 'zod';
import { defineTool } from './tool';
import { addressProblem } from './web-address';

const Address = z.string().superRefine((text, context) => {
  const message = addressProblem(text);
  if (message) context.addIssue({ code: 'custom', message });
});

export const webFetchTool = defineTool({
  name: 'web_fetch',
  aliases: ['WebFetch'],
  description: 'Read a web page as Markdown.',
  schema: z.object({ url: Address, offset: z.int().min(0).optional(), find: z.string().optional() }),
  ignores: ['prompt'],
  access: ({ url }) => ({ kind: 'fetch', url: new URL(url) }),
  // As parsed, so that a person sees the host that is really asked.
  subject: ({ url }) => new URL(url).href,
  run: async (args, context) => (await import('./web-page')).readPage(args, context),
});
