export const REDACTED = '[REDACTED]';
/** Shorter values, such as `1` or `false`, would match all over ordinary text. */
const MIN_SECRET_LENGTH = 6;
/** The same for a part of a value: one of its lines, or the lone user name of a URL. */
const MIN_PART_LENGTH = 16;

const SECRET_NAME =
  /(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|API_?KEYS?|CREDENTIALS?|(ACCESS|PRIVATE)_?KEY)(_|$)|_(KEY|PASS|PWD|PAT|AUTH|COOKIE|WEBHOOK(_URL)?|CONNECTION_STRING)$|^IDENTITY_HEADER$/i;
/** Names of things about a secret, such as where it is kept. */
const HARMLESS_NAME =
  /_(FILE|PATH|DIR|NAME|TYPE|LIMIT|TTL|ENDPOINT)$|PUBLIC_KEY$|TOKEN_URL$|^AZURE_TOKEN_CREDENTIALS$/i;
/** Stand-ins for local servers. Hiding these words would garble the code that the model reads. */
const PLACEHOLDER =
  /^(password|postgres|secret|changeme|example|ollama|lm-studio|placeholder|unused|testing|default|required|enabled|disabled)$/i;
const URL_LOGIN = /:\/\/([^\s/:@]*)(?::([^\s/]+))?@/g;

function hasSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}

function credentialsInUrls(value: string): string[] {
  return [...value.matchAll(URL_LOGIN)].flatMap(([, user = '', password]) => {
    if (password === undefined) return user.length < MIN_PART_LENGTH ? [] : [user];
    return [`${user}:${password}`, password, percentDecoded(password)];
  });
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function looksSecret(name: string, value: string): boolean {
  return hasSecretName(name) || credentialsInUrls(value).length > 0;
}

/** The forms in which a value gets printed: whole, inside JSON, or line by line behind a prefix. */
function spellings(value: string): string[] {
  const whole = value.trim();
  const lines = whole.split(/\r?\n/);
  const telling = lines
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_PART_LENGTH && !line.startsWith('-----'));
  return [whole, lines.join('\n'), JSON.stringify(whole).slice(1, -1), ...telling];
}

/** The texts that must never be shown or stored. */
export class Secrets {
  private readonly values: string[];
  private readonly pattern: RegExp | undefined;

  constructor(env: NodeJS.ProcessEnv, extra: string[] = []) {
    const found = Object.entries(env).flatMap(([name, value = '']) => [
      ...(hasSecretName(name) ? [value] : []),
      ...credentialsInUrls(value),
    ]);
    // Longest first, so that a secret which begins with another goes whole.
    this.values = [...new Set([...found, ...extra].flatMap(spellings))]
      .filter((value) => value.length >= MIN_SECRET_LENGTH && !PLACEHOLDER.test(value))
      .sort((a, b) => b.length - a.length);
    // The mark matches itself, so that redacting twice changes nothing.
    const choices = [...this.values, REDACTED].map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.pattern = this.values.length > 0 ? new RegExp(choices.join('|'), 'g') : undefined;
  }

  redact(text: string): string {
    return this.pattern ? text.replace(this.pattern, REDACTED) : text;
  }

  /** How much of `text` can be redacted now, whatever follows it. The rest may be the start of a secret. */
  settledLength(text: string): number {
    if (!this.pattern) return text.length;
    const settled = Math.min(...this.values.map((value) => startOfUnfinished(value, text)));
    if (settled === text.length) return settled;
    for (const { index, 0: match } of text.matchAll(this.pattern)) {
      if (index + match.length > settled) return Math.min(index, settled);
    }
    return settled;
  }
}

function startOfUnfinished(secret: string, text: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, text.length - secret.length + 1);
  while (at !== -1 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at === -1 ? text.length : at;
}

/** Hides the values of secret-looking variables, and the `extra` values, such as a key from a keychain. */
export function redactor(env: NodeJS.ProcessEnv, extra: string[] = []): (text: string) => string {
  const secrets = new Secrets(env, extra);
  return (text) => secrets.redact(text);
}
