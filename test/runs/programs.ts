// Finds the real programs. It needs the user's own HOME, where version managers and pip keep their settings.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROBES = {
  cargo: 'cargo --version',
  curl: 'curl --version',
  git: 'git --version',
  java: 'javac -version',
  make: 'make --version && cc --version',
  npm: 'npm --version',
  pip: 'python3 -m pip --version',
  pytest: 'python3 -m pytest --version',
  python: 'python3 --version',
  tsc: 'tsc --version',
};
export type Program = keyof typeof PROBES;

export const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function ask(command: string, env = {}) {
  const { status, stdout } = spawnSync(command, { shell: true, env: { ...process.env, ...env } });
  return status === 0 ? String(stdout).trim() : undefined;
}

/** The environment in which the programs work offline under any HOME, and those that are not there. */
export function findPrograms(wanted: Set<Program>) {
  // A version manager's shim does not work under another HOME, so the real folders come first.
  const python = ask('python3 -c "import sys; print(sys.executable)"');
  const rust = ask('rustc --print sysroot');
  const folders = [python && dirname(python), rust && join(rust, 'bin'), inProject('node_modules/.bin')];
  const env = {
    PATH: [dirname(process.execPath), ...folders, process.env.PATH].filter(Boolean).join(delimiter),
    LC_ALL: 'C',
    PYTHONPATH: inProject('.cache/runs/python'),
    PYTHONNOUSERSITE: '1',
    // Python takes an edit of the same size within one second for no edit, and would run the old bytecode.
    PYTHONDONTWRITEBYTECODE: '1',
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
    PIP_CONFIG_FILE: '/dev/null',
    PIP_NO_INDEX: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    CARGO_NET_OFFLINE: 'true',
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_fetch_retries: '0',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const isMissing = (program: Program) => ask(PROBES[program], env) === undefined;
  if (wanted.has('pytest') && isMissing('pytest'))
    ask('python3 -m pip install --target "$TARGET" pytest==9.0.3', { TARGET: env.PYTHONPATH });
  return { env, missing: [...wanted].filter(isMissing) };
}
