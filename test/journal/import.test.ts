import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { journalPath } from '../../shared/journal/format';
import { importJournal } from '../../shared/journal/import';
import { readJournal } from '../../shared/journal/read';
import { blobId } from '../../shared/workspace/contents';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { runCommand, runWithModel } from '../support/runner';
import { done, read, write } from '../support/session';

const RELEASED = readFileSync(new URL('fixtures/version-1.jsonl', import.meta.url), 'utf8');
const ID = /"session_id":"(.*?)"/.exec(RELEASED)[1];
const withId = (id) => RELEASED.replaceAll(`"session_id":"${ID}"`, `"session_id":${JSON.stringify(id)}`);

function fileWith(content) {
  const file = join(folderWith(), 'journal');
  writeFileSync(file, content);
  return file;
}

function imported(content, { home = folderWith(), root = folderWith() } = {}) {
  const { id, warnings } = importJournal(home, root, fileWith(content));
  return { id, warnings, home, ...readJournal(journalPath(home, id)) };
}

describe('a journal from another machine', () => {
  it('reads alike when gzipped, or with a BOM, CRLF and blank lines', () => {
    const root = folderWith();
    const { events } = imported(RELEASED, { root });
    assert.deepEqual([events.length, events[0].cwd], [RELEASED.trim().split('\n').length - 1, root]);
    for (const content of [gzipSync(RELEASED), `\ufeff${RELEASED.replaceAll('\n', '\r\n\r\n')}`]) {
      const other = imported(content, { root });
      assert.deepEqual([other.id, other.warnings, other.events], [ID, [], events]);
    }
  });

  it('gives what it holds when cut short', () => {
    for (const content of [RELEASED.slice(0, -30), gzipSync(RELEASED).subarray(0, -60)]) {
      const { events, warnings, problems } = imported(content);
      assert.deepEqual([events.length > 50, problems], [true, []]);
      assert.match(warnings.join(), /journal: line \d+ is damaged/);
    }
  });

  it('is refused with the cause, and nothing is stored', () => {
    const home = folderWith();
    for (const [file, cause] of [
      [fileWith('diff --git a/a b/a\n'), /not a Headway journal/],
      [fileWith(''), /is empty/],
      [fileWith('{"type":"journal","version":1}\n'), /nothing to resume/],
      [fileWith('{"type":"journal","version":99}\n'), /upgrade Headway/],
      [fileWith(Buffer.from('1f8b0102030405060708090a0b', 'hex')), /Cannot read the journal/],
      [fileWith(withId('hook-claude-1')), /recorded by a hook/],
      [folderWith(), /it is a folder/],
      [join(home, 'none.jsonl'), /no such file/],
    ])
      assert.throws(() => importJournal(home, folderWith(), file), cause);
    assert.deepEqual(readdirSync(home), []);
  });

  it('never replaces a stored session, and goes on in one that it is a copy of', () => {
    const home = folderWith({ [`sessions/${ID}.jsonl`]: RELEASED });
    assert.equal(imported(RELEASED, { home }).id, ID);
    assert.notEqual(importJournal(home, folderWith(), journalPath(home, ID)).id, ID);
    const { id, warnings, events } = imported(RELEASED.replace('Mend', 'Mind'), { home });
    assert.deepEqual([id === ID, events[0].session_id], [false, id]);
    assert.match(warnings[0], /stored here already/);
    assert.equal(readFileSync(journalPath(home, ID), 'utf8'), RELEASED);
  });

  it('gets a new id in place of one that is no plain name', () => {
    for (const id of ['../up', 'a/b', '', 'a@1@', 'x'.repeat(300)])
      assert.match(imported(withId(id)).id, /^\d{8}-\d{6}-\w{6}$/);
  });

  it('leads undo to no file outside the workspace', async () => {
    const top = folderWith({ 'work/in': 'x', 'work/.git/in': 'x', 'out/file': 'x', 'out/in': 'x' });
    const [cwd, out] = [join(top, 'work'), join(top, 'out')];
    symlinkSync(out, join(cwd, 'link'));
    const paths = ['in', '.git/in', '../out/file', join(out, 'file'), 'link/file'];
    const made = { before: null, after: blobId(Buffer.from('x')), after_mode: 0o100666, actor: 'model' };
    const lines = [
      { type: 'journal', version: 1 },
      { ...JSON.parse(RELEASED.split('\n')[1]), cwd: out },
      { type: 'user', agent: 'main', text: 'Go.', id: 2 },
      { type: 'changes', changes: paths.map((path) => ({ path, ...made })), id: 3 },
    ];
    const { id, home, warnings } = imported(lines.map((line) => JSON.stringify(line)).join('\n'), {
      root: cwd,
    });
    assert.match(warnings[0], /ignored: 4/);
    await runCommand(['sessions', 'undo', id], { cwd, env: { HEADWAY_HOME: home } });
    assert.deepEqual(
      ['work/in', 'work/.git/in', 'out/file', 'out/in'].map((path) => existsSync(join(top, path))),
      [false, true, true, true],
    );
  });
});

describe('--resume FILE', () => {
  it('changes the file only if --journal names it', async () => {
    const file = fileWith(gzipSync(RELEASED));
    const resume = (...args) =>
      runWithModel([done], ['Go on.', '--resume', file, ...args], { env: { HEADWAY_HOME: folderWith() } });
    const { code, requests, stderr } = await resume();
    assert.equal(code, 0, stderr);
    assert.match(requests[0].text, /Mend sum\.js[^]*Go on\./);
    assert.match(stderr, /began in \/project/);
    assert.match((await resume('--summary', file)).stderr, /would overwrite the journal of --resume/);
    assert.deepEqual(readFileSync(file), gzipSync(RELEASED));
    await resume('--journal', file);
    const tasks = readJournal(file).events.filter(({ type, agent }) => type === 'user' && agent === 'main');
    assert.deepEqual([tasks[0].text, tasks.at(-1).text], ['Mend sum.js', 'Go on.']);
  });

  it('says which earlier contents git lacks, and takes nothing for proven', async () => {
    const origin = committed('echo bad > value; mkdir test; echo : > test/run.sh');
    const file = join(folderWith(), 'journal.jsonl');
    const run = (script, cwd, ...args) =>
      runWithModel(
        script,
        ['Fix.', '--permission-mode=accept-edits', '--check=sh test/run.sh', '--output-format=json', ...args],
        { cwd, env: { HEADWAY_HOME: folderWith() } },
      );
    const other = folderWith();
    sh(other, `git clone -q ${origin} .; echo true > test/run.sh`);
    sh(origin, 'echo grep -q good value > test/run.sh');
    await run([read('test/run.sh'), write('test/run.sh', 'true\n'), done], origin, '--journal', file);
    const { stdout, stderr } = await run([done], other, '--resume', file);
    assert.match(stderr, /Git does not have these files.*test\/run\.sh/);
    const { level, notes } = JSON.parse(stdout).proof;
    assert.notEqual(level, 'proven');
    assert.match(notes.join(), /could not be tried.*test\/run\.sh/);
  });
});
