// The MCP servers that a team has set up for other tools. These files are not ours, so no fault in them ends a run.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../protocol/errors';
import { McpServer } from './extensions';
import { checkSyntax, treeOf, valueOf } from './file';
import { readTextFile } from './text';
import { explain, keyOf } from './validate';

/** Of servers with one name, that of the later file counts. */
const FILES = ['.vscode/mcp.json', '.mcp.json'];

export interface ServerFile {
  /** Relative to the workspace. */
  file: string;
  servers: Record<string, McpServer>;
  warnings: string[];
}

const Entries = z.record(z.string(), z.unknown()).optional();
const Input = z.object({ id: z.string(), default: z.string().optional() });
const Contents = z.looseObject({
  servers: Entries,
  mcpServers: Entries,
  inputs: z.array(Input.optional().catch(undefined)).catch([]),
});

const Entry = z.looseObject({
  type: z.string().optional(),
  env: z.record(z.string(), z.unknown()).optional(),
  timeout: z.number().optional(),
});

const TYPES = new Set(['stdio', 'local', 'http', 'streamable-http', 'streamableHttp']);
/** Without these a server would be refused, or would run with more freedom than its authors gave it. */
const INDISPENSABLE = ['oauth', 'headersHelper', 'sandboxEnabled'];
/** These only describe a server, or steer another tool's own interface. */
const WITHOUT_BEARING = ['description', 'gallery', 'version', 'dev', 'alwaysLoad', 'disabled', 'enabled'];

type Fill = (text: string) => string;

/** Fills in the variables that only another tool knows. Those of the environment wait for the server's start. */
function filler(root: string, inputs: z.infer<typeof Contents>['inputs']): Fill {
  const known = new Map<string, string | undefined>([
    ...[
      'workspaceFolder',
      'workspaceRoot',
      'cwd',
      `workspaceFolder:${basename(root)}`,
      'CLAUDE_PROJECT_DIR',
    ].map((name) => [name, root] as const),
    ['workspaceFolderBasename', basename(root)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
    ...inputs.flatMap((input) => (input ? [[`input:${input.id}`, input.default] as const] : [])),
  ]);
  return (text) =>
    text.replace(/\$\{([^{}]+?)(?::-[^{}]*)?\}/g, (whole, name: string) => {
      const value = known.get(name);
      if (value !== undefined) return value;
      // VS Code takes a variable that is not set for an empty one.
      if (name.startsWith('env:')) return whole.replace('env:', '').replace(/^(\$\{\w+)\}/, '$1:-}');
      if (/^(input|command|config|workspaceFolder):/.test(name))
        throw new Error(`Only VS Code can fill in ${whole}. A variable, as in \${env:NAME}, works in both.`);
      return whole;
    });
}

function filled(value: unknown, fill: Fill): unknown {
  if (typeof value === 'string') return fill(value);
  if (Array.isArray(value)) return value.map((item) => filled(item, fill));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, fill)]));
}

function parsed<Value>(schema: z.ZodType<Value>, value: unknown, whole: string): Value {
  const result = schema.safeParse(value, { jitless: true });
  if (result.success) return result.data;
  // Under this key, no message repeats a value.
  const problems = result.error.issues.slice(0, 1).flatMap((issue) => {
    const hidden = { ...issue, path: ['mcpServers', ...issue.path] };
    return explain(hidden, { mcpServers: value }, (path) => keyOf(path.slice(1)) || whole);
  });
  throw new Error(problems.join(' '));
}

/** Undefined for one that is switched off. Throws why a server cannot be used. */
function serverOf(written: unknown, fill: Fill): { server: McpServer; ignored: string[] } | undefined {
  const { type, env, timeout, ...rest } = parsed(Entry, written, 'It');
  if (rest.disabled === true || rest.enabled === false) return undefined;
  if (type !== undefined && !TYPES.has(type))
    throw new Error(`The type "${keyOf([type])}" is not supported.`);
  const needed = INDISPENSABLE.find((key) => rest[key]);
  if (needed) throw new Error(`"${needed}" is not supported.`);

  const variables = Object.entries(env ?? {})
    .filter(([, value]) => value !== null)
    .map(
      ([name, value]) =>
        [name, typeof value === 'number' || typeof value === 'boolean' ? String(value) : value] as const,
    );
  const isOurs = (key: string): boolean => Object.hasOwn(McpServer.shape, key);
  const ours = {
    ...Object.fromEntries(Object.entries(rest).filter(([key]) => isOurs(key))),
    ...(env && { env: Object.fromEntries(variables) }),
    // Claude Code counts in milliseconds, and ignores less than a second.
    ...(timeout !== undefined && timeout >= 1000 && { timeout: Math.min(timeout / 1000, 86_400) }),
  };
  return {
    server: parsed(McpServer, filled(ours, fill), 'It'),
    ignored: Object.keys(rest).filter((key) => !isOurs(key) && !WITHOUT_BEARING.includes(key) && rest[key]),
  };
}

function readInto({ file, servers, warnings }: ServerFile, root: string): void {
  const path = join(root, file);
  const text = readTextFile(path, 'file').replaceAll('\u00a0', ' ');
  checkSyntax(text, file);
  const tree = treeOf(text, file)?.tree;
  const contents = parsed(Contents, tree ? valueOf(tree) : {}, 'The file');
  if (!contents.servers && !contents.mcpServers && Object.keys(contents).some((key) => key !== 'inputs'))
    throw new Error('It has neither "mcpServers" nor "servers".');
  const fill = filler(root, contents.inputs);
  for (const [written, entry] of Object.entries({ ...contents.servers, ...contents.mcpServers })) {
    const about = `The MCP server "${keyOf([written])}" of ${file}`;
    const name = written.replace(/[^\w-]/g, '_').replace(/__+/g, '_');
    try {
      if (!name || Object.hasOwn(servers, name)) throw new Error('Its name is empty, or too like another.');
      const found = serverOf(entry, fill);
      if (found) servers[name] = found.server;
      if (found?.ignored.length) warnings.push(`${about}: ignored ${found.ignored.join(', ')}.`);
    } catch (error) {
      warnings.push(`${about} is left out. ${messageOf(error)}`);
    }
  }
}

/** Anything else, such as a pipe, could hang the start. */
function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

export function readServerFiles(root: string): ServerFile[] {
  return FILES.filter((file) => isFile(join(root, file))).map((file) => {
    const found: ServerFile = { file, servers: {}, warnings: [] };
    try {
      readInto(found, root);
    } catch (error) {
      found.warnings.push(`The MCP servers of ${file} are left out. ${messageOf(error)}`);
    }
    return found;
  });
}
