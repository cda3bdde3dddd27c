import type { Agent } from 'node:http';
import type * as z from 'zod';
import type { Outcome } from '../protocol/outcome';
import type { Evidence, Todo } from '../protocol/todos';
import type { Keep } from '../workspace/output-clip';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';

/** What one call touches. The policy judges this, and the loop schedules by it. */
export type Access =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string }
  | { kind: 'command'; command: string }
  /** `from` is the allowed address that has redirected to it. */
  | { kind: 'fetch'; url: URL; from?: URL }
  /** Waits for or stops a command that was allowed when it started. */
  | { kind: 'job' }
  /** A tool of an MCP server. `readOnly` is the server's own claim. */
  | { kind: 'external'; readOnly: boolean }
  /** A subagent, whose own calls are judged one by one. */
  | { kind: 'agent' }
  /** Nothing but the agent's own state or the person. */
  | { kind: 'bookkeeping' };

/** What a file tool is about to do. */
export interface ProposedEdit {
  /** Absolute. */
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
}

export interface Question {
  question: string;
  options: string[];
}

/** All that a tool may use of the loop and the host. */
export interface ToolContext {
  workspace: Workspace;
  shell: Shell;
  signal: AbortSignal;
  /** The most characters that one result may hold. */
  outputLimit: number;
  /** Whether the model can be shown images. */
  takesImages: boolean;
  /** False for a file (relative to the workspace) that a deny rule hides from listings and searches. */
  mayRead: (path: string) => boolean;
  /** The outcome for a redirect that may not be followed. */
  judgeRedirect: (url: URL, from: URL) => Promise<Outcome | undefined>;
  /** The proxy through which an address is reached, if any. */
  proxyTo: (url: URL) => Promise<{ agent: Agent; destroy(): void } | undefined>;
  /** The hash of each file as this agent last knew it, by path from the workspace. */
  seen: ReadonlyMap<string, string>;
  /** What a person has typed in a file (an absolute path) and not saved. */
  unsavedText: (path: string) => string | undefined;
  /** The edit that a person was shown for this call. */
  approved?: ProposedEdit;
  /** Masks secrets, as is done to all that the model is told. */
  redact: (text: string) => string;
  /** Shows a person a running command's output. */
  onOutput: (text: string) => void;
  keepOutput: Keep | undefined;
  /** Tells the user, and the model below the result. The guard judges the result without it. */
  warn: (message: string) => void;
  writeTodos: (todos: Todo[]) => Outcome;
  completeStep: (step: string, evidence: Evidence) => Outcome;
  reportBlocker(reason: string): Outcome;
  delegate: (prompt: string) => Promise<Outcome>;
  ask: (question: Question) => Promise<Outcome>;
  enterPlanMode: () => Outcome;
  submitPlan: (plan: string) => Promise<Outcome>;
}

export interface Tool<Args = unknown> {
  name: string;
  aliases: string[];
  description: string;
  schema: z.ZodType<Args>;
  /** Arguments that other agents' tools take, and that can be dropped without harm. */
  ignores?: string[];
  /** Turns other agents' arguments into ours, in place. */
  translate?(fields: Record<string, unknown>): void;
  /** Told to the model in place of what `schema` would give. */
  parameters?: Record<string, unknown>;
  /** Such a tool exists only where a person is watching. */
  needsPerson?: boolean;
  /** Another tool without which this one is useless or a trap, and so does not exist. */
  needs?: string;
  access(args: Args): Access;
  /** The call in a few words for people: its command, path or pattern. */
  subject(args: Args): string;
  /** For file tools: the edit that `run` would make now. Throws where `run` would fail. */
  propose?(args: Args, context: ToolContext): ProposedEdit;
  /** A thrown error becomes an `error` outcome with its message, or `cancelled` once the signal has fired. */
  run(args: Args, context: ToolContext): Outcome | Promise<Outcome>;
}

/** Infers a tool's argument type from its schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

export const ok = (text: string): Outcome => ({ kind: 'ok', text });
export const failed = (text: string): Outcome => ({ kind: 'error', text });
