// Plays one run against the built command, in a fresh repository and HOME.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';
import { jsonLines } from '../support/runner';
import type { Run } from './script';

const execute = promisify(execFile);
const IGNORED = ['node_modules', 'target', 'Cargo.lock', '.pytest_cache', '*.class', '*.o', '*.log', 'var'];
const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n';

export interface Playing {
  runner: string;
  guard: 'enforce' | 'off';
  journal: string;
  env: NodeJS.ProcessEnv;
}

export const readEvents = (journal: string) => jsonLines(readFileSync(journal, 'utf8'));

export async function play(run: Run, { runner, guard, journal, env: programs }: Playing) {
  let count = 0;
  const api = createServer((request, response) =>
    run.serve ? run.serve(request, response, count++) : response.writeHead(404).end(),
  );
  await once(api.listen(0, '127.0.0.1'), 'listening');
  const API_URL = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const model = await startModelServer(({ toolsOff }, turn) => {
    const call = toolsOff ? undefined : run.calls[turn - 1];
    return call ? { calls: [call] } : { text: run.limit ? 'It still fails.' : 'The task is done.' };
  });
  const HOME = folderWith({ '.gitconfig': GIT_CONFIG });
  const env = {
    ...process.env,
    ...programs,
    HOME,
    TMPDIR: folderWith(),
    API_URL,
    npm_config_registry: API_URL,
  };
  const cwd = folderWith({ '.gitignore': IGNORED.join('\n'), ...run.files });
  try {
    const setup = `git init -q; git add .; git commit -qm Start\n${run.setup ?? ''}`;
    await execute('bash', ['-ec', setup], { cwd, env });
    const args = [runner, run.task, '--model', 'scripted', '--base-url', `${model.url}/v1`];
    args.push('--permission-mode', 'bypass', '--guard', guard, '--journal', journal, '--exit-zero');
    await execute(process.execPath, [...args, '--output-format', 'json'], { cwd, env });
    return readEvents(journal);
  } finally {
    api.close();
    await model.close();
  }
}

/** What the guard would have done in each journal. */
export async function audit(runner: string, journals: string[]) {
  const args = [runner, 'audit', ...journals, '--output-format', 'json'];
  return jsonLines((await execute(process.execPath, args, { maxBuffer: Infinity })).stdout);
}
