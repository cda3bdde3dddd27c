import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { connectServers } from '../../shared/tools/mcp';
import { folderWith } from '../support/folder';

const file = (path) => fileURLToPath(new URL(path, import.meta.url));
const EVERYTHING = file('../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');

export const node = (...args) => ({ command: process.execPath, args });
export const everything = node(EVERYTHING, 'stdio');
export const awkward = (...args) => node(file('awkward.mjs'), ...args);

/** Call inside `describe`. Whatever is started is ended after its test. */
export function useServers() {
  const endings = [];
  afterEach(async () => {
    for (const end of endings.splice(0).reverse()) await end();
  });

  async function connect(config, { env = {}, signal = undefined, root = folderWith() } = {}) {
    const servers = await connectServers(config, {
      root,
      env: { ...process.env, ...env },
      passEnv: [],
      signal,
    });
    endings.push(servers.close);
    const find = (name) => servers.tools.find((tool) => tool.name === `mcp__s__${name}`);
    const defaults = { signal: new AbortController().signal, outputLimit: 30_000, takesImages: false };
    const call = (name, args = {}, context = {}) => find(name).run(args, { ...defaults, ...context });
    return { ...servers, root, find, call };
  }

  async function everythingOverHttp() {
    const execArgv = ['--import', new URL('loopback.mjs', import.meta.url).href];
    const child = fork(EVERYTHING, ['streamableHttp'], { execArgv, stdio: 'ignore' });
    endings.push(() => child.kill('SIGKILL'));
    const [{ address, port }] = await once(child, 'message');
    return { url: `http://${address}:${port}/mcp`, child };
  }

  return { connect, everythingOverHttp };
}
