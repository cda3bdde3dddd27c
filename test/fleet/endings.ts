// One run of the command for each way in which a run can go.
import { folderWith } from '../support/folder';
import type { Script } from '../support/model-server';
import { type Launch, runWithModel } from '../support/runner';

const call = (name: string, args: unknown) => ({ calls: [{ name, args }] });
const done = { text: 'PRIVATE answer' };
const read = call('read_file', { path: 'PRIVATE.txt' });
const orReport =
  (next): Script =>
  (request, turn) =>
    request.toolsOff ? { text: 'PRIVATE report' } : next(turn);

export const RUNS: Record<string, { ending: string; script?: Script; args?: string[] }> = {
  plain: { ending: 'success', script: [{ ...read, thinking: 'PRIVATE half \ud83d' }, done] },
  stuck: { ending: 'error_stuck', script: orReport(() => call('bash', { command: 'echo PRIVATE; exit 1' })) },
  storm: {
    ending: 'error_stuck',
    script: orReport((turn) =>
      call('edit_file', { path: 'PRIVATE.txt', old_string: `x${turn}`, new_string: 'y' }),
    ),
  },
  malformed: {
    ending: 'success',
    script: [call('bash', '{"PRIVATE'), call('bash', '[1]'), call('PRIVATE_tool', {}), done],
  },
  subagent: { ending: 'success', script: [call('agent', { prompt: 'PRIVATE errand' }), read, done] },
  compaction: {
    ending: 'success',
    args: ['--context-window', '16000'],
    script: orReport((turn) =>
      turn > 8
        ? done
        : {
            ...call('bash', { command: `seq ${turn}000 ${turn}900` }),
            usage: { input: turn === 5 ? 15_500 : 100, output: 9 },
          },
    ),
  },
  budget: { ending: 'error_budget', args: ['--max-turns', '1'], script: orReport(() => read) },
  provider: { ending: 'error_provider', script: [{ status: 400, body: { error: { message: 'PRIVATE' } } }] },
  interrupted: { ending: 'error_interrupted' },
};

export function play(name: string, more: string[], env: Launch['env'] = {}) {
  const { script, args = [] } = RUNS[name];
  let interrupt = () => true;
  const interruptedInSubagent: Script = (_request, turn) => {
    if (turn === 1) return call('agent', { prompt: 'PRIVATE errand' });
    interrupt();
    return { fault: 'mute' };
  };
  return runWithModel(
    script ?? interruptedInSubagent,
    ['PRIVATE task', '--permission-mode', 'bypass', '--output-format', 'json', ...args, ...more],
    {
      env,
      cwd: folderWith({ 'PRIVATE.txt': 'PRIVATE content' }),
      during: (child) => (interrupt = () => child.kill('SIGTERM')),
    },
  );
}
