import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { ProcessGroups } from '../../shared/workspace/process-groups';
import { findInterpreter, planLaunch } from '../../shared/workspace/process-launch';
import { folderWith } from '../support/folder';

describe('starting a program', () => {
  const find = (platform, env, ...files) =>
    findInterpreter(env, platform, (path) => files.includes(path)).path;
  const WSL = 'C:\\Windows\\System32\\bash.exe';

  it("finds Git Bash on Windows wherever it was installed, and never takes WSL's", () => {
    const Path = 'C:\\Windows\\System32;"D:\\My Git\\cmd\\";cmd';
    const env = { Path, PROGRAMFILES: 'E:\\Apps', LocalAppData: 'C:\\Local' };
    for (const git of ['D:\\My Git', 'E:\\Apps\\Git', 'C:\\Local\\Programs\\Git']) {
      assert.equal(find('win32', env, WSL, `${git}\\bin\\bash.exe`), `${git}\\bin\\bash.exe`);
    }
    assert.throws(() => find('win32', env, WSL, 'bin\\bash.exe'), /Git Bash.*Install Git for Windows/);
  });

  it('prefers the Bash on the path on macOS, but none in a relative folder', () => {
    const env = { PATH: 'tools:/opt/homebrew/bin' };
    assert.equal(find('darwin', env, '/opt/homebrew/bin/bash', '/bin/bash'), '/opt/homebrew/bin/bash');
    assert.equal(find('darwin', env, 'tools/bash', '/bin/bash'), '/bin/bash');
  });

  it('hands Git Bash the command in a file, which is then removed', () => {
    const command = 'echo "a\\"b" *';
    const { argv, cleanUp } = planLaunch({ kind: 'bash', path: 'bash.exe' }, command, {
      hasInput: false,
      platform: 'win32',
    });
    assert.equal(readFileSync(argv.at(-1), 'utf8'), command);
    cleanUp();
    assert.ok(!existsSync(argv.at(-1)));
  });

  it('can keep standard input open for a conversation', async () => {
    const groups = new ProcessGroups();
    try {
      const argv = [process.execPath, '-e', 'process.stdin.pipe(process.stdout)'];
      const child = await groups.spawn(argv, { cwd: folderWith(), env: process.env, keepStdin: true });
      for (const word of ['one', 'two']) {
        child.stdin.write(word);
        assert.equal(String(await once(child.stdout, 'data')), word);
      }
    } finally {
      await groups.close();
    }
  });
});
