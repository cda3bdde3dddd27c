import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod';
import type { ProtocolName } from '../../shared/protocol/providers';
import { llamaProgram } from './llama';
import { CACHE, cleanEnv, freePort, withServer } from './programs';
import { defaultWeights } from './weights';

export interface Model {
  provider: ProtocolName;
  url: string;
  name: string;
  key?: string;
}

const Listing = z.object({ data: z.tuple([z.object({ id: z.string() })], z.unknown()) });

async function firstModelAt(url: string) {
  try {
    const response = await fetch(`${url.replace(/\/+$/, '')}/models`, {
      signal: AbortSignal.timeout(10_000),
    });
    return Listing.parse(await response.json()).data[0].id;
  } catch (cause) {
    throw new Error(
      `No model is listed at ${url}. Check HEADWAY_LIVE_URL (…/v1), or set HEADWAY_LIVE_MODEL.`,
      {
        cause,
      },
    );
  }
}

/** Calls `use` with the server that HEADWAY_LIVE_URL names, else with a llama.cpp that lives as long as the call. */
export async function withModel<T>(use: (model: Model) => Promise<T>) {
  const { HEADWAY_LIVE_URL: url, HEADWAY_LIVE_MODEL: name, HEADWAY_LIVE_GGUF: given } = process.env;
  if (url) return use({ provider: 'openai', url, name: name || (await firstModelAt(url)) });
  if (given && !existsSync(given)) throw new Error(`HEADWAY_LIVE_GGUF names no file: ${given}`);
  const program = await llamaProgram('llama-server');
  const weights = given ? realpathSync(given) : await defaultWeights();
  const port = String(await freePort());
  const origin = `http://127.0.0.1:${port}`;
  const args = [
    ...['--model', weights, '--host', '127.0.0.1', '--port', port, '--offline'],
    ...['--ctx-size', '8192', '--parallel', '1', '--cache-prompt', '--cache-ram', '0'],
    ...['--temp', '0.2', '--seed', '1', '--jinja'],
    // Threads that spin while they wait starve each other on a busy machine.
    ...['--poll', '0'],
    // Thinking would take minutes a turn.
    ...['--reasoning', 'off'],
  ];
  const server = {
    program,
    args,
    env: cleanEnv(CACHE),
    readyUrl: `${origin}/health`,
    log: 'llama-server.log',
  };
  return withServer(server, () =>
    use({ provider: 'openai', url: `${origin}/v1`, name: basename(weights, '.gguf') }),
  );
}
