import type { Offer } from '../../protocol/providers';
import type { CredentialSource } from '../credentials';
import type { Environment } from '../variables';
import type { Endpoint, Wire } from '../wire';

/** How a cloud serves a vendor's protocol. */
export interface Account {
  baseUrl: string;
  /** As the cloud names it. */
  model: string;
  /** The vendor's wire with the cloud's paths, headers and body. */
  wrap: (wire: Wire) => Wire;
  /** For when there is no key. A gateway that signs in by itself needs none. */
  signIn: CredentialSource | undefined;
}

/** `baseUrl` is empty unless the user gave one. Throws a `UsageError` that names what is missing. */
export type OpenAccount = (
  choice: Pick<Endpoint, 'model' | 'baseUrl' | 'apiKey'> & { offer: Offer },
  env: Environment,
) => Account | Promise<Account>;

export function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** One part of a path. The clouds' model names hold `:` and `@`, which their SDKs leave as they are. */
export function segment(text: string): string {
  return text.replace(/[^:@]+/g, encodeURIComponent);
}

/** Anthropic's own headers, with the key as a cloud takes it. */
export function cloudHeaders(claude: Wire, endpoint: Endpoint): Record<string, string> {
  return { ...claude.route({ ...endpoint, apiKey: undefined }).headers, ...bearer(endpoint.apiKey) };
}
