// All use of Amazon's libraries. It is bundled apart, so it shares no class with the rest.
import type { Agent } from 'node:http';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { Sha256 } from '@smithy/core/checksum';
import { loadConfig } from '@smithy/core/config';
import { EventStreamCodec } from '@smithy/core/event-streams';
import { SignatureV4 } from '@smithy/signature-v4';
import { isObject, parseJson } from '../../protocol/json';
import type { Credential, Outgoing } from '../credentials';
import type { Environment } from '../variables';
import type { Decoder } from '../wire';

type Identity = Awaited<ReturnType<ReturnType<typeof defaultProvider>>>;
type Message = ReturnType<EventStreamCodec['decode']>;

/** The limit of the event-stream format. A greater length is a sign of damage. */
const MAX_MESSAGE_BYTES = 24 * 2 ** 20;
/** What each exception in a stream would be as a response. Any other is the server's fault. */
const STATUSES: Record<string, number> = {
  validationexception: 400,
  accessdeniedexception: 403,
  resourcenotfoundexception: 404,
  modeltimeoutexception: 408,
  throttlingexception: 429,
  modelnotreadyexception: 429,
  serviceunavailableexception: 503,
};

const setIn = (env: Environment, name: string): string | undefined => env[name]?.trim() || undefined;

/** The files are read anew each time, since a login may have rewritten them. */
function profileIn(env: Environment): Parameters<typeof loadConfig>[1] & { ignoreCache: true } {
  return {
    profile: setIn(env, 'AWS_PROFILE'),
    filepath: setIn(env, 'AWS_SHARED_CREDENTIALS_FILE'),
    configFilepath: setIn(env, 'AWS_CONFIG_FILE'),
    ignoreCache: true,
  };
}

export function profileRegion(env: Environment): Promise<string | undefined> {
  return loadConfig<string | undefined>(
    {
      environmentVariableSelector: () => undefined,
      configFileSelector: ({ region }) => region,
      default: undefined,
    },
    profileIn(env),
  )();
}

/** Keys in the environment win over a profile, as in the AWS CLI. The library's own chain has it the other way. */
async function identityIn(env: Environment, region: string, httpsAgent?: Agent): Promise<Identity> {
  const accessKeyId = setIn(env, 'AWS_ACCESS_KEY_ID');
  const secretAccessKey = setIn(env, 'AWS_SECRET_ACCESS_KEY');
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: setIn(env, 'AWS_SESSION_TOKEN') };
  const clientConfig = { requestHandler: { httpsAgent } };
  const options = {
    ...profileIn(env),
    clientConfig,
    parentClientConfig: { region: () => Promise.resolve(region) },
  };
  return defaultProvider(options)();
}

export async function awsCredential(region: string, env: Environment, proxy?: Agent): Promise<Credential> {
  const credentials = await identityIn(env, region, proxy);
  const signer = new SignatureV4({ service: 'bedrock', region, credentials, sha256: Sha256 });

  async function sign({ url, headers, body }: Outgoing): Promise<Record<string, string>> {
    const { protocol, hostname, host, pathname: path, searchParams } = url;
    const query = Object.fromEntries(searchParams);
    const request = { method: 'POST', protocol, hostname, path, query, headers: { ...headers, host }, body };
    return (await signer.sign(request)).headers;
  }

  const { secretAccessKey, sessionToken, expiration } = credentials;
  return { sign, secrets: [secretAccessKey, sessionToken ?? []].flat(), expires: expiration?.getTime() };
}

/** Turns Amazon's binary event stream into the server-sent events that Anthropic's own server sends. */
export function eventStreamDecoder(): Decoder {
  const codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  );
  let rest: Buffer = Buffer.alloc(0);
  return (piece) => {
    rest = Buffer.concat([rest, piece]);
    const events: unknown[] = [];
    try {
      // A message begins with its length.
      while (rest.length >= 4) {
        const length = rest.readUInt32BE();
        if (length > MAX_MESSAGE_BYTES) throw new Error(`a message of ${length} bytes`);
        if (length > rest.length) break;
        events.push(...eventsOf(codec.decode(rest.subarray(0, length))));
        rest = rest.subarray(length);
      }
    } catch (error) {
      events.push(failure('', `the event stream is damaged (${String(error)})`));
    }
    return events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  };
}

function eventsOf({ headers, body }: Message): unknown[] {
  const header = (name: string): string => (headers[name]?.type === 'string' ? headers[name].value : '');
  const text = Buffer.from(body).toString();
  const json = parseJson(text);
  const { bytes, message, Message } = isObject(json) ? json : {};
  if (header(':message-type') === 'error') return [failure(header(':error-code'), header(':error-message'))];
  const type = header(':exception-type') || header(':event-type');
  if (/exception$/i.test(type) || header(':message-type') === 'exception')
    return [failure(type, message ?? Message ?? text)];
  return type === 'chunk' && typeof bytes === 'string'
    ? [JSON.parse(Buffer.from(bytes, 'base64').toString())]
    : [];
}

function failure(type: string, message: unknown): object {
  return { type: 'error', error: { type, message, code: STATUSES[type.toLowerCase()] ?? 500 } };
}
