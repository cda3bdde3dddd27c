import type { McpServer } from '../../config/extensions';
import { looksSecret } from '../../workspace/secrets';

const REFERENCE = /\$\{(\w+)\}/g;

/** Fills in each `${NAME}`. Throws for one that is not set. */
export function expanded(
  values: Record<string, string> | undefined,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const fill = (key: string, value: string): string =>
    value.replace(REFERENCE, (_, name: string) => {
      const found = env[name];
      if (found === undefined) throw new Error(`${key} needs the variable ${name}, which is not set.`);
      return found;
    });
  return Object.fromEntries(Object.entries(values ?? {}).map(([key, value]) => [key, fill(key, value)]));
}

/** The credentials among a server's variables and headers, whether written out or filled in. */
export function secretsOf(server: McpServer, env: NodeJS.ProcessEnv): string[] {
  return Object.entries({ ...server.env, ...server.headers }).flatMap(([key, written]) => {
    const value = written.replace(REFERENCE, (_, name: string) => env[name] ?? '');
    const isSecret = /authorization$|^cookie$/i.test(key) || looksSecret(key.replaceAll('-', '_'), value);
    return isSecret ? [value.replace(/^(Bearer|Basic|Token)\s+/i, '')] : [];
  });
}
