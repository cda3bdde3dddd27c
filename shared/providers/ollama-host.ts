import { UsageError } from '../protocol/errors';
import { PROTOCOLS } from '../protocol/providers';

/** A server listens on these, but not every system can connect to them. */
const LOOPBACK_FOR = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['[::]', '[::1]'],
]);

/** OLLAMA_HOST as a URL. Like Ollama, takes a host, a port or both, with or without a scheme and a path. */
export function ollamaUrl(value: string): string {
  const own = new URL(PROTOCOLS.ollama.ownUrl);
  const text = value.replace(/^["']|["']$/g, '').trim();
  const [, scheme, address = '', path = ''] = /^(\w+:\/\/)?([^/]*)(.*)$/s.exec(text) ?? [];
  const isBareIpv6 = /^[\da-f]*(:[\da-f]*){2,}$/i.test(address);
  const host = isBareIpv6 ? `[${address}]` : address.replace(/^(?=:|$)/, own.hostname);
  // With a scheme, the port is the scheme's.
  const port = scheme || /:\d+$/.test(host) ? '' : `:${own.port}`;
  const written = text === 'ollama.com' ? `https://${text}` : `${scheme ?? 'http://'}${host}${port}${path}`;
  if (!/^https?:/i.test(written) || !URL.canParse(written)) {
    throw new UsageError('OLLAMA_HOST must be a host, host:port, or an http:// or https:// URL.');
  }
  const url = new URL(written);
  url.hostname = LOOPBACK_FOR.get(url.hostname) ?? url.hostname;
  return url.href.replace(/\/$/, '');
}
