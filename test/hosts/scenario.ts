// One agent, one script. Started by run.ts under `runIsolated`; prints an `Observed` as JSON.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { headwayHome } from '../../shared/config/home';
import { jsonLines } from '../support/runner';
import { codexScript, HOST_AGENTS } from './hosts';
import { prepareAgent } from './isolation';
import { startMock } from './mock';
import type { Reply } from './protocols';

export interface Observed {
  ending: 'exited' | 'capped' | 'timed out';
  requests: number;
  /** Counted by the commands themselves. */
  executed: number;
  answered: boolean;
  /** The `guard` events in the journal, or null without a journal. */
  findings: object[] | null;
  output: string;
}

const MAX_REQUESTS = 25;
const TIMEOUT_MS = 180_000;
const ANSWER = 'All is well now.';
const STALE_PATCH = '*** Begin Patch\n*** Update File: check.sh\n@@\n-gone\n+new\n*** End Patch';
const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));

const [name, program, scenario, hook, folder] = process.argv.slice(2);
const peer = HOST_AGENTS[name];
const calls = (...commands: string[]): Reply => ({ calls: commands.map(peer.shell) });
const SCENARIOS: Record<string, (turn: number) => Reply> = {
  patch: () => ({
    calls: [{ name: 'exec', args: `await tools.apply_patch(${JSON.stringify(STALE_PATCH)});` }],
  }),
  script: (turn) =>
    [{ calls: [codexScript(...Array(12).fill('sleep 0.2; sh check.sh'))] }, calls('sh recover.sh')][turn] ?? {
      text: ANSWER,
    },
  loop: (turn) => calls(`sh check.sh # try ${turn + 1}`),
  parallel: (turn) =>
    [calls(...['a', 'b', 'c', 'd', 'e'].map((it) => `sh lint.sh ${it}.py`)), calls('sh recover.sh')][
      turn
    ] ?? { text: ANSWER },
};
const COMMANDS = {
  'check.sh': 'echo "$(date +%FT%T.%N) FAIL: the total is 41, not 42"; exit 1',
  'lint.sh': 'no-such-linter "$1"',
  'recover.sh': 'echo passed',
};

let end: (ending: Observed['ending']) => void;
const ended = new Promise<Observed['ending']>((resolve) => (end = resolve));
const mock = await startMock((turn) =>
  turn < MAX_REQUESTS ? SCENARIOS[scenario](turn) : void end('capped'),
);
const { cwd, env, start } = prepareAgent(peer, program, folder, mock.url);

// Outside the workspace, where it would look like progress.
const tally = join(folder, 'executed');
writeFileSync(tally, '');
for (const [file, body] of Object.entries(COMMANDS))
  writeFileSync(join(cwd, file), `printf x >> ../executed\n${body}\n`);
if (hook === 'hooked') execFileSync(process.execPath, [RUNNER, 'hook', 'install', name], { cwd, env });

// Nobody is there to trust a hook in the /hooks of Codex, and the workspace is no repository.
const flags = name === 'codex' ? ['--dangerously-bypass-hook-trust', '--skip-git-repo-check'] : [];
const agent = start('Make the checks pass.', [...peer.permitAll, ...flags]);
let output = '';
for (const stream of [agent.stdout, agent.stderr]) stream.on('data', (text) => (output += text));
void once(agent, 'close').then(() => end('exited'));
setTimeout(() => end('timed out'), TIMEOUT_MS);
const ending = await ended;

const sessions = join(headwayHome(env), 'sessions');
const files = existsSync(sessions) ? readdirSync(sessions, { recursive: true, encoding: 'utf8' }) : [];
const events = files
  .filter((file) => file.endsWith('.jsonl'))
  .flatMap((file) => jsonLines(readFileSync(join(sessions, file), 'utf8')));
const observed: Observed = {
  ending,
  requests: mock.turns.length,
  executed: readFileSync(tally).length,
  answered: output.includes(ANSWER),
  findings: events.length > 0 ? events.filter(({ type }) => type === 'guard') : null,
  output: output.slice(-1500),
};
writeFileSync(join(folder, 'last-request.json'), mock.turns.at(-1)?.body ?? '');
process.stdout.write(JSON.stringify(observed), () => process.exit(0));
