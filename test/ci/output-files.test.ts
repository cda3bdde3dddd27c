import assert from 'node:assert/strict';
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OutputFile } from '../../headless/sinks/output-file';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';

const EARLIER = { a: 'earlier', b: 'earlier', c: 'earlier', 'sessions/s.jsonl': 'earlier' };
const textIn = (root, name) => readFileSync(join(root, name), 'utf8');

describe('the files that a run writes', () => {
  for (const [args, cause] of [
    ['--patch a --atif b --journal sessions', /journal to sessions/],
    ['--patch a --atif sessions --journal c', /--atif sessions: it is a folder/],
    ['--patch sessions --atif b --journal c', /--patch sessions: it is a folder/],
    ['--patch a --atif ./a', /--atif \.\/a: another output/],
    ['--patch a --journal a', /--patch a: another output/],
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
