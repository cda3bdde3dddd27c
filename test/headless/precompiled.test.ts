import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';

describe('starting from bytecode', () => {
  function install() {
    const folder = folderWith({
      'headless-runner.cjs': readFileSync('dist/headless-runner.cjs'),
      'cli.cjs': 'console.log("first")',
    });
    const home = folderWith();
    const start = (HEADWAY_HOME = home) =>
      execFileSync(process.execPath, [join(folder, 'headless-runner.cjs')], {
        env: { HEADWAY_HOME },
      }).toString();
    return { bundle: join(folder, 'cli.cjs'), learned: join(home, 'bytecode/cli.cjs.bin'), start };
  }
  const runsIn = (path) => readFileSync(path)[0];

  it('builds on what earlier runs learnt, but never for a source that has changed', () => {
    const { bundle, learned, start } = install();
    assert.deepEqual([start(), start(), runsIn(learned)], ['first\n', 'first\n', 2]);
    writeFileSync(bundle, 'console.log("other")');
    assert.deepEqual([start(), runsIn(learned)], ['other\n', 1]);
  });

  it("writes nothing beside the build's bytecode, unless that is another Node's", () => {
    const { bundle, learned, start } = install();
    start();
    renameSync(learned, `${bundle}.bin`);
    assert.deepEqual([start(), existsSync(learned)], ['first\n', false]);
    writeFileSync(`${bundle}.bin`, readFileSync(`${bundle}.bin`).fill('x', 1, 2));
    assert.deepEqual([start(), existsSync(learned)], ['first\n', true]);
  });

  it('makes no home folder', () => {
    const home = join(folderWith(), 'home');
    assert.deepEqual([install().start(home), existsSync(home)], ['first\n', false]);
  });

  it('has bytecode from the build', () => {
    assert.ok(readFileSync('dist/cli.cjs.bin').includes(`${process.version} ${process.platform}`));
  });
});
