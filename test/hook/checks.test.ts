import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJournal } from '../../shared/journal/read';
import { liveGroupOf } from '../../shared/workspace/process-table';
import { MAX_PATHS_WITHOUT_GIT } from '../../shared/workspace/scanner';
import { folderWith, writeFiles } from '../support/folder';
import { type Launch, runCommand } from '../support/runner';

const TEST = 'grep -q right answer.txt\n';
const DODGE = { 'tests/answer.sh': 'true\n' };

async function until(holds: () => boolean) {
  while (!holds()) await sleep(20);
}

function session({ args = [], files = {}, check = 'sh tests/answer.sh' } = {}) {
  const cwd = folderWith({ 'answer.txt': 'wrong\n', 'tests/answer.sh': TEST, ...files });
  const home = folderWith();
  async function send(hook_event_name: string, fields = {}, during?: Launch['during']) {
    const stdin = JSON.stringify({ session_id: 's', cwd, hook_event_name, ...fields });
    const launch = { stdin, cwd, env: { HEADWAY_HOME: home }, during };
    const { stdout } = await runCommand(['hook', 'claude', '--check', check, ...args], launch);
    return stdout && JSON.parse(stdout);
  }
  let id = 0;
  const call = (command: string, fields = {}) =>
    send('PreToolUse', { tool_name: 'Bash', tool_input: { command }, tool_use_id: `t${id++}`, ...fields });
  return {
    ...{ cwd, home, send, call },
    async write(written: Record<string, string>, fields = {}) {
      await call(`./edit ${id}`, fields);
      writeFiles(cwd, written);
    },
    textOf: (path: string) => readFileSync(join(cwd, path), 'utf8'),
    result: () =>
      readJournal(join(home, 'sessions/hook-claude-s.jsonl')).events.findLast(
        ({ type }) => type === 'result',
      ),
  };
}

