// From what someone typed or pasted to the base URLs that it may mean.
import { isIP } from 'node:net';

/** Servers print the address that they listen on, but not every system can connect to these. */
const LOOPBACK_FOR = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['[::]', '[::1]'],
]);
const ENDPOINT = /\/(chat\/completions|completions|responses|models)$/;
const LOCAL_NAME = /^[^.]+$|\.(localhost|local|lan|internal)$/;

/** A name on the internet gets https, so that a key never crosses it in the clear unasked. */
function withScheme(text: string): string {
  if (/^[a-z][\w+.-]*:\//i.test(text) || !URL.canParse(`http://${text}`)) return text;
  const { hostname, port } = new URL(`http://${text}`);
  const isNear = isIP(hostname) !== 0 || LOCAL_NAME.test(hostname);
  return `${isNear && port !== '443' ? 'http' : 'https'}://${text}`;
}

/** The likeliest first. They differ only by a closing /v1. None if it is no address. */
export function baseUrlsFor(typed: string): string[] {
  const text = withScheme(typed.trim());
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return [];
  const url = new URL(text);
  url.hostname = LOOPBACK_FOR.get(url.hostname) ?? url.hostname;
  const { search } = url;
  const whole = url.pathname.replace(/\/+$/, '');
  const path = whole.replace(ENDPOINT, '');
  const other = path.endsWith('/v1') ? path.slice(0, -'/v1'.length) : `${path}/v1`;
  const server = new URL('/', url).href.slice(0, -1);
  return (whole === '' ? [other, path] : [path, other]).map((it) => server + it + search);
}
