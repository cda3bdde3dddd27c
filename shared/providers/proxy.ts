// The proxy variables, read as curl reads them.
import type { Agent } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { ProviderError } from './provider';
import type { Environment } from './variables';

export interface Proxy {
  url: URL;
  /** For messages: without credentials. */
  label: string;
}

/** An agent that one request at a time uses, so that giving up on it breaks no other. */
export interface Lease {
  agent: Agent;
  /** Keeps its connection for the next request. */
  release(): void;
  /** Also closes a connection that the proxy has not answered yet, which the request itself cannot reach. */
  destroy(): void;
}

const LOOPBACK = 'localhost,127.0.0.0/8,::1,0.0.0.0,::';
const idle = new Map<string, Lease>();

/** The proxy through which `target` is reached, if any. Throws if the one that applies cannot be used. */
export function proxyFor(target: URL, env: Environment): Proxy | undefined {
  const setting = lookUp(env, `${target.protocol.slice(0, -1)}_proxy`) ?? lookUp(env, 'all_proxy');
  if (!setting) return undefined;
  const exempt = `${LOOPBACK},${lookUp(env, 'no_proxy')?.value ?? ''}`.toLowerCase().split(/[\s,]+/);
  if (exempt.some((entry) => covers(entry, target))) return undefined;

  const { variable, value } = setting;
  const url = parse(value.includes('://') ? value : `http://${value}`);
  if (!url) {
    const hint = 'write http://HOST:PORT, and percent-encode any user name and password';
    throw new ProviderError(`The proxy in ${variable} is not a URL; ${hint}`, 'fatal');
  }
  const label = `${url.protocol}//${url.host} (${variable})`;
  if (/^https?:$/.test(url.protocol)) return { url, label };
  const hint = `use an http:// or https:// proxy, or add ${target.hostname} to NO_PROXY`;
  throw new ProviderError(`The proxy ${label} is of an unsupported kind; ${hint}`, 'fatal');
}

export async function leaseAgent({ url }: Proxy, target: URL): Promise<Lease> {
  const key = `${target.origin} ${url.href}`;
  const kept = idle.get(key);
  idle.delete(key);
  if (kept) return kept;
  const closing = new AbortController();
  const options = { keepAlive: true, signal: closing.signal };
  const agent =
    target.protocol === 'https:'
      ? new (await import('https-proxy-agent')).HttpsProxyAgent(url, options)
      : new (await import('http-proxy-agent')).HttpProxyAgent(url, options);
  const lease: Lease = {
    agent,
    release: () => (idle.has(key) ? lease.destroy() : void idle.set(key, lease)),
    destroy: () => closing.abort(),
  };
  return lease;
}

function lookUp(env: Environment, name: string): { variable: string; value: string } | undefined {
  return [name, name.toUpperCase()]
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? '' }))
    .find(({ value }) => value !== '');
}

function parse(text: string): URL | undefined {
  try {
    const url = new URL(text);
    decodeURIComponent(`${url.username}:${url.password}`);
    // An unescaped `/`, `?` or `#` in a password would make the credentials pass for the host.
    return (url.pathname + url.search + url.hash).includes('@') ? undefined : url;
  } catch {
    return undefined;
  }
}

/** An entry is `*`, a domain with all under it, an address or a CIDR range, with or without a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (target.port || (target.protocol === 'https:' ? '443' : '80'))) return false;
  const host = target.hostname.replace(/^\[|[\].]$/g, '');
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*?\.|\.$/g, '');
  return domain !== '' && `.${host}`.endsWith(`.${domain}`);
}

function inRange(address: string, range: string): boolean {
  const [, base = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const width = isIP(base) === 6 ? 128 : 32;
  const prefix = Number(bits ?? width);
  if (!isIP(base) || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(base, prefix, familyOf(base));
  return list.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
