import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { headlessCommand, taskFileOf } from '../../extension/chat/headless-task';
import { rulesForPlan } from '../../extension/chat/plan-rules';
import { Prompts } from '../../extension/chat/prompts';
import { policyOf } from '../../shared/host/resources';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';

describe('prompts', () => {
  const never = new AbortController().signal;

  it('take only an answer of their own kind', async () => {
    const prompts = new Prompts(() => {});
    const answered = prompts.put({ kind: 'plan', plan: 'P' }, never);
    for (const choice of ['once', 'continue', 'approve'])
      prompts.answer(prompts.open[0].id, { choice, text: '' });
    assert.deepEqual([(await answered).choice, prompts.open], ['approve', []]);
  });

  it('never take typed words for consent', async () => {
    const prompts = new Prompts(() => {});
    const choices = [];
    for (const kind of ['question', 'approval', 'plan', 'pause']) {
      const answered = prompts.put({ kind }, never);
      assert.ok(prompts.answerWithWords(prompts.open[0].id, { text: 'yes' }));
      choices.push((await answered).choice);
    }
    assert.deepEqual(
      [choices, prompts.answerWithWords(1, { text: 'yes' })],
      [['text', 'reject', 'send_back', 'hint'], false],
    );
  });

  it('go away when the run is stopped', async () => {
    const [prompts, stopper] = [new Prompts(() => {}), new AbortController()];
    const answered = prompts.put({ kind: 'pause', reason: 'Stuck' }, stopper.signal);
    stopper.abort();
    await assert.rejects(answered, /stopped/);
    assert.deepEqual(prompts.open, []);
  });
});

describe('a plan handed to the runner', () => {
  const events = (provider) => [
    { type: 'run_start', provider, model: 'm' },
    { type: 'user', agent: 'main', text: 'Add a flag.' },
  ];
  const check = `test "$(echo 'x')" = x; echo \`no\``;
  const command = (provider, platform) =>
    headlessCommand(
      {
        runner: '/r.cjs',
        root: '/my work',
        taskFile: '/t.md',
        config: configWith({ checks: [check], apiKeyCommand: 'key' }),
        events: events(provider),
        allow: [],
      },
      platform,
    );

  it('holds the request and the plan', () =>
    assert.match(taskFileOf(events('openai'), '1. Do it'), /Add a flag\.[^]*1\. Do it\n$/));

  it('comes with a command whose words stay text in a shell', () => {
    const words = execFileSync('sh', ['-c', `printf '%s\\n' ${command('openai', 'linux')}`], {
      encoding: 'utf8',
    });
    assert.deepEqual(words.trim().split('\n'), [
      ...['node', '/r.cjs', '--cwd', '/my work', '--task-file', '/t.md', '--permission-mode', 'accept-edits'],
      ...['--model', 'm', '--api-key-command', 'key', '--check', check],
    ]);
    assert.match(command('openai', 'win32'), /echo ''x''/);
  });

  it('gets rules for the commands of its steps, and none for other code or what it rules out', async () => {
    const plan = [
      '1. Edit `parseArgs` in `src/cli.ts`, as `git log -3` suggests.',
      '2. Do not run `git push`. Then `mkdir out`, and npm run lint.',
      '```sh\n$ cargo test --all\n```',
      '```js\ntouch (it)\n```',
      '3. Run `rm out/*.tmp`.',
    ].join('\n');
    assert.deepEqual(await rulesForPlan(plan, policyOf(configWith({}), folderWith(), {}), process.env.PATH), {
      rules: ['bash(cargo test*)', 'bash(mkdir out)', 'bash(npm run lint*)'],
      refused: ['rm out/*.tmp'],
    });
  });

  it('names a provider that was no guess', () =>
    assert.match(command('anthropic', 'linux'), /--provider anthropic/));

  it('names no model that only the editor has', () =>
    assert.doesNotMatch(command('vscode', 'linux'), /--model|--provider/));
});
