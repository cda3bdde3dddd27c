import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { runCommand, runWithModel } from '../support/runner';
import { bash, done, read, write } from '../support/session';

const SECRET = 'hunter2-hunter2';
const MARKUP = '</script><img src=x> é';

describe("the HTML report's diff", () => {
  const cwd = committed(`echo old > a; echo gone > b; printf 'key=${SECRET}\\n' > settings`);
  const [home, out] = [folderWith(), folderWith()];
  before(() =>
    runWithModel(
      [
        read('a'),
        write('a', `${MARKUP}\n`),
        bash("rm b; echo more >> settings; seq 2500 > long; printf '\\0' > binary"),
        done,
      ],
      ['Go.', '--permission-mode', 'bypass', '--journal', join(out, 'journal.jsonl')],
      { cwd, env: { HEADWAY_HOME: home, MY_TOKEN: SECRET } },
    ),
  );

  /** The report is made without the secret in its environment. */
  async function diffs(HEADWAY_HOME) {
    await runCommand(['report', 'journal.jsonl', '--html', 'page.html'], { cwd: out, env: { HEADWAY_HOME } });
    const page = readFileSync(join(out, 'page.html'), 'utf8');
    assert.deepEqual([page.includes(SECRET), page.includes('<img src=x>')], [false, false]);
    const { runs } = JSON.parse(/id="data">(.*)<\/script>/.exec(page)[1]);
    return Object.fromEntries(runs[0].diff.files.map((diff) => [diff.file.path, diff]));
  }

  it('holds what tools and commands changed, within bounds and without secrets', async () => {
    const { a, b, long, binary, settings } = await diffs(home);
    assert.deepEqual([a.lines, a.missing], [['@@ -1,1 +1,1 @@', '-old', `+${MARKUP}`], undefined]);
    assert.deepEqual(b.lines, ['@@ -1,1 +0,0 @@', '-gone']);
    assert.deepEqual([long.lines.length, long.moreLines], [2000, 501]);
    assert.match(binary.missing, /binary/);
    assert.match(settings.missing, /secret/);
  });

  it('stays as the run left it after a later edit', async () => {
    sh(cwd, 'echo mine > a; echo mine > long');
    const { a, long } = await diffs(home);
    assert.deepEqual([a.lines.at(-1), a.missing, long.lines[1]], [`+${MARKUP}`, undefined, '+1']);
  });

  it("falls back on the journal's edits on another machine, and says what is missing", async () => {
    sh(cwd, 'rm -rf .git a long');
    const { a, long } = await diffs(folderWith());
    assert.deepEqual(a.lines.slice(1), ['-old', `+${MARKUP}`]);
    assert.match(a.missing, /file tools' edits.*not on this machine/);
    assert.deepEqual([long.lines, long.missing], [[], 'No diff, as its contents are not on this machine.']);
  });
});
