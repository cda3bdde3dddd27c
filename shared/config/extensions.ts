// The parts of the schema that name programs to run.
import * as z from 'zod';

export const HOOK_EVENTS = ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'Stop'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

const text = z.string().trim().min(1);
const seconds = z.number().positive().max(86_400);

function isMatcher(matcher: string): boolean {
  try {
    return matcher === '*' || RegExp(matcher) instanceof RegExp;
  } catch {
    return false;
  }
}

const HookGroup = z.strictObject({
  matcher: z
    .string()
    .trim()
    .refine(isMatcher, 'must be a regular expression, or *')
    .optional()
    .describe("A regular expression for a tool's whole name or alias. Empty or `*` is every tool."),
  toolNames: z
    .enum(['headway', 'claude'])
    .optional()
    .describe(
      'Whether `tool_name` is `bash` or `Bash`. By default it is found from the matcher and the script.',
    ),
  hooks: z.array(
    z.strictObject({
      type: z.literal('command'),
      command: text,
      timeout: seconds.optional(),
      statusMessage: z.string().optional().describe("Claude Code's label for the hook. Not shown."),
    }),
  ),
});

export const Hooks = z.partialRecord(z.enum(HOOK_EVENTS), z.array(HookGroup));

/** An address with a variable in it is judged once that is filled in. */
const isAddress = (url: string): boolean =>
  url.includes('${') || z.url({ protocol: /^https?$/ }).safeParse(url).success;

export const McpServer = z
  .strictObject({
    type: z.enum(['stdio', 'http']).optional(),
    command: text.optional().describe('The program of a stdio server.'),
    args: z.array(z.string()).optional(),
    env: z.record(text, z.string()).optional().describe('More variables.'),
    envFile: text.optional().describe('A file of more variables, as `NAME=value` lines.'),
    cwd: text.optional().describe('The folder that it runs in. By default the workspace.'),
    url: z
      .string()
      .trim()
      .refine(isAddress, 'must be a URL that starts with http:// or https://')
      .optional()
      .describe('The address of a streamable HTTP server.'),
    headers: z.record(text, z.string()).optional().describe('More HTTP headers.'),
    timeout: seconds.optional().describe('Seconds that a call may take.'),
  })
  .refine(
    ({ command, url }) => (command === undefined) !== (url === undefined),
    'must have either a command or a url',
  );
export type McpServer = z.infer<typeof McpServer>;

export const McpServers = z.record(
  z.string().regex(/^(?!.*__)[\w-]+$/, 'must be named with letters, digits, - and single _ only'),
  McpServer,
);
