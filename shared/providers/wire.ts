import * as z from 'zod';
import type { Config } from '../config/schema';
import type { Account } from './accounts/account';
import type { Credentials } from './credentials';
import type { ReplyDraft } from './draft';
import type { Framing } from './framing';
import type { Offer, ProtocolName } from '../protocol/providers';
import type { Capabilities, ModelRequest } from './provider';
import type { Environment } from './variables';

/**
 * `echo_reasoning`: every assistant message carries `reasoning_content`. `no_reasoning`: none carries any reasoning.
 * `new_limit_name`: the output limit is `max_completion_tokens`. `no_extras`: no cache markers or other optional fields.
 */
export type Quirk = 'echo_reasoning' | 'no_reasoning' | 'new_limit_name' | 'no_extras';

export interface Endpoint extends Pick<
  Config,
  | 'maxOutputTokens'
  | 'streamTimeout'
  | 'contextWindow'
  | 'headers'
  | 'temperature'
  | 'topP'
  | 'reasoningEffort'
> {
  provider: ProtocolName;
  model: string;
  baseUrl: string;
  apiKey: string | undefined;
  /** Set for a company account. */
  account?: Offer & Pick<Account, 'wrap'>;
  /** In place of `apiKey`, for one that expires. They outlast a connection. */
  credentials?: Credentials;
  /** The user named no protocol, so a server that asks for another gets it. */
  mayChangeProtocol?: boolean;
  /** What the server has shown, by refusing a request, that it needs. */
  quirks?: readonly Quirk[];
  /** For the proxy variables. */
  env: Environment;
}

/** Asks the configured server, at a path under the base URL. Undefined on any failure. */
export type Ask = (path: string, body?: object) => Promise<unknown>;

export interface ModelFacts extends Capabilities {
  contextWindow: number;
  thinks?: boolean;
  /** The server may drop part of an oversized prompt in silence. */
  truncates: boolean;
}

/** Takes a body piece by piece, and gives as much of its text as is complete. */
export type Decoder = (piece: Buffer) => string;

/** All that sets one protocol apart. Transport, errors and assembly are shared. */
export interface Wire {
  framing: Framing;
  /** For a successful response that is not text. */
  decoder?: (contentType: string) => Decoder | undefined;
  /** The path under the base URL, and the protocol's own headers. */
  route(endpoint: Endpoint): {
    path: string;
    query?: Record<string, string>;
    headers: Record<string, string>;
  };
  /** For a protocol in which the client sets the window. Requests wait for it, and `body` is given it. */
  inspect?(endpoint: Endpoint, ask: Ask): Promise<ModelFacts>;
  body(request: ModelRequest, endpoint: Endpoint, facts?: ModelFacts): object;
  /** Takes in one event of a stream, or the whole reply of a server that does not stream. */
  read(event: unknown, draft: ReplyDraft): void;
}

// Fields of an event. Servers write "nothing" as null, as an empty string or by leaving the field out.
// A wire's schemas are lazy, so that the first request does not wait for them.
export const maybeText = z.string().nullish();
export const maybeNumber = z.number().nonnegative().nullish().catch(undefined);
