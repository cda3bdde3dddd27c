// The overview gets pasted into bug reports, so it hides more than a run does: also what merely may be a secret.
import { headerSecrets } from '../../shared/config/headers';
import type { Config } from '../../shared/config/schema';
import { isObject } from '../../shared/protocol/json';
import { namedSecrets, secretsOf } from '../../shared/tools/mcp/settings';
import { REDACTED, redactor } from '../../shared/workspace/secrets';

/** Names a variable, and so gives nothing away. */
const REFERENCE = /^(\w+ )?\$(\w+|\{\w+(:-)?\})$/;
/** Such as the key in the path of a hosted server's address. */
const LONG_TOKEN = /(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]*[a-z\d]{20}[\w-]*/gi;
const QUERY_VALUE = /(:\/\/\S*\?)(\S+)/g;
/** Settings that hold command lines or addresses. */
const FREE_FORM = /^(apiKeyCommand|baseUrl|checks|hooks|mcpServers|permissions)\b/;

export interface Mask {
  text: (text: string) => string;
  /** `key` is dotted. */
  value: (key: string, value: unknown) => unknown;
}

const hidden = (text: string): string => (text === '' || REFERENCE.test(text) ? text : REDACTED);

export function maskFor(config: Config, env: NodeJS.ProcessEnv, root: string): Mask {
  const text = redactor(env, [
    ...headerSecrets(config.headers),
    ...Object.values(config.mcpServers).flatMap((server) => secretsOf(server, env, root)),
  ]);
  const word = (written: string, before = ''): string =>
    namedSecrets([before, written])
      .filter(Boolean)
      .reduce((rest, secret) => rest.replaceAll(secret, () => hidden(secret)), text(written))
      .replace(
        QUERY_VALUE,
        (_, start: string, query: string) => start + query.replace(/(?<==)[^&]+/g, hidden),
      )
      .replace(LONG_TOKEN, REDACTED);
  const value = (key: string, it: unknown, before?: unknown): unknown => {
    if (Array.isArray(it)) return it.map((item, at) => value(key, item, it[at - 1]));
    if (isObject(it))
      return Object.fromEntries(
        Object.entries(it).map(([name, item]) => [name, value(`${key}.${name}`, item)]),
      );
    if (typeof it !== 'string') return it;
    if (/^(headers|mcpServers\.[\w-]+\.(env|headers))\./.test(key)) return hidden(it);
    return FREE_FORM.test(key)
      ? word(it, key.endsWith('.args') && typeof before === 'string' ? before : '')
      : text(it);
  };
  return { text, value };
}
