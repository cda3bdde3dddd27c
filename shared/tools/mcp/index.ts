// Built as dist/mcp.cjs, with its own copy of what it imports: no class may cross this boundary.
import type { Config } from '../../config/schema';
import { messageOf } from '../../protocol/errors';
import { commandEnvironment } from '../../workspace/environment';
import { ProcessGroups } from '../../workspace/process-groups';
import { Secrets } from '../../workspace/secrets';
import type { Tool } from '../tool';
import { Connection } from './connection';
import { HttpTransport } from './http';
import { MAX_SERVER_NAME } from './names';
import type { ServerTransport } from './session';
import { launchOf, secretsOf } from './settings';
import { StdioTransport } from './stdio';
import { toolsOf } from './tools';

interface ServerOptions {
  root: string;
  env: NodeJS.ProcessEnv;
  passEnv: string[];
  signal?: AbortSignal;
}

export interface Servers {
  tools: Tool[];
  warnings: string[];
  /** Values to redact. */
  secrets: string[];
  close(): Promise<void>;
}

/** Never rejects: a server that cannot be used becomes a warning. */
export async function connectServers(
  servers: Config['mcpServers'],
  { root, env, passEnv, signal }: ServerOptions,
): Promise<Servers> {
  const groups = new ProcessGroups();
  const secrets = Object.values(servers).flatMap((server) => secretsOf(server, env, root));
  const hidden = new Secrets(env, secrets);
  const redact = (text: string): string => hidden.redact(text);

  // In the order of their names, so that the prompt does not depend on which server is quicker.
  const byName = Object.entries(servers).sort(([a], [b]) => (a < b ? -1 : 1));
  const attempts = await Promise.all(
    byName.map(async ([name, server]) => {
      try {
        if (name.length > MAX_SERVER_NAME) throw new Error(`Its name is over ${MAX_SERVER_NAME} characters.`);
        const launch = launchOf(server, env, root);
        if (launch.problems.length > 0) throw new Error(launch.problems.join(' '));
        const [program, ...args] = launch.argv;
        const newTransport = (): ServerTransport =>
          program === undefined
            ? new HttpTransport(launch.url, launch.headers)
            : new StdioTransport(groups, [program, ...args], hidden, {
                cwd: launch.cwd,
                env: { ...commandEnvironment(env, passEnv), ...launch.env },
              });
        const connection = await Connection.open(name, newTransport, server.timeout, signal);
        connection.warnings.push(...launch.warnings.map((text) => `The MCP server "${name}": ${text}`));
        return connection;
      } catch (error) {
        return redact(`The MCP server "${name}" is left out. ${messageOf(error)}`);
      }
    }),
  );
  const connections = attempts.filter((attempt) => typeof attempt !== 'string');
  return {
    tools: toolsOf(connections, redact),
    warnings: attempts.flatMap((attempt) =>
      typeof attempt === 'string' ? attempt : attempt.warnings.map(redact),
    ),
    secrets,
    async close() {
      await Promise.all(connections.map((connection) => connection.close()));
      await groups.close();
    },
  };
}
