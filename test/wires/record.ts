// Leads one client through one case. Started by run.ts under `runIsolated`; writes a `Recording` as JSON.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { HEADWAY } from '../bench/peers/headway';
import { prepareAgent } from '../hosts/isolation';
import { type Agent, PEERS } from '../hosts/peers';
import { writeFiles } from '../support/folder';
import { ANSWER, FILES, IMAGE, type Program, type Recorded, type Sdk, TASK } from './case';
import { CASES } from './cases';

export interface Recording {
  requests: Recorded[];
  /** Why the client did not reach the answer. */
  failure?: string;
}

const TIMEOUT_MS = 180_000;
/** Otherwise Claude Code returns results in the order in which the calls happen to end. */
const ONE_CALL_AT_A_TIME = { CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY: '1' };
/** A PNG of one pixel. */
const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

// `place` is the program, or the folder of the libraries. Headway is the client before the first.
const [name, position, place, folder, ...variant] = process.argv.slice(2);
const { headway, clients, path, reply, aside } = CASES.find((it) => it.name === name);
const client = [headway, ...clients][Number(position)];
const agent: Agent = 'peer' in client ? PEERS[client.peer] : { ...HEADWAY, args: [], env: () => ({}) };

const requests: Recorded[] = [];
const server = createServer(async (request, response) => {
  const { url, method, headers } = request;
  const body = await text(request);
  const [pathname] = url.split('?');
  const isTurn = method === 'POST' && path.test(pathname);
  if (isTurn) requests.push({ url, headers: headers as Recorded['headers'], body: JSON.parse(body) });
  const calls = requests.length === 1 ? Object.keys(FILES).map(agent.read) : [];
  const answer = isTurn ? reply(calls) : aside?.(pathname);
  response.writeHead(answer ? 200 : 404, answer?.headers).end(answer?.bytes);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const setUp: Agent = {
  ...agent,
  // A case that gives an environment gives all of it: a cloud's variables replace the vendor's.
  env: (url) => ({ ...(client.env ?? agent.env)(url), ...ONE_CALL_AT_A_TIME }),
  files: client.files ?? agent.files,
};
const { cwd, env, start } = prepareAgent(setUp, place, folder, origin);
writeFiles(cwd, { ...FILES, [IMAGE]: Buffer.from(DOT, 'base64') });

async function runSdk(sdk: Sdk) {
  Object.assign(process.env, env);
  // A bare name is looked up from the module that imports it.
  const loader = join(place, 'load.mjs');
  writeFileSync(loader, 'export const load = (specifier) => import(specifier);\n');
  const { load } = await import(pathToFileURL(loader).href);
  await sdk.talk(load, origin);
}

async function runProgram({ flags }: Program) {
  const child = start(TASK, [...agent.permitAll, ...flags(origin), ...variant]);
  const [out, errors, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (code !== 0 || !out.includes(ANSWER)) throw new Error(`Exit ${code}. ${(out + errors).slice(-1500)}`);
}

function finish(failure?: string) {
  const recording: Recording = { requests, failure };
  writeFileSync(join(folder, 'recording.json'), JSON.stringify(recording, null, 2));
  process.exit(0);
}

setTimeout(() => finish('It did not end in time.'), TIMEOUT_MS);
await ('talk' in client ? runSdk(client) : runProgram(client)).catch((error) => finish(String(error.stack)));
finish();