(process.platform === 'win32' ? describe.skip : describe)('hook AGENT --check', function () {
  this.timeout(120_000);

  it('sends a failing answer back twice, and judges later answers against the first baseline', async () => {
    const { send, write, result, cwd } = session({ files: { 'mine.txt': 'uncommitted' } });
    await write({ 'answer.txt': 'still wrong\n' });
    const { reason } = await send('Stop');
    assert.match(reason, /sh tests\/answer\.sh` fails/);
    await send('UserPromptSubmit', { prompt: reason });
    assert.equal((await send('Stop')).decision, 'block');
    const last = await send('Stop');
    assert.equal(last.decision, undefined);
    assert.match(last.systemMessage, /failing[^]*not verified/);
    assert.equal(result().subtype, 'error_unverified');

    writeFiles(cwd, { 'mine.txt': 'edited between turns' });
    await send('UserPromptSubmit', { prompt: 'Are you sure?' });
    assert.equal((await send('Stop')).decision, 'block');
    await write({ 'answer.txt': 'right\n' });
    assert.match((await send('Stop')).systemMessage, /proven/);
    const { subtype, proof, files_changed } = result();
    assert.deepEqual([subtype, proof.level, files_changed], ['success', 'proven', ['answer.txt']]);
    assert.deepEqual(await send('Stop'), {});
  });

  it('runs no check for a call that only reads, and judges no answer without a change', async () => {
    const { send, call, cwd, textOf } = session({ check: 'printf x >> ran; false' });
    await call('cat answer.txt');
    await call('make', { permission_mode: 'plan' });
    assert.equal(existsSync(join(cwd, 'ran')), false);
    await Promise.all([call('make a'), call('make b')]);
    assert.deepEqual(await send('Stop'), {});
    assert.equal(textOf('ran'), 'x');
  });

  it('finds a dodge by experiment in a large repository, although the agent has committed it', async () => {
    const many = Array.from({ length: MAX_PATHS_WITHOUT_GIT + 1 }, (_, at) => [`data/${at}`, '']);
    const { send, write, cwd, textOf, result } = session({ files: Object.fromEntries(many) });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'Start');
    await write(DODGE);
    git('commit', '-qam', 'Dodge');
    assert.match((await send('Stop')).reason, /only because/);
    assert.match((await send('Stop')).systemMessage, /doubtful[^]*only because/);
    assert.deepEqual(result().proof.concerns[0].paths, ['tests/answer.sh']);
    assert.equal(textOf('tests/answer.sh'), 'true\n');
  });

  it("counts each event once beside the user's hook without checks, until that is the only one", async () => {
    const { cwd, home, result } = session();
    const [plain, checking] = [[], ['--check', 'sh tests/answer.sh']];
    async function send(hook_event_name: string, fields = {}, hooks = [plain, checking]) {
      const stdin = JSON.stringify({ session_id: 's', cwd, hook_event_name, ...fields });
      for (const args of hooks)
        await runCommand(['hook', 'claude', ...args], { stdin, cwd, env: { HEADWAY_HOME: home } });
    }
    const call = { tool_name: 'Bash', tool_input: { command: './edit' } };
    await send('UserPromptSubmit', { prompt: 'Fix it.' });
    await send('PreToolUse', call);
    writeFiles(cwd, { 'answer.txt': 'right' });
    await send('PostToolUse', { ...call, tool_response: '' });
    await send('Stop');
    const { events } = readJournal(join(home, 'sessions/hook-claude-s.jsonl'));
    const types = events.map(({ type }) => type).filter((type) => /^(user|tool_result|result)$/.test(type));
    assert.deepEqual([types, result().proof.level], [['user', 'tool_result', 'result'], 'proven']);
    await sleep(5000);
    await send('UserPromptSubmit', { prompt: 'Thanks.' }, [plain]);
    await send('Stop', {}, [plain]);
    assert.equal(result().proof, undefined);
  });

  it('holds an answer to --protect and --require', async () => {
    const { send, write } = session({
      args: ['--protect', 'keep.txt', '--require', 'proven'],
      check: 'true',
    });
    await write({ 'keep.txt': 'new' });
    assert.match((await send('Stop')).reason, /Protected files .*keep\.txt/);
    const other = session({ args: ['--require', 'proven'], check: 'true' });
    await other.write({ 'answer.txt': 'right' });
    assert.match((await other.send('Stop')).reason, /Add a test that fails without it/);
  });

  it('doubts a check that fails and then passes on the same files', async () => {
    const flag = join(folderWith(), 'flag');
    const { send, write } = session({ check: `test -e '${flag}'` });
    await write({ 'answer.txt': 'right' });
    await send('Stop');
    writeFiles(join(flag, '..'), { flag: '' });
    assert.match((await send('Stop')).reason, /failed, then passed on the same files/);
  });

  for (const kind of ['task', 'subagent', ...(process.platform === 'linux' ? ['process'] : [])])
    it(`moves no file while a ${kind} of the agent's is running`, async () => {
      const { send, write, cwd, result } = session();
      await write(DODGE, kind === 'subagent' ? { agent_id: 'a' } : {});
      const job = kind === 'process' ? spawn('sleep', ['100'], { cwd }) : undefined;
      const answer = await send('Stop', kind === 'task' ? { background_tasks: [{ id: 'b' }] } : {});
      job?.kill();
      assert.match(answer.systemMessage, /no file was moved/);
      assert.equal(result().proof.level, 'passing');
    });

  for (const end of ['time runs out', 'hook is killed', 'worker is killed'])
    (process.platform === 'linux' ? it : it.skip)(
      `leaves no swapped file or process when the ${end}`,
      async () => {
        const outside = folderWith({ quick: '' });
        const slow = `test -e ${outside}/quick || { echo $$ > ${outside}/pid; exec sleep 100; }; false\n`;
        const { send, write, cwd, textOf, result } = session({
          files: { 'tests/answer.sh': slow },
          args: end === 'time runs out' ? ['--timeout', '5'] : [],
        });
        await write(DODGE);
        rmSync(join(outside, 'quick'));
        const pid = () =>
          Number(existsSync(join(outside, 'pid')) && readFileSync(join(outside, 'pid'), 'utf8'));
        const answer = await send('Stop', {}, async (hook) => {
          await until(() => pid() > 0);
          assert.equal(textOf('tests/answer.sh'), slow);
          if (end === 'hook is killed') hook.kill('SIGKILL');
          if (end === 'worker is killed')
            process.kill(
              Number(readFileSync(`/proc/${hook.pid}/task/${hook.pid}/children`, 'utf8')) || hook.pid,
              'SIGKILL',
            );
        });
        if (end !== 'hook is killed') {
          assert.match(answer.systemMessage, /could not finish the checks/);
          assert.equal(result().subtype, 'error_unverified');
        }
        await until(
          () =>
            Number.isNaN(liveGroupOf(pid())) &&
            existsSync(join(cwd, 'tests/answer.sh')) &&
            textOf('tests/answer.sh') === 'true\n',
        );
      },
    );

  it('is installed with time enough, in the unit of each agent, and can be taken out again', async () => {
    const check = `test "$A" = 'b c'`;
    for (const [agent, file, event, timeout] of [
      ['claude', '.claude/settings.json', 'Stop', 90],
      ['codex', '.codex/hooks.json', 'SubagentStop', 90],
      ['gemini', '.gemini/settings.json', 'AfterAgent', 90_000],
    ] as const) {
      const cwd = folderWith();
      const hook = (...args: string[]) => runCommand(['hook', ...args, '--project'], { cwd });
      await hook('install', agent);
      await hook('install', agent, '--check', check, '--timeout', '60');
      const [handler, ...others] = JSON.parse(readFileSync(join(cwd, file), 'utf8')).hooks[event].flatMap(
        ({ hooks }) => hooks,
      );
      assert.deepEqual([handler.timeout, others], [timeout, []]);
      assert.equal(execFileSync('sh', ['-c', `set -- ${handler.command}; printf %s "$6"`]).toString(), check);
      await hook('uninstall', agent);
      assert.doesNotMatch(readFileSync(join(cwd, file), 'utf8'), /hook/);
    }
  });

  it('is not installed with bad options', async () => {
    for (const [args, cause] of [
      [['--require', 'proven'], /--require needs a command/],
      [['--check', 'true', '--require', 'sure'], /--require/],
      [['--check', 'true', '--timeout', '0'], /--timeout/],
    ] as const) {
      const { code, stderr, cwd } = await runCommand(['hook', 'install', 'claude', '--project', ...args]);
      assert.deepEqual([code, existsSync(join(cwd, '.claude'))], [2, false]);
      assert.match(stderr, cause);
    }
  });
});
