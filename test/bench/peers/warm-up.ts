// Runs the harness's own code before the clock starts, so that compiling it is not billed to a fast agent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMock } from '../../hosts/mock';

const PATHS = ['/v1/chat/completions', '/v1/messages', '/v1/responses', '/scripted:streamGenerateContent'];
const ROUNDS = 25;
const SETTLE_MS = 50;

export async function warmUp() {
  const mock = await startMock(() => ({ calls: [{ name: 'warm', args: {} }] }));
  const body = JSON.stringify({ stream: true, tools: [{}], padding: 'x'.repeat(5000) });
  for (let round = 0; round < ROUNDS; round++)
    for (const path of PATHS) {
      const [response] = await once(request(mock.url + path, { method: 'POST' }).end(body), 'response');
      await once(response.resume(), 'end');
    }
  mock.close();
  await once(spawn('true'), 'close');
  await sleep(SETTLE_MS);
}
