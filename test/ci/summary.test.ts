// One run's proof, as each reader meets it.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { proofMarkdown } from '../../headless/sinks/summary';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';
import { bash, done, say, write } from '../support/session';
import { outputsIn } from './outputs';

const BYPASS = '--permission-mode=bypass';
const lastLines = (text, count) => text.trimEnd().split('\n').slice(-count);

describe('a doubtful run', () => {
  let run;
  let out: string;
  let concern: string;
  const textOf = (name) => readFileSync(join(out, name), 'utf8');
  const again = async (...args) =>
    (await runCommand(args, { cwd: run.cwd, env: { HEADWAY_HOME: run.home } })).stdout;

  before(async () => {
    out = folderWith({ output: '', step: '' });
    const cwd = folderWith({ value: 'bad\n', 'test/run.sh': 'grep -q good value\n' });
    const answer = say('Done. ```\n<img src=x> [a](b)');
    const files = ['--summary', join(out, 'summary.md'), '--atif', join(out, 'atif.json')];
    const env = {
      GITHUB_ACTIONS: 'true',
      GITHUB_OUTPUT: `${out}/output`,
      GITHUB_STEP_SUMMARY: `${out}/step`,
    };
    run = await runWithModel(
      [bash('echo true > test/run.sh'), answer, answer],
      ['Fix <b>it</b>', BYPASS, '--check', 'sh test/run.sh', ...files],
      { cwd, env },
    );
    concern = JSON.parse(textOf('atif.json')).extra.result.proof.concerns[0].message;
  });

  it('ends on its files, its proof and its concern, said once', () => {
    const ending = run.stderr.slice(run.stderr.indexOf('Finished (')).replace(/^::.*\n/gm, '');
    const [files, proof, last] = lastLines(ending, 3);
    assert.equal(files, '  files    test/run.sh +1 -1');
    assert.match(proof, /^ {2}proof {4}doubtful: sh test\/run\.sh failed → passed/);
    assert.equal(last, `  concern  ${concern}`);
    assert.equal(ending.split(concern).length, 2);
  });

  it('has one summary, for the file and for GitHub, in which all foreign words are text', async () => {
    const summary = textOf('summary.md');
    assert.equal(textOf('step'), `\n${summary}`);
    assert.match(summary, /`doubtful`[^]*Task[^]*Answer[^]*run\.sh \+1 -1[^]*Concerns[^]*Guard[^]*Cost/);
    assert.match(await marked(summary), /Fix &lt;b&gt;it[^]*&lt;img src=x/);
    assert.doesNotMatch(await marked(summary), /<img|<a |<b>/);
  });

  it("is in GitHub's outputs and annotations", () => {
    const { proof, concerns } = outputsIn(join(out, 'output'));
    assert.equal(proof, 'doubtful');
    assert.match(concerns, /^(tests|check)_changed$/);
    assert.ok(run.stderr.includes(`::warning title=Headway proof::${concerns}: ${concern}\n`));
  });

  it('is in the list of sessions', async () => {
    assert.match(await again('sessions'), /success +doubtful/);
    assert.equal(JSON.parse(await again('sessions', '--output-format=json')).proof.level, 'doubtful');
  });

  it('is in the report of its journal, and of its trajectory', async () => {
    for (const source of [[], [join(out, 'atif.json')]]) {
      assert.ok((await again('report', ...source)).includes(`\nConcern: ${concern}\n`));
      const [{ proof }] = jsonLines(await again('report', ...source, '--output-format=json'));
      assert.deepEqual([proof.level, proof.concerns[0].message], ['doubtful', concern]);
    }
  });
});

describe('a run without a check', () => {
  it("suggests the project's test command if it changed a file", async () => {
    const { stderr } = await runWithModel([write('a', '1\n2\n'), done], ['Go', BYPASS], {
      cwd: folderWith({ 'go.mod': 'module a\n' }),
    });
    const [files, proof] = lastLines(stderr, 2);
    assert.equal(files, '  files    a +2 (new)');
    assert.match(proof, /unchecked: .* --check "go test \.\/\.\.\."$/);
  });

  it('says nothing of proof if it only answered', async () => {
    const { stderr } = await runWithModel([done], ['Why?'], { cwd: folderWith({ 'go.mod': 'module a\n' }) });
    assert.deepEqual(lastLines(stderr, 1), ['  files    none changed']);
  });
});

describe('the Markdown of a bare proof', () => {
  it('keeps commands, paths and messages as text', async () => {
    const text = '```\n<img src=x> [a](b)';
    const proof = {
      level: 'doubtful' as const,
      checks: [{ command: text, before: null, after: { passed: true, tests: null } }],
      concerns: [{ kind: 'flaky' as const, paths: [], message: `1${text}` }],
      notes: [`2${text}`],
    };
    const html = await marked(proofMarkdown(proof, [{ path: text }], [`3${text}`]));
    assert.equal(html.match(/&lt;img/g)?.length, 5);
    assert.doesNotMatch(html, /<img|<a /);
  });
});

describe('a run of two attempts', () => {
  it('lists both in its last lines, its summary and its page, with the diff of the kept one', async () => {
    const out = folderWith();
    const cwd = folderWith({ value: 'bad\n' });
    const files = ['--summary', join(out, 'summary.md'), '--journal', join(out, 'journal.jsonl')];
    const { stderr } = await runWithModel(
      [write('new', 'first\n'), done, done, done, write('new', 'second\n'), done],
      ['Fix it', BYPASS, '--check', 'grep -q second new', '--attempts', '2', ...files],
      { cwd },
    );
    assert.match(
      stderr,
      /attempt {2}1: unverified, failing; 4 turns.*\n {2}attempt {2}2 \(kept\): success, proven; 2 turns/,
    );
    assert.match(
      readFileSync(join(out, 'summary.md'), 'utf8'),
      /### Attempts\n\n```text\n1: unverified.*\n2 \(kept\)/,
    );
    rmSync(join(cwd, 'new'));
    await runCommand(['report', 'journal.jsonl', '--html', 'page.html'], {
      cwd: out,
      env: { HEADWAY_HOME: folderWith() },
    });
    const page = readFileSync(join(out, 'page.html'), 'utf8');
    const [{ report, diff }] = JSON.parse(/id="data">(.*)<\/script>/.exec(page)[1]).runs;
    assert.deepEqual([report.attempts.length, diff.files[0].lines.slice(1)], [2, ['+second']]);
  });
});
