// Plain descriptors: loading Node's streams would take a fifth of a call's time.
import { readSync, writeSync } from 'node:fs';
import { pause } from '../../shared/journal/lock';
import { codeOf } from '../../shared/protocol/errors';
import { parseJson } from '../../shared/protocol/json';
import { type Fields, fieldsOf } from './signal';

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_SILENCE_MS = 2000;

interface Bindings {
  binding: (name: 'pipe_wrap') => { Pipe: new (type: number) => { open: (descriptor: number) => void } };
}

/** Opening a descriptor as a pipe is the one way to make its reads return at once without a stream. */
function unblockInput(): void {
  try {
    if (process.platform !== 'win32')
      new ((process as unknown as Bindings).binding('pipe_wrap').Pipe)(0).open(0);
  } catch {
    // Reads then wait, and the host's own timeout is the limit.
  }
}

function parsed(chunks: Buffer[]): Fields | undefined {
  const value = parseJson(Buffer.concat(chunks).toString().trim());
  return value === undefined ? undefined : fieldsOf(value);
}

/** Does not wait for the end of the input, since a host may leave it open. */
export function readPayload(): Fields {
  unblockInput();
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(256 * 1024);
  let total = 0;
  for (let heard = Date.now(); Date.now() - heard < MAX_SILENCE_MS;) {
    let length: number;
    try {
      length = readSync(0, buffer, 0, buffer.length, null);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      pause(1);
      continue;
    }
    if (length === 0) break;
    heard = Date.now();
    total += length;
    // The rest is still read, so that the host does not meet a closed pipe.
    if (total > MAX_BYTES) continue;
    chunks.push(Buffer.from(buffer.subarray(0, length)));
    const mayBeWhole = /\}\s*$/.test(buffer.toString('latin1', Math.max(0, length - 16), length));
    const payload = mayBeWhole && parsed(chunks);
    if (payload) return payload;
  }
  if (total === 0)
    throw new Error('there is no input. This is the command that an agent runs; see hook --help.');
  const payload = total <= MAX_BYTES && parsed(chunks);
  if (!payload) throw new Error('the input is not JSON of at most 32 MiB.');
  return payload;
}

export function say(descriptor: 1 | 2, line: string): void {
  try {
    writeSync(descriptor, `${line}\n`);
  } catch {
    // The host has gone.
  }
}
