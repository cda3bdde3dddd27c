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

const DEFAULT_TIMEOUT = 60;
const MAX_OUTPUT_BYTES = 1_000_000;

export interface HookOptions {
  hooks: Config['hooks'];
  root: string;
  env: NodeJS.ProcessEnv;
  passEnv: string[];
}

function matches(matcher: string | undefined, names: string[]): boolean {
  if (!matcher || matcher === '*' || names.length === 0) return true;
  const pattern = new RegExp(`^(?:${matcher})$`);
  return names.some((name) => pattern.test(name));
}

/** Runs the user's hooks: a JSON object goes in on stdin, and the exit code and output answer. */
export class Hooks {
  private readonly groups = new ProcessGroups();

  constructor(private readonly options: HookOptions) {}

  /** `names` are a tool's name and aliases; other events have none. */
  select(event: HookEvent, names: string[]): { command: string; timeout?: number }[] {
    return (this.options.hooks[event] ?? []).flatMap(({ matcher, hooks }) =>
      matches(matcher, names) ? hooks : [],
    );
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
        env: { ...commandEnvironment(env, passEnv), HEADWAY_PROJECT_DIR: root },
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
        return code === 'timeout' ? { warning: `${name} was ended after ${timeout} s and ignored.` } : {};
      }
      await within(closed, DRAIN_SECONDS, []);
      return readAnswer(name, input.hook_event_name, { code, stdout: stdout(), stderr: stderr() });
    } catch (error) {
      return { warning: `${name} could not run: ${messageOf(error)}` };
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
