import * as z from 'zod';
import type { HookEvent } from '../config/extensions';

const EXIT_BLOCK = 2;
const MAX_TEXT = 10_000;
/** To defer is to leave the call for someone to decide. */
const PERMISSIONS = { allow: 'allow', ask: 'ask', defer: 'ask', deny: undefined } as const;

export interface HookAnswer {
  /** Why it blocks. */
  block?: string;
  /** Why it ends the run. */
  halt?: string;
  /** Words for the model. */
  context?: string;
  /** For a call that no deny rule covers: let it run, or have a person decide. */
  permission?: 'allow' | 'ask';
  updatedInput?: Record<string, unknown>;
  /** Words for people. */
  warning?: string;
  /** It gave no answer that could be used. */
  failed?: true;
}

/** Scripts often print `null` for what they leave out, which must not void a block beside it. */
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
/** Nor must a reason that is no text. */
const text = optional(z.string()).catch(undefined);
const Output = z.object({
  continue: optional(z.boolean()),
  stopReason: text,
  decision: optional(z.enum(['block', 'approve'])),
  reason: text,
  systemMessage: text,
  hookSpecificOutput: optional(
    z.object({
      additionalContext: text,
      permissionDecision: optional(z.enum(['allow', 'ask', 'defer', 'deny'])),
      permissionDecisionReason: text,
      updatedInput: optional(z.record(z.string(), z.unknown())),
    }),
  ),
});

const bounded = (words: string | undefined): string | undefined =>
  words?.trim() ? words.slice(0, MAX_TEXT) : undefined;
const reasonOf = (words: string | undefined): string => bounded(words) ?? 'It gave no reason.';

interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** `name` begins a sentence about the hook. */
export function readAnswer(name: string, event: HookEvent, { code, stdout, stderr }: Exit): HookAnswer {
  if (code === EXIT_BLOCK) return { block: reasonOf(stderr) };
  if (code !== 0)
    return {
      failed: true,
      warning:
        `${name} failed (${code === null ? 'killed' : `exit ${code}`}) and was ignored. ${bounded(stderr) ?? ''}`.trim(),
    };
  if (!stdout.startsWith('{')) return event === 'UserPromptSubmit' ? { context: bounded(stdout) } : {};
  let output: z.infer<typeof Output>;
  try {
    output = Output.parse(JSON.parse(stdout));
  } catch (error) {
    const why =
      error instanceof z.ZodError ? `a bad ${error.issues[0]?.path.join('.') ?? 'value'}` : 'broken JSON';
    return { failed: true, warning: `${name} printed ${why} and was ignored.` };
  }
  const { additionalContext, permissionDecision, permissionDecisionReason, updatedInput } =
    output.hookSpecificOutput ?? {};
  const halt = output.continue === false ? reasonOf(output.stopReason) : undefined;
  const denial = permissionDecision === 'deny' ? reasonOf(permissionDecisionReason) : undefined;
  return {
    block: output.decision === 'block' ? reasonOf(output.reason) : denial,
    halt,
    context: bounded(additionalContext),
    permission: permissionDecision && PERMISSIONS[permissionDecision],
    updatedInput,
    warning: bounded(output.systemMessage),
  };
}
