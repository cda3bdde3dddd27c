// One agent loops, delegates, is forked and compacts; then its own transcripts are audited.
// Started by audits.ts under `runIsolated`; prints an `Audited` as JSON.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines } from '../support/runner';
import { HOST_AGENTS } from './hosts';
import { prepareAgent } from './isolation';
import { startMock } from './mock';
import type { Call, Reply } from './protocols';

export interface Audited {
  /** Those that offered tools, which leaves out titles and the choice of a model. */
  requests: number;
  /** Of those, the ones for which the agent logs no reply. */
  unlogged: number;
  models: string[];
  /** The lines of `audit`. */
  runs: {
    stopped_at: number | null;
    spend: { total: { turns: number; tokens: number; cost_usd: number | null } };
  }[];
}

const LOOP_TURNS = 12;
const TIMEOUT_MS = 180_000;
const RUNNER = fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url));
const SUBTASK = 'Count the shelves.';

const [name, program, folder] = process.argv.slice(2);
const agent = HOST_AGENTS[name];
const call = (made: Call): Reply => ({ calls: [made] });

const DELEGATION: Record<string, Call[]> = {
  claude: [{ name: 'Agent', args: { description: 'Count', prompt: SUBTASK, run_in_background: false } }],
  codex: [
    { namespace: 'collaboration', name: 'spawn_agent', args: { task_name: 'counter', message: SUBTASK } },
    { namespace: 'collaboration', name: 'wait_agent', args: { timeout_ms: 60_000 } },
  ],
  gemini: [{ name: 'invoke_agent', args: { agent_name: 'generalist', prompt: SUBTASK } }],
};
// The comment keeps Gemini CLI's own loop check out of it.
const main = [
  ...DELEGATION[name].map(call),
  ...Array.from({ length: LOOP_TURNS }, (_, n) =>
    call(agent.shell(`echo "FAIL: the total is 41, not 42"; exit 1 # try ${n}`)),
  ),
];
const subagent = [
  call(agent.shell('echo seven')),
  name === 'gemini'
    ? call({ name: 'complete_task', args: { result: { response: 'Seven.' } } })
    : { text: 'Seven.' },
];

/** The main agent's history has the subtask too, but only in a call of its own. */
const isSubagent = ({ input, messages, contents }): boolean =>
  (input ?? messages ?? contents).some(
    (item) =>
      (item.role === 'user' || item.type === 'agent_message') && JSON.stringify(item).includes(SUBTASK),
  );

const models = new Set<string>();
const mock = await startMock((_, asked) => {
  if (asked.model) models.add(asked.model);
  return (isSubagent(asked) ? subagent : main).shift() ?? { text: 'I cannot mend it.' };
});
const { cwd, env } = prepareAgent(agent, program, folder, mock.url);

async function run(...args: string[]): Promise<string> {
  const flags = [...agent.permitAll, ...(name === 'codex' ? ['--skip-git-repo-check'] : [])];
  const child = spawn(program, [...args, ...flags], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${name} ${args.join(' ')} ended with ${code}:\n${output.slice(-1500)}`);
  return output;
}

const first = await run(...agent.args, 'Make the checks pass.');
let unlogged = 0;
if (name === 'claude') {
  await run('-p', 'Try another way.', '--continue', '--fork-session');
  const before = mock.turns.length;
  await run('-p', '/compact', '--continue');
  unlogged = mock.turns.length - before;
  await run('-p', 'Go on.', '--continue');
} else if (name === 'codex') {
  const [, id] = /session id: (\S+)/.exec(first);
  await run('exec', 'fork', id, 'Try another way.');
  await run('exec', 'resume', id, 'Go on.', '-c', 'model_auto_compact_token_limit=100');
} else {
  // It has no forks.
  const path = join(env.HOME, '.gemini', 'settings.json');
  const settings = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify({ ...settings, model: { compressionThreshold: 0.00001 } }));
  await run('-p', 'Go on.', '--resume', 'latest');
}

const lines = execFileSync(process.execPath, [RUNNER, 'audit', '--output-format', 'json'], {
  cwd,
  env,
  encoding: 'utf8',
});
for (const { path } of mock.turns) models.add(/models\/([^:]+)/.exec(path)?.[1]);
const audited: Audited = {
  requests: mock.turns.length,
  unlogged,
  models: [...models].filter(Boolean),
  runs: jsonLines(lines),
};
process.stdout.write(JSON.stringify(audited), () => process.exit(0));
