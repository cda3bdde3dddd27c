import { existsSync, mkdirSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../protocol/errors';
import type { Argv } from './process-groups';
import { programFolders } from './process-launch';
import { READ_ONLY_FILES, READ_ONLY_FOLDERS, type Confinement, type Mechanism } from './sandbox-confinement';
import { ancestorsIn, isUnder } from './sandbox-hidden';
import { openLoopback, type Loopback } from './sandbox-loopback';

// No --die-with-parent, which would end `server &` with its call, and no --new-session: commands have no
// terminal, and ending their process group must end the sandbox's first process, and so all the others.
const ISOLATION = ['--unshare-user-try', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];
/** Where container engines keep sockets in the home folder. */
const HOME_SOCKET_FOLDERS = ['.docker/run', '.docker/desktop', '.colima', '.lima', '.rd'];
const SOCKET_VARIABLES = ['DOCKER_HOST', 'CONTAINER_HOST', 'SSH_AUTH_SOCK'];

/** The real paths of those that exist. */
const resolved = (paths: string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))),
];
const bind = (flag: string, paths: string[]): string[] => paths.flatMap((path) => [flag, path, path]);

function findProgram(name: string, { env, root, writable }: Confinement): string | undefined {
  // It runs unconfined, so it must not be a file that a command can replace.
  return resolved(programFolders(env.PATH).map((folder) => join(folder, name))).find(
    (path) => !isUnder([root, ...writable], path),
  );
}

function findBubblewrap(confinement: Confinement): string {
  const program = findProgram('bwrap', confinement);
  if (program) return program;
  throw new UsageError(
    'The sandbox needs bubblewrap, and no bwrap is on the PATH outside the writable folders. ' +
      'Install it (apt-get install bubblewrap, or dnf install bubblewrap), or turn the sandbox off.',
  );
}

/** A read-only mount does not stop a connection to a socket, so the usual ones are covered up. */
function hiddenSockets({ env, home, root, writable }: Confinement): { folders: string[]; sockets: string[] } {
  const folders = resolved(['/run', '/var/run', ...HOME_SOCKET_FOLDERS.map((name) => join(home, name))]);
  const named = SOCKET_VARIABLES.map((name) => env[name]?.replace(/^unix:\/\//, '') ?? '');
  const sockets = resolved(named)
    .filter((path) => statSync(path).isSocket())
    .filter((path) => isUnder([root, ...writable], path) || !isUnder([...folders, '/tmp'], path));
  return { folders, sockets };
}

/** The hidden paths that exist and would be seen, without those inside another. */
function toCover({ hidden, root, writable }: Confinement): string[] {
  const seen = resolved(hidden).filter(
    (path) =>
      isUnder([root, ...writable], path) ||
      !isUnder(['/tmp'], path) ||
      writable.some((folder) => isUnder([path], folder)),
  );
  return seen.filter(
    (path) =>
      !isUnder(
        seen.filter((other) => other !== path),
        path,
      ),
  );
}

export function bubblewrap(confinement: Confinement): Mechanism {
  const { root, writable, temporary, scripts, network } = confinement;
  const program = findBubblewrap(confinement);
  let loopback: Loopback | undefined;
  const placeholders = new Set<string>();
  const inRoot = (names: string[]): string[] => names.map((name) => join(root, name));

  /** Only what exists can be mounted, so a missing folder is made, and removed at the end. */
  const reserve = (path: string): void => {
    try {
      mkdirSync(path);
      placeholders.add(path);
    } catch {
      // It exists, or there is no repository, or the workspace is read-only for commands too.
    }
  };

  const prefix = (): Argv => {
    inRoot(READ_ONLY_FOLDERS).forEach(reserve);
    const open = [...writable, root];
    const exposed = (names: string[]): string[] =>
      resolved(inRoot(names)).filter((path) => isUnder(open, path));
    const hidden = hiddenSockets(confinement);
    const git = exposed(['.git']);
    const covered = toCover(confinement);
    const folders = covered.filter((path) => statSync(path).isDirectory());
    const files = covered.filter((path) => !folders.includes(path));
    return [
      ...(loopback ? ([...loopback.enter, program] as const) : ([program] as const)),
      ...ISOLATION,
      ...(network || loopback ? [] : ['--unshare-net']),
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', temporary, '/tmp'],
      ...hidden.folders.flatMap((path) => ['--tmpfs', path]),
      // Under /run, NixOS has its programs, and systemd the name servers.
      ...bind('--ro-bind-try', ['/run/current-system', ...(network ? resolved(['/etc/resolv.conf']) : [])]),
      ...bind('--bind', open),
      ...bind('--bind', ancestorsIn(open, covered)),
      ...bind('--ro-bind-try', confinement.outputs ? [confinement.outputs] : []),
      // As a mount point, .git cannot be moved aside for another.
      ...git.flatMap((path) => bind(statSync(path).isDirectory() ? '--bind' : '--ro-bind', [path])),
      ...bind('--ro-bind', exposed([...READ_ONLY_FOLDERS, ...READ_ONLY_FILES])),
      ...[...hidden.sockets, ...files].flatMap((path) => ['--ro-bind', '/dev/null', path]),
      ...folders.flatMap((path) => ['--tmpfs', path]),
      ...bind('--ro-bind', [scripts]),
      ...folders.flatMap((path) => ['--remount-ro', path]),
      ...['--chdir', root, '--'],
    ];
  };

  const dropLoopback = (): void => {
    loopback?.close();
    loopback = undefined;
  };

  // A setuid bubblewrap confines where users may have no namespace of their own, and so none to share.
  const shareLoopback = async (works: () => Promise<boolean>): Promise<void> => {
    const nsenter = findProgram('nsenter', confinement);
    loopback = nsenter === undefined ? undefined : await openLoopback(program, nsenter);
    if (loopback && !(await works())) dropLoopback();
  };

  const cleanUp = (): void => {
    dropLoopback();
    for (const path of placeholders) {
      try {
        rmdirSync(path);
      } catch {
        // The user has put something in it.
      }
    }
  };

  return {
    prefix,
    cleanUp,
    tmpdir: '/tmp',
    shareLoopback,
    get offline() {
      return loopback
        ? 'have no network but a localhost that only they share'
        : 'have no network (each has a localhost of its own, so start a server and its client in one command)';
    },
    remedy:
      'Bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows ' +
      'them; elsewhere see the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone. ' +
      'A container must allow them too.',
  };
}
