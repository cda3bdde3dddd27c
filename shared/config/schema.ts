import * as z from 'zod';
import { DEFAULT_GUARD, GUARD_MODES, GUARD_PRESETS, thresholdsProblem } from '../guard/settings';
import { PermissionMode } from '../protocol/outcome';
import { ACCOUNT_NAMES, PROTOCOL_NAMES } from '../protocol/providers';
import { Hooks, McpServers } from './extensions';

export const PROVIDER_NAMES = [...PROTOCOL_NAMES, ...ACCOUNT_NAMES, 'replay'] as const;

/** Timers overflow at about 24 days. */
const MAX_SECONDS = 2_000_000;

const text = z.string().trim().min(1);
const count = z.int().positive();
const seconds = z.number().positive().max(MAX_SECONDS);
const list = (description: string, initial: string[] = []): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(text).default(initial).describe(description);

const dollars = z.number().nonnegative();
const Price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});
/** US dollars for a million tokens. */
export type Price = z.infer<typeof Price>;

const Repeat = z.strictObject({
  enabled: z
    .boolean()
    .default(true)
    .describe('Remind the model when it makes the same call again and again.'),
  thresholds: z
    .array(z.number())
    .superRefine((thresholds, context) => {
      const message = thresholdsProblem(thresholds);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .default(DEFAULT_GUARD.repeat.thresholds)
    .describe('How many identical calls in a row draw a reminder.'),
  include: list('Watch only these tools (`*` is a wildcard). Empty means all.'),
  exclude: list('Never watch these tools.', DEFAULT_GUARD.repeat.exclude),
});

const Guard = z.strictObject({
  mode: z
    .enum(GUARD_MODES)
    .default(DEFAULT_GUARD.mode)
    .describe('`advise` reminds but never refuses or stops a loop.'),
  preset: z
    .enum(GUARD_PRESETS)
    .default(DEFAULT_GUARD.preset)
    .describe('How soon the guard ends a run: `frugal` sooner, `strict` at the third failure of a kind.'),
  maxWait: seconds
    .default(DEFAULT_GUARD.maxWait)
    .describe('Seconds for which sleeping between polls that never change is waiting, not looping.'),
  failure: z
    .strictObject({
      threshold: z
        .int()
        .min(2)
        .default(DEFAULT_GUARD.failure.threshold)
        .describe('How many turns may fail alike before the guard acts.'),
    })
    .prefault({}),
  repeat: Repeat.prefault({}),
});

/** The one schema of every layer of configuration. */
export const Config = z.strictObject({
  $schema: z.string().optional(),
  provider: z
    .enum(PROVIDER_NAMES)
    .optional()
    .describe('The wire protocol, or a company account. By default found from the environment.'),
  model: text.optional().describe("The model's name; for `replay`, the journal to play."),
  fallbackModel: text
    .optional()
    .describe('A model of the same provider to go on with when the first stays unavailable.'),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The server's URL, as the vendor's own SDK takes it."),
  apiKeyCommand: text
    .optional()
    .describe('A command that prints the key. It runs again when the key is old or refused.'),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'must be a header name'),
      z.string().regex(/^[\t -~]*$/, 'must be one line of ASCII'),
    )
    .default({})
    .describe('More HTTP headers for the model server.'),
  temperature: z.number().min(0).max(2).optional().describe("Sampling temperature. By default the server's."),
  topP: z.number().positive().max(1).optional().describe("Nucleus sampling. By default the server's."),
  reasoningEffort: z
    .enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'])
    .optional()
    .describe('How hard a reasoning model thinks.'),
  images: z
    .boolean()
    .optional()
    .describe('Whether the model takes images. By default asked of the server, or from a table.'),
  contextWindow: z
    .int()
    .min(2048)
    .optional()
    .describe("The model's window in tokens. By default asked of the server, or from a table."),
  maxOutputTokens: count.optional().describe('The most tokens in one reply.'),
  streamTimeout: seconds.default(600).describe('Seconds that a reply may stay silent.'),
  prices: z.record(text, Price).default({}).describe('US dollars for a million tokens, by model name.'),
  appendSystemPrompt: text.optional().describe('Words to add to the system prompt.'),
  guard: Guard.prefault({}),
  rescue: z.boolean().default(false).describe('Give an unattended run that is stuck one fresh start.'),
  rescueModel: text
    .optional()
    .describe(
      'A stronger model of the same provider for that fresh start, which it implies, or else for later attempts.',
    ),
  attempts: count
    .max(100)
    .default(1)
    .describe('How often an unattended run may try, each time from the files that it found. Needs a check.'),
  permissions: z
    .strictObject({
      mode: PermissionMode.default('default').describe('What may run without asking.'),
      allow: list('Rules for calls that run without asking, such as `bash(npm test*)`.'),
      deny: list('Rules for calls that never run, in any mode.'),
    })
    .prefault({}),
  tools: z
    .strictObject({
      allowed: z.array(text).optional().describe('Only these tools exist.'),
      disallowed: list('These tools do not exist.'),
    })
    .prefault({}),
  checks: list('Commands that must pass on the final workspace for a run to succeed.'),
  protect: list('Globs of files that must end the run as they began it.'),
  budget: z
    .strictObject({
      maxTurns: count.optional().describe('The most model replies in a run, subagents included.'),
      maxTotalTokens: count
        .optional()
        .describe('The most input and output tokens over all requests of a run.'),
      maxCost: z.number().positive().optional().describe('The most US dollars for a run.'),
      timeout: seconds.optional().describe('The most seconds for a run.'),
    })
    .prefault({}),
  commandTimeout: seconds
    .default(120)
    .describe('Seconds that a command may take, unless the model asks for more.'),
  checkTimeout: seconds.default(900).describe('Seconds that a declared check may take.'),
  require: z
    .enum(['proven', 'passing', 'doubtful'])
    .optional()
    .describe('The lowest level of proof at which a run succeeds. Needs a check.'),
  skipBaseline: z.boolean().default(false).describe('Do not run the checks before the work.'),
  proof: z
    .strictObject({
      tests: list(
        'Globs of the files that are tests, in place of the conventions. `!GLOB` marks files as source.',
      ),
    })
    .prefault({}),
  sandbox: z
    .strictObject({
      enabled: z.boolean().default(false).describe("Confine commands by the operating system's means."),
      network: z.boolean().default(false).describe('Let confined commands use the network.'),
      writable: list('More folders that confined commands may write in.'),
      hide: list(
        'Folders and files, such as `~/.ssh`, that confined commands and the file tools cannot reach.',
      ),
    })
    .prefault({}),
  hooks: Hooks.default({}).describe(
    'Commands that run before or after calls, on a message, or on a final answer.',
  ),
  mcpServers: McpServers.default({}).describe(
    'MCP servers, by name. Their tools appear as `mcp__NAME__TOOL`. `${NAME}` and `${NAME:-default}` are filled in from your variables.',
  ),
  passEnv: list('Variables that commands may see although they look like secrets.'),
});
export type Config = z.output<typeof Config>;
/** One layer, as a person writes it. */
export type ConfigLayer = z.input<typeof Config>;
