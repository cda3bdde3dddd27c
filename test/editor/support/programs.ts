// Finds the programs that the editor tests need, and installs those that are missing.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT = resolve(fileURLToPath(import.meta.url), '../../../..');

const OWN_CODE_SERVER = join(PROJECT, '.cache/code-server');
const OWN_CHROMIUM = join(PROJECT, '.cache/chromium');

/** For the installers. Import this file before test/support/isolate, or they lose the user's proxy and mirrors. */
const USER_ENV = { ...process.env };

function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).filter(existsSync);
}

const works = (program: string, ...args: string[]) =>
  spawnSync(program, args, { stdio: 'ignore' }).status === 0;

/** True if it succeeded. Its output is shown. */
function install([program, ...args]: string[], env = {}) {
  console.error(`For the editor's tests: ${[program, ...args].join(' ')}`);
  return spawnSync(program, args, { stdio: ['ignore', 2, 2], env: { ...USER_ENV, ...env } }).status === 0;
}

/** Only where that asks for no password. */
function aptInstall(name: string) {
  const sudo = process.getuid() === 0 ? [] : ['sudo', '-n'];
  if (onPath('apt-get').length === 0 || (sudo.length > 0 && !works('sudo', '-n', 'true'))) return false;
  const apt = (...args: string[]) => install([...sudo, 'apt-get', '-qq', ...args]);
  // One unreachable source fails the update, while the others may still have the package.
  apt('update');
  return apt('install', '-y', name);
}

function lacking(why: string): never {
  throw new Error(`The editor's tests cannot run. ${why}`);
}

/** conda-forge's wrapper script joins its arguments into one, so its entry point is started directly. */
function inCondaPrefix(prefix: string) {
  const command = [join(prefix, 'bin/node'), join(prefix, 'share/code-server/out/node/entry.js')];
  if (!command.every(existsSync)) return undefined;
  // A package's record is written after its files, so an interrupted install has none.
  const isWhole = readdirSync(join(prefix, 'conda-meta')).some((name) => name.startsWith('code-server-'));
  return isWhole ? command : undefined;
}

function codeServer(): string[] {
  const named = process.env.HEADWAY_TEST_CODE_SERVER;
  if (named)
    return (
      inCondaPrefix(resolve(named)) ??
      lacking(`HEADWAY_TEST_CODE_SERVER is not a conda prefix with code-server: ${named}`)
    );
  const own = inCondaPrefix(OWN_CODE_SERVER);
  if (own) return own;
  const [program] = onPath('code-server');
  if (program) return inCondaPrefix(dirname(dirname(realpathSync(program)))) ?? [program];

  const otherwise = 'put code-server on the PATH, or name its conda prefix in HEADWAY_TEST_CODE_SERVER.';
  // micromamba's own set-up leaves a shell function and this variable.
  const micromamba = [...onPath('micromamba'), USER_ENV.MAMBA_EXE].find(Boolean);
  if (!micromamba)
    lacking(`They need code-server, and micromamba to install it. Install micromamba, ${otherwise}`);
  rmSync(OWN_CODE_SERVER, { recursive: true, force: true });
  const from = ['--override-channels', '--channel', 'conda-forge'];
  install([micromamba, 'create', '--quiet', '--yes', '--prefix', OWN_CODE_SERVER, ...from, 'code-server']);
  return (
    inCondaPrefix(OWN_CODE_SERVER) ??
    lacking(`micromamba could not install code-server. Fix what it says above, ${otherwise}`)
  );
}

function findChromium() {
  const apps = ['/Applications', join(userInfo().homedir, 'Applications')].flatMap((folder) =>
    ['Chromium', 'Google Chrome'].map((name) => join(folder, `${name}.app/Contents/MacOS`, name)),
  );
  const own = (existsSync(OWN_CHROMIUM) ? readdirSync(OWN_CHROMIUM, { recursive: true }) : [])
    .map((path) => join(OWN_CHROMIUM, path))
    .filter((path) => /^(chrome-headless-shell|headless_shell)$/.test(basename(path)));
  // On Ubuntu the program may be a stub that asks for a snap.
  return [...onPath('chromium', 'chromium-browser', 'google-chrome'), ...apps, ...own].find((program) =>
    works(program, '--version'),
  );
}

function playwrightInstall() {
  const cli = join(PROJECT, 'node_modules/playwright-core/cli.js');
  const command = [process.execPath, cli, 'install', '--only-shell', 'chromium'];
  return install(command, { PLAYWRIGHT_BROWSERS_PATH: OWN_CHROMIUM });
}

function chromium(): string {
  const named = process.env.HEADWAY_TEST_CHROMIUM;
  if (named) return existsSync(named) ? named : lacking(`HEADWAY_TEST_CHROMIUM names no file: ${named}`);
  return (
    findChromium() ||
    (aptInstall('chromium') && findChromium()) ||
    (playwrightInstall() && findChromium()) ||
    lacking(
      'Neither apt nor Playwright gave a Chromium that starts. Install it or Chrome, or name one in HEADWAY_TEST_CHROMIUM.',
    )
  );
}

let found: { codeServer: string[]; chromium: string };

/** The command that starts code-server, and Chromium's path. Throws what to do if either cannot be had. */
export function editorPrograms() {
  if (process.platform === 'win32') lacking('They need Linux or macOS. On Windows, use WSL.');
  found ??= { codeServer: codeServer(), chromium: chromium() };
  if (onPath('ps').length === 0 && !aptInstall('procps')) lacking('They need ps. Install procps.');
  return found;
}
