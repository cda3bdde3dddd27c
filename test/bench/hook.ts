// One hook call against `node -e 0`, early in a session and after 5,000 calls. Run `npm run build` first.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { claude } from '../../headless/hook/dialects/claude';
import { handle } from '../../headless/hook/session';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { median } from './median';

const ROUNDS = 30;
const LIMIT = 1.5;
const command = [fileURLToPath(new URL('../../dist/headless-runner.cjs', import.meta.url)), 'hook', 'claude'];
const home = mkdtempSync(join(tmpdir(), 'hook-bench-'));
writeFileSync(join(home, 'config.json'), '{"guard":{"preset":"default"}}');

const payload = (event: string, n: number) => ({
  session_id: 'bench',
  cwd: home,
  hook_event_name: event,
  tool_name: 'Bash',
  tool_use_id: `call${n}`,
  tool_input: { command: `grep -rn value${n} src` },
  tool_response: {
    stdout: Array.from({ length: 25 }, (_, line) => `const value${n}_${line} = compute(${line});`).join('\n'),
  },
});

/** Of all children so far, on Linux. Its ticks are coarse, so only sums mean anything. */
function cpuTicks() {
  if (!existsSync('/proc/self/stat')) return NaN;
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return Number(fields[13]) + Number(fields[14]);
}

function timed(args: string[], input = '') {
  const [start, ticks] = [performance.now(), cpuTicks()];
  const { status, stderr } = spawnSync(process.execPath, args, { input, env: { HEADWAY_HOME: home } });
  if (status !== 0 || stderr.length > 0) throw new Error(`The call failed: ${stderr}`);
  return { ms: performance.now() - start, ticks: cpuTicks() - ticks };
}

const typicalMs = (runs) => median(runs.map(({ ms }) => ms));
const cpu = (runs) => runs.reduce((sum, { ticks }) => sum + ticks, 0);

let n = 0;
console.log('call  event        node, ms  hook, ms  ratio  by CPU time');
for (const first of [0, 5000]) {
  const place = { home, folder: join(home, 'hooks'), root: home, agent: 'claude', source: 'claude' };
  for (; n < first; n++)
    handle(claude.read(payload('PostToolUse', n)), {
      ...place,
      settings: DEFAULT_GUARD,
      startedAt: Date.now(),
    });
  const runs = { node: [], PreToolUse: [], PostToolUse: [] };
  for (; n < first + ROUNDS; n++) {
    runs.node.push(timed(['-e', '0']));
    for (const event of ['PreToolUse', 'PostToolUse'])
      runs[event].push(timed(command, JSON.stringify(payload(event, n))));
  }
  for (const event of ['PreToolUse', 'PostToolUse']) {
    const [bare, hook] = [typicalMs(runs.node), typicalMs(runs[event])];
    const figures = [
      bare.toFixed(1),
      hook.toFixed(1),
      (hook / bare).toFixed(2),
      (cpu(runs[event]) / cpu(runs.node)).toFixed(2),
    ];
    console.log(
      `${String(first).padEnd(6)}${event.padEnd(11)}${figures.map((figure) => figure.padStart(9)).join('')}`,
    );
    if (hook / bare > LIMIT) process.exitCode = 1;
  }
}
rmSync(home, { recursive: true });
