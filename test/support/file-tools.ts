import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tool, ToolContext } from '../../shared/tools/tool';
import { Workspace } from '../../shared/workspace/workspace';
import { folderWith } from './folder';

/** A workspace that holds `files`, and a way to call file tools in it. */
export function fileToolsIn(files: Parameters<typeof folderWith>[0], overrides: Partial<ToolContext> = {}) {
  const root = folderWith(files);
  const workspace = new Workspace({ root, store: join(folderWith(), 'store'), protect: [] });
  const { signal } = new AbortController();
  const context = {
    workspace,
    signal,
    outputLimit: 30_000,
    mayRead: () => true,
    seen: new Map(),
    unsavedText: () => undefined,
    redact: (text) => text,
    ...overrides,
  } as ToolContext;
  const run = async <Args>(tool: Tool<Args>, args: object) => tool.run(tool.schema.parse(args), context);
  const text = async <Args>(tool: Tool<Args>, args: object) => (await run(tool, args)).text;
  return { root, workspace, context, run, text, bytes: (path: string) => readFileSync(join(root, path)) };
}
