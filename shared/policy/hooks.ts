import type { HookEvent } from '../config/extensions';
import type { Config } from '../config/schema';
import { messageOf } from '../protocol/errors';
import { commandEnvironment } from '../workspace/environment';
import { DRAIN_SECONDS } from '../workspace/process-command';
import { ProcessGroups } from '../workspace/process-groups';
import { findInterpreter } from '../workspace/process-launch';
import { within } from '../workspace/within';
import { quoted } from './decision';
import { type HookAnswer, readAnswer } from './hook-answer';
import { namesToTell, sourceOf } from './hook-names';

const DEFAULT_TIMEOUT = 60;
const MAX_OUTPUT_BYTES = 1_000_000;

export interface HookOptions {
  hooks: Config['hooks'];
  root: string;
  env: NodeJS.ProcessEnv;
  passEnv: string[];
}

export interface Hook {
  command: string;
  timeout?: number;
  /** The names under which it is asked about a tool, in turn. */
  told: string[];
}

function matches(matcher: string | undefined, name: string): boolean {
  if (!matcher || matcher === '*') return true;
  const isList = /^[\w\s,|-]+$/.test(matcher);
  if (isList) return matcher.split(/[,|]/).some((item) => item.trim() === name);
  // Claude Code looks for an expression anywhere in a name, so it does that for the names that are its own.
  return new RegExp(/^([A-Z]|mcp__)/.test(name) ? matcher : `^(?:${matcher})$`).test(name);
}

/** Runs the user's hooks: a JSON object goes in on stdin, and the exit code and output answer. */
export class Hooks {
  private readonly groups = new ProcessGroups();
  private readonly sources = new Map<string, string>();

  constructor(private readonly options: HookOptions) {}

  /** `names` are a tool's name and aliases; other events have none. */
  select(event: HookEvent, names: string[]): Hook[] {
    return (this.options.hooks[event] ?? []).flatMap(({ matcher, toolNames, hooks }) => {
      const matched = names.filter((name) => matches(matcher, name));
      if (names.length > 0 && matched.length === 0) return [];
      const [ours, ...aliases] = names;
      const theirs = aliases.find((alias) => matched.includes(alias));
      return hooks.map((hook) => {
        if (toolNames === 'claude') return { ...hook, told: [theirs ?? aliases[0] ?? names].flat() };
        if (toolNames || !ours || !theirs) return { ...hook, told: names.slice(0, 1) };
        const isNamed = !matched.includes(ours) || matcher?.includes(theirs);
        const source = this.source(hook.command);
        const told = isNamed ? namesToTell(source, theirs, ours) : namesToTell(source, ours, theirs);
        // Only a gate is worth asking twice.
        return { ...hook, told: event === 'PreToolUse' ? told : told.slice(0, 1) };
      });
    });
  }

  private source(command: string): string {
    const source = this.sources.get(command) ?? sourceOf(command, this.options.root);
    this.sources.set(command, source);
    return source;
  }

  /** Asks under the second name unless the first drew a refusal. What the first answer said stands. */
  async ask(hook: Hook, input: { hook_event_name: HookEvent }, signal: AbortSignal): Promise<HookAnswer> {
    const under = (name?: string): Promise<HookAnswer> =>
      this.run(hook, { ...input, ...(name && { tool_name: name }) }, signal);
    const [usual, other] = hook.told;
    const first = await under(usual);
    if (!other || first.block || first.halt || signal.aborted) return first;
    const second = await under(other);
    return {
      block: second.block,
      halt: second.halt,
      context: first.context ?? second.context,
      permission: second.permission === 'ask' ? 'ask' : (first.permission ?? second.permission),
      updatedInput: first.updatedInput ?? second.updatedInput,
      warning: first.warning ?? second.warning,
      failed: first.failed ?? second.failed,
    };
  }

  /** A hook that breaks or hangs only warns. */
  async run(
    { command, timeout = DEFAULT_TIMEOUT }: { command: string; timeout?: number },
    input: { hook_event_name: HookEvent },
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    const { root, env, passEnv } = this.options;
    const name = `The ${input.hook_event_name} hook ${quoted(command)}`;
    try {
      const hook = await this.groups.spawn([findInterpreter(env).path, '-c', command], {
        cwd: root,
        env: { ...commandEnvironment(env, passEnv), HEADWAY_PROJECT_DIR: root, CLAUDE_PROJECT_DIR: root },
        stdin: `${JSON.stringify(input)}\n`,
      });
      const [stdout, stderr] = [collect(hook.stdout), collect(hook.stderr)];
      const closed = new Promise((resolve) => hook.once('close', resolve));
      const code = await within(
        new Promise<number | null>((resolve) => hook.once('exit', resolve)),
        timeout,
        [signal],
      );
      if (typeof code === 'string') {
        await this.groups.end(hook);
        return code === 'timeout'
          ? { failed: true, warning: `${name} was ended after ${timeout} s and ignored.` }
          : {};
      }
      await within(closed, DRAIN_SECONDS, []);
      return readAnswer(name, input.hook_event_name, { code, stdout: stdout(), stderr: stderr() });
    } catch (error) {
      return { failed: true, warning: `${name} could not run: ${messageOf(error)}` };
    }
  }

  close(): Promise<void> {
    return this.groups.close();
  }
}

function collect(stream: NodeJS.ReadableStream): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on('data', (chunk: Buffer) => {
    if (bytes < MAX_OUTPUT_BYTES) chunks.push(chunk);
    bytes += chunk.length;
  });
  return () => Buffer.concat(chunks).toString().trim();
}
