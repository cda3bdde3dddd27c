// From a server as it is written to what is started, with its variables filled in.
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { McpServer } from '../../config/extensions';
import { tryRead } from '../../workspace/files';
import { looksSecret } from '../../workspace/secrets';

/** A default may hold a reference of its own. */
const REFERENCE = /\$\{(\w+)(?::-((?:\$\{[^{}]*\}|[^}])*))?\}/g;
const SHELL = /(^|[\\/])(ba|da|k|z|a)?sh(\.exe)?$/;

type Variables = Record<string, string>;
type Missing = (name: string, reference: string) => string;

export interface Launch {
  /** Empty for an HTTP server. */
  argv: string[];
  cwd: string;
  env: Variables;
  url: string;
  headers: Variables;
  /** Why it cannot be started. */
  problems: string[];
  warnings: string[];
}

function expand(text: string, env: NodeJS.ProcessEnv, missing: Missing): string {
  return text.replace(REFERENCE, (reference, name: string, fallback: string | undefined) => {
    const value = typeof env[name] === 'string' ? env[name] : undefined;
    if (fallback !== undefined && !value) return expand(fallback, env, missing);
    return value ?? missing(name, reference);
  });
}

/** Where the script of `sh -c` is, or -1. */
function scriptIn(argv: string[]): number {
  const shell = argv.findIndex((word) => SHELL.test(word));
  const flag = argv.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return shell === -1 || flag === -1 ? -1 : flag + 1;
}

/** Starts nothing. */
export function launchOf(server: McpServer, env: NodeJS.ProcessEnv, root: string): Launch {
  const [problems, warnings] = [new Set<string>(), new Set<string>()];
  const fill = (key: string, text = ''): string =>
    expand(text, env, (name) => {
      problems.add(`${key} needs the variable ${name}, which is not set.`);
      return '';
    });
  const fillAll = (values: Variables = {}): Variables =>
    Object.fromEntries(Object.entries(values).map(([key, text]) => [key, fill(key, text)]));

  const envFile = server.envFile && resolve(root, fill('envFile', server.envFile));
  const saved = envFile ? tryRead(envFile) : undefined;
  if (envFile && !saved) problems.add(`Its envFile ${envFile} cannot be read.`);
  const own = { ...(parseEnv(new TextDecoder().decode(saved)) as Variables), ...fillAll(server.env) };

  const words = server.command === undefined ? [] : [fill('command', server.command), ...(server.args ?? [])];
  const script = scriptIn(words);
  const argv = words.map((word, at) =>
    // A shell fills in its own script, where a value that we pasted in would be run as code.
    at === 0 || at === script
      ? word
      : expand(word, { ...env, ...own }, (name, reference) => {
          // It may be meant for the server itself.
          warnings.add(`${name} is not set, so ${reference} stays in its args as written.`);
          return reference;
        }),
  );
  for (const [, name = ''] of words[script]?.matchAll(/\$\{(\w+)/g) ?? [])
    if (typeof env[name] === 'string') own[name] ??= env[name];

  const url = fill('url', server.url);
  if (server.url && problems.size === 0 && !(/^https?:/i.test(url) && URL.canParse(url)))
    problems.add('Once filled in, its url does not start with http:// or https://, or is no URL.');
  const [cwd, headers] = [resolve(root, fill('cwd', server.cwd)), fillAll(server.headers)];
  return { argv, cwd, env: own, url, headers, problems: [...problems], warnings: [...warnings] };
}

const isSecret = ([key, value]: readonly [string, string]): boolean =>
  /authorization$|^cookie$/i.test(key) || looksSecret(key.replaceAll('-', '_'), value);

/** The values that follow a secret's name in arguments or a URL: `--token X`, `KEY=X`, `Authorization: X`, `?key=X`. */
export function namedSecrets(words: string[]): string[] {
  const pairs = words.flatMap((word, at) => [
    ...(/^--?[\w-]+$/.test(word) ? [[word, words[at + 1] ?? ''] as const] : []),
    ...[
      ...word.matchAll(
        /(?<![\w-])([\w-]+)(?:=|:(?!\/\/) *|(?<=--[\w-]+) +)(?=((?:Bearer |Basic )?[^\s&#"']+))/g,
      ),
    ].map(([, key = '', value = '']) => [`_${key}`, value] as const),
  ]);
  return [
    ...pairs.filter(([key]) => isSecret([key, ''])).map(([, value]) => value),
    ...words.flatMap((word) => /:\/\/[^\s/:@]*:([^\s/]+)@/.exec(word)?.[1] ?? []),
  ];
}

/** The credentials that a server is given, whether written out or filled in. */
export function secretsOf(server: McpServer, env: NodeJS.ProcessEnv, root: string): string[] {
  const launch = launchOf(server, env, root);
  const written = [...(server.args ?? []), server.url].join(' ');
  return [
    ...Object.entries({ ...launch.env, ...launch.headers })
      .filter(isSecret)
      .map(([, value]) => value),
    // Hiding a plain word, as in `--auth browser`, would garble the code that the model reads.
    ...namedSecrets([...launch.argv, launch.url]).filter(
      (value) => !written.includes(value) || /^[^-$].*\d|^\d/.test(value),
    ),
  ].map((value) => value.replace(/^(Bearer|Basic|Token)\s+/i, ''));
}
