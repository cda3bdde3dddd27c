import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { journalPath } from '../../shared/journal/format';
import { Journal } from '../../shared/journal/journal';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';

const done = { text: 'Done.' };
const write = (path) => ({ calls: [{ name: 'write_file', args: { path, content: path } }] });
const EDITS = ['--permission-mode', 'accept-edits'];
const AS_JSON = ['--output-format', 'json'];

/** A workspace and a home that several commands share. */
function desk() {
  const home = folderWith();
  const place = { cwd: folderWith(), env: { HEADWAY_HOME: home } };
  const sessions = (...args) => runCommand(['sessions', ...args], place);
  return {
    home,
    cwd: place.cwd,
    sessions,
    run: (script, args, launch = {}) => runWithModel(script, [...args, ...AS_JSON], { ...place, ...launch }),
    list: async (...args) => jsonLines((await sessions(...args, ...AS_JSON)).stdout),
  };
}
const idOf = ({ stdout }) => JSON.parse(stdout).session_id;

describe('stored sessions', () => {
  it('resumes by prefix, under the permissions given now, and copies the whole session', async () => {
    const { run, list, home, cwd } = desk();
    const id = idOf(await run([write('a'), done], ['First task.', ...EDITS]));
    const next = await run([write('b'), done], ['Second.', '--resume', id.slice(0, 12), '--journal', 'copy']);
    assert.match(next.requests[0].text, /First task\.[^]*Done\.[^]*Second\./);
    assert.deepEqual([idOf(next), existsSync(join(cwd, 'b'))], [id, false]);
    assert.equal(readFileSync(join(cwd, 'copy'), 'utf8'), readFileSync(journalPath(home, id), 'utf8'));
    const [{ num_turns, task }] = await list();
    assert.deepEqual([num_turns, task], [2 + JSON.parse(next.stdout).num_turns, 'First task.']);
  });

  it('continues the latest of this workspace, and warns of another folder', async () => {
    const { run, list } = desk();
    const own = idOf(await run([done], ['Here.']));
    const other = idOf(await run([done], ['There.'], { cwd: folderWith() }));
    assert.equal(idOf(await run([done], ['On.', '--continue'])), own);
    assert.deepEqual([(await list()).length, (await list('--all')).length], [1, 2]);
    assert.match((await run([done], ['On.', '--resume', other])).stderr, /warning: .* began in /);
    assert.match((await run([done], ['On.', '--resume', '2'])).stderr, /2 sessions begin with "2"/);
  });

  it('is held by one process, spared by prune, and resumable after kill -9', async () => {
    const { run, list, sessions } = desk();
    let asked;
    const isAsked = new Promise((resolve) => (asked = resolve));
    const during = async (child) => {
      await isAsked;
      try {
        const rival = await run([done], ['Me too.', '--continue']);
        assert.deepEqual([rival.code, rival.requests.length], [2, 0]);
        assert.match(rival.stderr, new RegExp(`in use by process ${child.pid}\\b`));
        assert.match((await sessions('prune', '--keep', '0')).stdout, /Removed 0 sessions/);
        assert.match((await sessions()).stdout, /running +1 +- +Long task\./);
      } finally {
        child.kill('SIGKILL');
      }
    };
    const script = (_, turn) => (turn === 1 ? write('a') : (asked(), { fault: 'mute' }));
    await run(script, ['Long task.', ...EDITS], { during });
    assert.equal((await list())[0].status, 'interrupted');
    const next = await run([done], ['On.', '--continue']);
    assert.deepEqual([next.code, next.requests[0].text.includes('Long task.')], [0, true]);
  });

  it('is stored whole, and exits with 1, when the disk of its copy is full', async function () {
    if (!existsSync('/dev/full')) this.skip();
    const { run, list } = desk();
    for (const more of [[], ['--continue']]) {
      const { code, stdout } = await run([done], ['Go.', '--journal', '/dev/full', ...more]);
      assert.deepEqual([code, stdout.match(/the disk is full/g).length], [1, 1]);
    }
    assert.equal((await list())[0].num_turns, 2);
  });

  it('says why it cannot resume or prune, and loses nothing', async () => {
    const { run, home, sessions } = desk();
    const id = idOf(await run([done], ['Go.']));
    const before = readFileSync(journalPath(home, id), 'utf8');
    writeFileSync(journalPath(home, 'blank'), '');
    writeFileSync(journalPath(home, 'bare'), '{"type":"journal","version":1}\n');
    for (const [args, message] of [
      [['--resume', 'blank'], /is empty/],
      [['--resume', 'bare'], /nothing to resume/],
      [['--resume', ''], /no session ""/],
      [['--continue', '-C', home], /no session of .* to continue/],
      [['--continue', '--journal', journalPath(home, id)], /would overwrite a stored session/],
    ] as const) {
      const { code, stderr } = await run([done], ['Go.', ...args]);
      assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
    }
    assert.match((await sessions('prune')).stderr, /Say what to prune/);
    assert.match((await sessions('prune', '--keep', '')).stderr, /must be a whole number/);
    assert.equal(readFileSync(journalPath(home, id), 'utf8'), before);
    assert.deepEqual(readdirSync(join(home, 'locks')), []);
  });

  it('prunes old sessions, and the contents that only they need', async () => {
    const { home, sessions } = desk();
    const store = join(home, 'contents');
    const [old, shared, fresh] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
    mkdirSync(store);
    for (const hash of [old, shared, fresh]) writeFileSync(join(store, hash), 'x');
    for (const [id, before] of [
      ['old', old],
      ['new', null],
    ]) {
      const journal = Journal.create({ home, id, onFailure: assert.fail });
      journal.append({ type: 'changes', changes: [{ path: 'f', before, after: shared }] });
      journal.close();
    }
    for (const path of [journalPath(home, 'old'), join(store, old), join(store, shared)])
      utimesSync(path, 1, 1);
    const left = () => [...readdirSync(join(home, 'sessions')), ...readdirSync(store)].sort();
    assert.match(
      (await sessions('prune', '--keep', '1', '--dry-run')).stdout,
      /^old\nWould remove 1 session and 1 stored file/,
    );
    assert.equal(left().length, 5);
    await sessions('prune', '--older-than', '30');
    assert.deepEqual(left(), [shared, fresh, 'new.jsonl']);
  });
});

describe('model options', () => {
  it('sends headers and sampling, and never shows or stores a credential', async () => {
    const args = ['Go.', '--header', 'X-Auth: Bearer hush-hush-1', '--temperature', '0', '--top-p', '.5'];
    const run = await runWithModel([{ text: 'It is hush-hush-1.' }], [...args, '--journal', 'copy']);
    const [{ headers, body }] = run.requests;
    assert.deepEqual([headers['x-auth'], body.temperature, body.top_p], ['Bearer hush-hush-1', 0, 0.5]);
    assert.doesNotMatch(run.stdout + readFileSync(join(run.cwd, 'copy'), 'utf8'), /hush/);
  });

  for (const [args, message] of [
    [['--header', 'hush'], /--header must be one line of ASCII, as in 'Name: value'\.\n$/],
    [['--image', 'none.png'], /--image: none\.png: no such file/],
    [['--sandbox-network'], /without --sandbox/],
  ] as const) {
    it(`refuses ${args.join(' ')}`, async () => {
      const { code, stderr } = await runWithModel([done], ['Go.', ...args]);
      assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
    });
  }
});
