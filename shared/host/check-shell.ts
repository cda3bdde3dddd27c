import type { Config } from '../config/schema';
import { Shell } from '../workspace/shell';

/** Gives `work` a shell for the checks, in the sandbox if the user asked for one, and ends its processes afterwards. */
export async function withCheckShell<Value>(
  { root, env, config }: { root: string; env: NodeJS.ProcessEnv; config: Config },
  work: (shell: Shell) => Promise<Value>,
): Promise<Value> {
  const { passEnv, checkTimeout: defaultTimeout } = config;
  const sandbox = config.sandbox.enabled
    ? await (await import('../workspace/sandbox')).openSandbox(config.sandbox, { root, env })
    : undefined;
  const shell = new Shell({ root, env, passEnv, defaultTimeout, sandbox });
  try {
    return await work(shell);
  } finally {
    await shell.close();
    await sandbox?.close();
  }
}
