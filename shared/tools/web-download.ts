// One GET request, without cookies or credentials, within limits on size.
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import { codeOf } from '../protocol/errors';
import type { ToolContext } from './tool';

const MAX_MEBIBYTES = 5;
const MAX_BYTES = MAX_MEBIBYTES * 1024 * 1024;
const TOO_LARGE = `it is larger than ${MAX_MEBIBYTES} MiB`;
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
  'user-agent': 'Headway',
};
const DECOMPRESSORS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

/** The connection lasts until `read` has ended. */
export async function request<T>(
  url: URL,
  { proxyTo, signal }: Pick<ToolContext, 'proxyTo' | 'signal'>,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  const proxy = await proxyTo(url);
  const get = url.protocol === 'https:' ? getHttps : getHttp;
  const outgoing = get(url, { headers: HEADERS, agent: proxy?.agent ?? false, signal });
  // A request that waits for its proxy does not heed the signal.
  const leaveProxy = (): void => proxy?.destroy();
  signal.addEventListener('abort', leaveProxy);
  try {
    return await read(
      await new Promise((resolve, reject) =>
        outgoing
          .on('response', resolve)
          .on('error', reject)
          .on('close', () => reject(new Error('the server closed the connection'))),
      ),
    );
  } finally {
    signal.removeEventListener('abort', leaveProxy);
    outgoing.destroy();
    leaveProxy();
  }
}

export async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  const encoding = response.headers['content-encoding']?.toLowerCase();
  if (!encoding || encoding === 'identity' || size === 0) return body;
  const decompress = DECOMPRESSORS.get(encoding);
  if (!decompress) throw new Error(`its compression, ${encoding}, is not supported`);
  return decompress(body, { maxOutputLength: MAX_BYTES }).catch((error: unknown) => {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new Error(TOO_LARGE) : error;
  });
}
