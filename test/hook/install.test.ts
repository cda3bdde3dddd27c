import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { EXIT_USAGE } from '../../headless/exit-codes';
import { install, uninstall } from '../../headless/hook/install';
import { commandLine } from '../../headless/hook/install-agents';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';

const lineFor = (folder = '/lib', agent = 'claude') =>
  commandLine(['/bin/node', `${folder}/headless-runner.cjs`, 'hook', agent]);
const fileWith = (text) => join(folderWith({ 'settings.json': text }), 'settings.json');
const textOf = (file) => readFileSync(file, 'utf8');
const valueOf = (file) => parse(textOf(file).replace('\ufeff', ''));
const theirs = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint hook claude' }] };
const settings = { model: 'é', hooks: { Stop: [theirs], Notification: [theirs] } };

describe('hook install', () => {
  const SAVED = {
    'an empty object': '{}\n',
    'one line': JSON.stringify(settings),
    'four spaces': JSON.stringify(settings, null, 4),
    'a BOM, CRLF and tabs': `\ufeff${JSON.stringify(settings, null, '\t')}\n`.replaceAll('\n', '\r\n'),
    comments: '// top\n{\n  "a": [1,2], /* , */\n\n  "b": 1 // about b, really\n}\n// end',
    'only a comment inside': '{\n  // nothing yet\n}',
    'trailing commas': `{\n  "hooks": {\n    "Stop": [\n      ${JSON.stringify(theirs)}, // mine\n    ],\n  },\n}\n`,
  };
  for (const [kind, original] of Object.entries(SAVED))
    it(`adds the hooks once to a file with ${kind}, and gives back its text`, () => {
      const file = fileWith(original);
      const before = valueOf(file);
      assert.equal(install(file, 'claude', lineFor()).changed, true);
      const ours = { hooks: [{ type: 'command', command: lineFor().posix, timeout: 10 }] };
      assert.deepEqual(valueOf(file).hooks.Stop, [...(before.hooks?.Stop ?? []), ours]);
      assert.deepEqual(valueOf(file).hooks.PostToolBatch, [ours]);
      assert.equal(install(file, 'claude', lineFor()).changed, false);
      uninstall(file, 'claude');
      assert.equal(textOf(file), original);
    });

  it("writes in the file's own layout, and leaves a comment on its line", () => {
    const file = fileWith(SAVED['a BOM, CRLF and tabs']);
    install(file, 'claude', lineFor());
    assert.equal(
      textOf(file),
      `\ufeff${JSON.stringify(valueOf(file), null, '\t')}\n`.replaceAll('\n', '\r\n'),
    );
    writeFileSync(file, SAVED.comments);
    install(file, 'claude', lineFor());
    assert.match(textOf(file), /"b": 1, \/\/ about b, really\n {2}"hooks"/);
  });

  it('renews the paths of an earlier install and keeps its timeout', () => {
    const file = fileWith('');
    install(file, 'claude', lineFor("/it's old"));
    writeFileSync(file, textOf(file).replaceAll(': 10', ': 3'));
    install(file, 'claude', lineFor('/new'));
    assert.deepEqual(valueOf(file).hooks.Stop, [
      { hooks: [{ type: 'command', command: lineFor('/new').posix, timeout: 3 }] },
    ]);
  });

  it('removes only ours from a shared group, and spares a command built around ours', () => {
    const wrapped = JSON.stringify({ command: `HEADWAY_HOME=/x ${lineFor().posix}` });
    const file = fileWith(
      `{"hooks":{"Stop":[{"hooks":[ // why\n{"command":"${lineFor().posix}"},${wrapped}]}]}}`,
    );
    assert.deepEqual(uninstall(file, 'claude'), { changed: true, custom: 1 });
    assert.equal(textOf(file), `{"hooks":{"Stop":[{"hooks":[ // why\n${wrapped}]}]}}`);
    install(file, 'claude', lineFor('/new'));
    assert.deepEqual(valueOf(file).hooks.Stop, [{ hooks: [JSON.parse(wrapped)] }]);
  });

  it('keeps a comment that was written among our hooks', () => {
    const file = fileWith('{}');
    install(file, 'claude', lineFor());
    writeFileSync(file, textOf(file).replace('"Stop": [', '"Stop": [ // mine'));
    uninstall(file, 'claude');
    assert.match(textOf(file), /\/\/ mine/);
    assert.deepEqual(valueOf(file), { hooks: { Stop: [] } });
  });

  it('refuses by name a file that it cannot understand, and leaves it alone', () => {
    for (const bad of [
      '{"a": ',
      '[]',
      '{"hooks": []}',
      '{"hooks": {"Stop": 1}}',
      '{"hooks": {}, "hooks": {}}',
      Buffer.from('\ufeff{}', 'utf16le'),
    ]) {
      const file = fileWith(bad);
      assert.throws(
        () => install(file, 'claude', lineFor()),
        (error: Error) => error.message.startsWith(file),
      );
      assert.deepEqual(readFileSync(file), Buffer.from(bad));
    }
  });

  it('writes through a link, even to a missing file, and keeps the mode', function () {
    if (process.platform === 'win32') this.skip();
    const [link, target] = [join(folderWith(), 'link.json'), join(folderWith(), 'real.json')];
    symlinkSync(target, link);
    install(link, 'claude', lineFor());
    chmodSync(target, 0o640);
    uninstall(link, 'claude');
    assert.deepEqual(
      [lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777, textOf(target)],
      [true, 0o640, '{}\n'],
    );
  });

  it('quotes any path for the shell', function () {
    if (process.platform === 'win32') this.skip();
    const path = '/a b/it\'s "$HOME" `x` $(y);\\é';
    const { posix } = commandLine(['printf', '%s', path]);
    assert.equal(execFileSync('sh', ['-c', posix], { encoding: 'utf8' }), path);
    assert.doesNotMatch(posix, /\$\w/);
  });

  for (const [agent, variable, chosen, usual, project, timeout] of [
    [
      'claude',
      'CLAUDE_CONFIG_DIR',
      'settings.json',
      '.claude/settings.json',
      '.claude/settings.json',
      /"timeout": 10\n/,
    ],
    ['codex', 'CODEX_HOME', 'hooks.json', '.codex/hooks.json', '.codex/hooks.json', /"timeout": 10\n/],
    [
      'gemini',
      'GEMINI_CLI_HOME',
      '.gemini/settings.json',
      '.gemini/settings.json',
      '.gemini/settings.json',
      /"timeout": 10000\n/,
    ],
    [
      'copilot',
      'COPILOT_HOME',
      'hooks/headway.json',
      '.copilot/hooks/headway.json',
      '.github/hooks/headway.json',
      /"version": 1,[^]*"timeoutSec": 10\n/,
    ],
  ] as const)
    it(`finds the settings of ${agent}`, async () => {
      const plain = await runCommand(['hook', 'install', agent]);
      assert.match(textOf(join(plain.home, usual)), timeout);
      const { cwd } = await runCommand(['hook', 'install', agent, '--project']);
      assert.match(textOf(join(cwd, project)), timeout);
      const env = { [variable]: folderWith() };
      const file = join(env[variable], chosen);
      await runCommand(['hook', 'install', agent], { env });
      assert.match(textOf(file), timeout);
      assert.equal((await runCommand(['hook', 'uninstall', agent], { env })).code, 0);
      assert.equal(existsSync(file) && textOf(file), agent !== 'copilot' && '{}\n');
    });

  it("warns of npx's cache, and says what is left to do", () => {
    const cwd = folderWith();
    for (const name of ['headless-runner.cjs', 'cli.cjs'])
      cpSync(new URL(`../../dist/${name}`, import.meta.url), join(cwd, '_npx', name));
    const args = ['_npx/headless-runner.cjs', 'hook', 'install', 'codex', '--project'];
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
    assert.match(stderr, /npx's temporary cache/);
    assert.match(stdout, /trust the hooks in \/hooks/);
  });

  it('takes an unknown or missing agent for a usage error', async () => {
    for (const args of [['claud'], ['install', 'claud'], ['uninstall']]) {
      const { code, stderr } = await runCommand(['hook', ...args]);
      assert.equal(code, EXIT_USAGE);
      assert.match(stderr, /claude, codex, gemini, copilot/);
    }
  });
});
