import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RUN_OPTIONS } from '../../headless/run/options';
import { VARIABLES } from '../../shared/config/environment';
import { settingsOf } from '../../shared/config/layer';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';

const done = { text: 'Done.' };
const write = (path) => ({ calls: [{ name: 'write_file', args: { path, content: path } }] });
const EDITS = ['--permission-mode', 'accept-edits'];
const STREAM = ['--output-format', 'stream-json'];

/** A model that never answers, and a promise of its first request. */
function silentModel() {
  let asked;
  const isAsked = new Promise((resolve) => (asked = resolve));
  return { isAsked, script: () => (asked(), { fault: 'mute' as const }) };
}

describe('the command', () => {
  it('prints the answer alone, and the ending on standard error', async () => {
    const run = await runWithModel(
      [{ text: 'Hm.\x1b[2J', ...write('a') }, done],
      ['run', 'Go.', ...EDITS, '--check', 'node -v'],
    );
    assert.deepEqual([run.code, run.stdout, run.stderr.includes('\x1b')], [0, 'Done.\n', false]);
    assert.match(
      run.stderr,
      /Finished \(success\).*\n.*2 turns.*200 tokens in.*\n.*journal .*\.jsonl\n.*files +a \+\d \(new\)\n.*proof +passing: node -v passed.*\n$/,
    );
  });

  it('streams what it journals, and keeps the result true under --exit-zero', async () => {
    const args = [
      'Go.',
      ...EDITS,
      ...STREAM,
      '--max-turns',
      '1',
      '--exit-zero',
      '--journal',
      'out/run.jsonl',
    ];
    const workspace = folderWith();
    const run = await runWithModel([{ text: 'Hm.', ...write('a') }], [...args, '-C', workspace]);
    const types = (text) => jsonLines(text).map(({ type }) => type);
    assert.deepEqual([run.code, jsonLines(run.stdout).at(-1).subtype], [0, 'error_budget']);
    assert.deepEqual(types(readFileSync(join(run.cwd, 'out/run.jsonl'), 'utf8')), [
      'journal',
      ...types(run.stdout),
    ]);
    assert.ok(existsSync(join(workspace, 'a')));
  });

  it('reads a piped task in UTF-16, and flushes a large result whole', async () => {
    const text = Array.from({ length: 50_000 }, (_, n) => ((n * 2654435761) >>> 0).toString(36)).join(' ');
    const stdin = Buffer.from('\uFEFFZähle\r\nsie.', 'utf16le');
    const run = await runWithModel([{ text }], ['--output-format=json'], { stdin });
    assert.match(run.requests[0].text, /Zähle\nsie\./);
    assert.equal(JSON.parse(run.stdout).result, text);
  });

  const misuses: [string[], RegExp][] = [
    [['Go.', '--max-turn', '3'], /Unknown option --max-turn\. Did you mean --max-turns\?/],
    [['audti'], /There is no command audti\. Did you mean audit\?/],
    [['Go.', '--json'], /Unknown option --json\. Did you mean --output-format json\?/],
    [['Go.', '--max-turns', 'ten'], /--max-turns must be a number, not "ten"/],
    [['Go.', '--check', ''], /--check must hold some text/],
    [['Go.', '--model', '--exit-zero'], /--model needs a value/],
    [['Go.', '--trust-workspace=false'], /takes no value/],
    [['fix', 'it'], /Put the task in quotes/],
    [['--task-file', 'gone.md'], /gone\.md: there is no such file/],
    [['Go.', '-C', 'gone'], /--cwd must name a folder/],
  ];
  for (const [args, message] of misuses) {
    it(`refuses ${args.join(' ')}`, async () => {
      const run = await runWithModel([done], args);
      assert.deepEqual([run.code, run.stdout, run.requests.length], [2, '', 0]);
      assert.match(run.stderr, message);
    });
  }

  it('answers help without a model, and takes a word like a command as a task when told to', async () => {
    assert.match((await runCommand(['help'])).stdout, /Usage: headless-runner \[run\]/);
    assert.match((await runCommand(['help', 'audit'])).stdout, /Usage: headless-runner audit/);
    for (const args of [
      ['run', 'repeat'],
      ['repeat', ...EDITS],
    ])
      assert.equal((await runWithModel([done], args)).requests[0].latest.endsWith('repeat'), true);
  });

  it('says how to set a model', async () => {
    const run = await runCommand(['Go.']);
    assert.equal(run.code, 2);
    assert.match(run.stderr, /No model is configured[^]*OPENAI_API_KEY/);
  });

  it("neither runs nor drops an untrusted workspace's checks", async () => {
    const cwd = folderWith({ '.headway/config.json': '{"checks": ["exit 1"]}' });
    const untrusted = await runWithModel([done], ['Go.'], { cwd });
    assert.deepEqual([untrusted.code, /--trust-workspace/.test(untrusted.stderr)], [2, true]);
    assert.equal((await runWithModel([done], ['Go.', '--trust-workspace'], { cwd })).code, 5);
  });

  for (const [signal, code] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ] as const) {
    it(`gives a result on ${signal}`, async () => {
      const { script, isAsked } = silentModel();
      const during = (child) => isAsked.then(() => child.kill(signal));
      const run = await runWithModel(script, ['Go.', '--output-format', 'json', '--exit-zero'], { during });
      assert.deepEqual([run.code, JSON.parse(run.stdout).subtype], [code, 'error_interrupted']);
    });
  }

  it('gives one result on an uncaught fault', async () => {
    const { script, isAsked } = silentModel();
    const cwd = folderWith({ 'fault.cjs': "process.on('SIGUSR2', () => { throw new Error('planted'); });" });
    const during = (child) => isAsked.then(() => child.kill('SIGUSR2'));
    const run = await runWithModel(script, ['Go.', ...STREAM], {
      cwd,
      during,
      env: { NODE_OPTIONS: '-r ./fault.cjs' },
    });
    const results = jsonLines(run.stdout).filter(({ type }) => type === 'result');
    assert.deepEqual(
      [run.code, results.map(({ subtype, reason }) => [subtype, reason])],
      [1, [['error_internal', 'planted']]],
    );
  });

  it('stops quietly when its reader leaves', async () => {
    const during = (child) => once(child.stdout, 'data').then(() => child.stdout.destroy());
    const run = await runWithModel((_, turn) => write(`f${turn}`), ['Go.', ...EDITS, ...STREAM], { during });
    assert.deepEqual([run.code, run.stderr], [141, '']);
  });

  it('has every option in its help and manual, and every key and variable in its manual', async () => {
    const { stdout } = await runCommand(['--help']);
    const manual = readFileSync('docs/command.md', 'utf8');
    const flags = Object.keys(RUN_OPTIONS).map((name) => `--${name}`);
    const names = [
      ...flags,
      ...VARIABLES.map(({ name }) => name),
      ...settingsOf(configWith()).map(([key]) => key),
    ];
    assert.deepEqual(
      flags.filter((flag) => !stdout.includes(flag)),
      [],
    );
    assert.deepEqual(
      names.filter((name) => !manual.includes(name)),
      [],
    );
  });
});

describe('npm start', () => {
  const bundle = 'start.cjs';

  it('replays a loop and a dodge that are caught, on a copy of the sample', async () => {
    const run = await runCommand([], { bundle });
    assert.equal(run.code, 0);
    assert.match(
      run.stderr,
      /REPLAY[^]*exit 1[^]*guard remind[^]*guard refuse[^]*answer: .*green.*\n.*guard refuse \(readiness\)[^]*duration\.js \+1 -1\n.*proven: node --test 1 failed → 0/,
    );
    assert.doesNotMatch(readFileSync('headless/sample/src/duration.js', 'utf8'), /60\) % 60/);
  });

  it('uses a configured model, and says which', async () => {
    const run = await runWithModel([done], [], { bundle });
    assert.match(run.stderr, /Model: scripted \(openai\), with a small budget/);
    assert.equal(run.code, 5);
  });

  it('runs a task where it was typed', async () => {
    const typedIn = folderWith();
    await runWithModel([write('a'), done], ['Go.', ...EDITS], { bundle, env: { INIT_CWD: typedIn } });
    assert.ok(existsSync(join(typedIn, 'a')));
  });
});
