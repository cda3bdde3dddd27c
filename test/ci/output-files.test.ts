import assert from 'node:assert/strict';
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { OutputFile } from '../../headless/sinks/output-file';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';
import { bash, done, write } from '../support/session';

const EARLIER = {
  'config.json': '{}',
  a: 'earlier',
  b: 'earlier',
  c: 'earlier',
  'sessions/s.jsonl': 'earlier',
};
const textIn = (root, name) => readFileSync(join(root, name), 'utf8');

describe('the files that a run writes', () => {
  for (const [args, cause] of [
    ['--patch a --atif b --journal sessions', /--journal sessions: it is a folder/],
    ['--patch a --atif sessions --journal c', /--atif sessions: it is a folder/],
    ['--patch sessions --atif b --journal c', /--patch sessions: it is a folder/],
    ['--patch a --atif ./a', /--atif \.\/a: another output/],
    ['--patch a --summary a', /--summary a: another output/],
    ['--summary config.json', /overwrite a config file/],
    ['--patch a --journal a', /--patch a: another output/],
    ['--journal sessions/s.jsonl', /overwrite a stored session/],
    ['--config config.json --journal config.json', /overwrite the file of --config/],
    ['--patch config.json', /overwrite a config file/],
    ['--output-schema config.json --atif ./config.json', /overwrite the file of --output-schema/],
    ['--atif sessions/s.jsonl', /overwrite a stored session/],
  ] as const)
    it(`are refused before any request, and nothing is lost: ${args}`, async () => {
      const cwd = folderWith(EARLIER);
      const run = await runWithModel([], ['Go', ...args.split(' ')], { cwd, env: { HEADWAY_HOME: cwd } });
      assert.deepEqual([run.code, run.requests.length], [2, 0]);
      assert.match(run.stderr, cause);
      for (const [name, text] of Object.entries(EARLIER)) assert.equal(textIn(cwd, name), text);
    });

  it("are emptied before the first request, so that a killed run leaves no earlier run's", async () => {
    const cwd = folderWith(EARLIER);
    const script = () => ({ text: `[${textIn(cwd, 'a')}${textIn(cwd, 'b')}]` });
    const { stdout } = await runWithModel(script, ['Go', '--patch', 'a', '--atif', 'b'], { cwd });
    assert.equal(stdout, '[]\n');
  });

  it('are never the task file or the journal that is replayed', async () => {
    const cwd = folderWith({ 'task.md': 'Go' });
    const first = await runWithModel([done], ['--task-file', 'task.md', '--journal', 'run.jsonl'], { cwd });
    const journal = textIn(cwd, 'run.jsonl');
    const replay = ['Go', '--provider', 'replay', '--model', 'run.jsonl', '--journal', 'run.jsonl'];
    const runs = [
      await runWithModel([done], ['--task-file', 'task.md', '--patch', 'task.md'], { cwd }),
      await runWithModel([done], replay, { cwd }),
    ];
    assert.deepEqual([first.code, ...runs.map(({ code }) => code)], [0, 2, 2]);
    assert.deepEqual([textIn(cwd, 'task.md'), textIn(cwd, 'run.jsonl')], ['Go', journal]);
  });

  for (const flag of ['--patch', '--atif', '--journal', '--summary'])
    it(`end the run with exit 1 if they cannot be written, also under --exit-zero: ${flag}`, async function () {
      if (!existsSync('/dev/full')) this.skip();
      const args = [
        'Go',
        flag,
        '/dev/full',
        '--exit-zero',
        '--output-format=json',
        '--permission-mode=bypass',
      ];
      const { code, stdout } = await runWithModel([write('a', 'x'), done], args);
      const { subtype, reason } = JSON.parse(stdout);
      assert.deepEqual([code, subtype], [1, 'error_internal']);
      assert.equal(reason, `Cannot write ${flag} /dev/full: the disk is full. The model finished.`);
    });

  it('include a whole journal, though the run removed it', async () => {
    const args = ['Go', '--journal', 'out/run.jsonl', '--permission-mode=bypass'];
    const { cwd, home } = await runWithModel([bash('rm -r out'), done], args);
    const [stored] = readdirSync(join(home, 'sessions')).filter((name) => name.endsWith('.jsonl'));
    assert.equal(textIn(cwd, 'out/run.jsonl'), textIn(home, `sessions/${stored}`));
  });

  for (const [what, meddle] of Object.entries({
    'removed its folder': (root) => rmSync(join(root, 'out'), { recursive: true }),
    'moved it away': (root) => renameSync(join(root, 'out/a'), join(root, 'moved')),
    'replaced it': (root) => (rmSync(join(root, 'out/a')), writeFileSync(join(root, 'out/a'), 'other')),
    'put a link in its place': (root) => (
      rmSync(join(root, 'out/a')),
      symlinkSync('../a', join(root, 'out/a'))
    ),
  }))
    it(`are written where they were asked for, though the run ${what}`, () => {
      const root = folderWith(EARLIER);
      const file = new OutputFile('--patch', join(root, 'out/a'), process.env, []);
      meddle(root);
      file.write('new');
      assert.deepEqual([textIn(root, 'out/a'), textIn(root, 'a')], ['new', 'earlier']);
    });

  it("are not written through a link that took their folder's place", () => {
    const root = folderWith(EARLIER);
    const file = new OutputFile('--patch', join(root, 'out/a'), process.env, []);
    rmSync(join(root, 'out'), { recursive: true });
    symlinkSync('.', join(root, 'out'));
    assert.throws(() => file.write('new'), /a link has taken/);
    assert.equal(textIn(root, 'a'), 'earlier');
  });
});
