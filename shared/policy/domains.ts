// The patterns of web_fetch rules. They go through the same parser as addresses, so each host has one spelling.

export interface Domain {
  /** A host, `*.HOST` for all below it, or `*`. */
  host: string;
  /** Undefined for any. */
  port: number | undefined;
}

const MAX_PORT = 65_535;

/** Without trailing dots, and with an IPv4 address that is wrapped in IPv6 unwrapped. */
export function hostOf({ hostname }: URL): string {
  const [, high, low] = /^\[::ffff:(\w+):(\w+)\]$/.exec(hostname) ?? [];
  if (high && low) return new URL(`http://0x${high}${low.padStart(4, '0')}`).hostname;
  return hostname.replace(/(?<!\.)\.+$/, '');
}

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

/** Undefined unless it is `domain:HOST` or `domain:HOST:PORT`. */
export function parseDomain(pattern: string): Domain | undefined {
  const [, below = '', name, digits] =
    /^domain:\s*(\*\.)?(\*|\[[\da-f:.]+\]|[^\s*/\\:@?#,|]+)(?::(\d+))?$/i.exec(pattern) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (name === undefined || name.startsWith('.') || (port ?? 0) > MAX_PORT) return undefined;
  if (name === '*') return below ? undefined : { host: name, port };
  const address = `http://${name}`;
  return URL.canParse(address) ? { host: below + hostOf(new URL(address)), port } : undefined;
}
