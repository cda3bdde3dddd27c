import { join } from 'node:path';
import type { Argv } from './process-groups';
import { READ_ONLY_FILES, READ_ONLY_FOLDERS, type Confinement, type Mechanism } from './sandbox-confinement';
import { ancestorsIn } from './sandbox-hidden';

/** Only named services are reachable, as others (launchd, Apple events) start programs outside the sandbox. */
const BASE = `(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl
  (literal "/dev/null" "/dev/zero" "/dev/stdout" "/dev/stderr" "/dev/ptmx" "/dev/dtracehelper")
  (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.bsd.dirhelper"))`;

/** Of Unix sockets only the name resolver's, since Docker's and the like are a way out. */
const NETWORK = `(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SecurityServer" "com.apple.trustd.agent" "com.apple.networkd"
  "com.apple.ocspd" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))`;

export function seatbelt({ root, writable, hidden, temporary, network }: Confinement): Mechanism {
  // Paths go in as parameters, so that no file name can be read as a rule.
  const parameters: string[] = [];
  const filter = (kind: 'subpath' | 'literal', path: string): string => {
    const name = `PATH_${parameters.length}`;
    parameters.push(`${name}=${path}`);
    return `(${kind} (param "${name}"))`;
  };
  const open = [root, temporary, ...writable].map((path) => filter('subpath', path));
  const closed = [...READ_ONLY_FOLDERS, ...READ_ONLY_FILES].map((name) =>
    filter('subpath', join(root, name)),
  );
  const unseen = hidden.map((path) => filter('subpath', path));
  const pinned = ancestorsIn([root, ...writable], hidden).map((path) => filter('literal', path));
  // The last rule that matches wins.
  const profile = [
    BASE,
    ...(network ? [NETWORK] : []),
    `(allow file-write* ${open.join(' ')})`,
    `(deny file-write* ${closed.join(' ')} ${filter('literal', join(root, '.git'))})`,
    // A rule without a filter would deny everything.
    ...(unseen.length > 0 ? [`(deny file-read* file-write* ${unseen.join(' ')})`] : []),
    ...(pinned.length > 0 ? [`(deny file-write-unlink ${pinned.join(' ')})`] : []),
  ].join('\n');
  const argv: Argv = [
    '/usr/bin/sandbox-exec',
    '-p',
    profile,
    ...parameters.flatMap((text) => ['-D', text]),
    '--',
  ];
  return {
    prefix: () => argv,
    tmpdir: temporary,
    offline: 'have no network, not even localhost',
    remedy: 'Seatbelt cannot start inside another sandbox. Run Headway outside it, or turn the sandbox off.',
  };
}
