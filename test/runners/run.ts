// npm run test:runners [-- [--record] PATTERN...]: holds the reader against the test runners that are on the PATH.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { CASES, read, recording } from './cases';
import { PROJECTS } from './projects';

const { values, positionals } = parseArgs({
  options: { record: { type: 'boolean' } },
  allowPositionals: true,
});

const QUIET_DOTNET = {
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_NOLOGO: '1',
};

/** Where the command's program is installed, or nothing. */
function locate(command) {
  const program = command.split(' ').find((word) => !word.includes('='));
  const path = spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program], { encoding: 'utf8' }).stdout.trim();
  return path && realpathSync(path);
}

function run({ project, command }, program) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'runners-')));
  const [cwd, HOME] = [join(root, 'calc'), join(root, 'home')];
  try {
    mkdirSync(HOME);
    for (const [path, text] of Object.entries(PROJECTS[project])) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    // The project imports its runner from wherever that is installed.
    const modules = /^.*?\/node_modules/.exec(program)?.[0];
    if (modules) symlinkSync(modules, join(root, 'node_modules'));
    const { PATH, RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
    const env = { PATH, HOME, RUSTUP_HOME, GRADLE_USER_HOME: HOME, LANG: 'C.UTF-8', ...QUIET_DOTNET };
    return spawnSync('sh', ['-c', `exec 2>&1; ${command}`], { cwd, env, encoding: 'utf8' })
      .stdout.replaceAll(root, '')
      .replaceAll(`hostname="${hostname()}"`, 'hostname="host"')
      .replace(/(?:\.\.|\/[\w.-]+)(?:\/[\w.-]+)*\/(node_modules|lib\/python|bin\/python)/g, '/$1');
  } finally {
    rmSync(root, { recursive: true });
  }
}

for (const sample of CASES) {
  if (positionals.length > 0 && !positionals.some((pattern) => new RegExp(pattern).test(sample.name)))
    continue;
  const program = locate(sample.command);
  if (!program) {
    console.log(`NOT RUN  ${sample.name}`);
    continue;
  }
  const output = run(sample, program);
  if (values.record) writeFileSync(recording(sample), output);
  try {
    assert.deepEqual(await read(sample, output), sample.expected);
    console.log(`ok       ${sample.name}`);
  } catch (error) {
    console.log(`FAILED   ${sample.name}\n${error.message}\n${output}`);
    process.exitCode = 1;
  }
}
