import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { UsageError } from '../../shared/protocol/errors';
import { policyIn, workspace } from './support';

describe('policy: files and rules', () => {
  let root;
  before(() => (root = workspace()));
  const decide = (policy, tool, path, mode) =>
    policy.decide(tool, { kind: /write|edit/.test(tool) ? 'write' : 'read', path }, mode);
  const secrets = { deny: ['write_file(secrets/**)'] };

  // Mode, options, tool, paths, and the verdict with the rule that gave it.
  for (const [mode, options, tool, paths, expected] of [
    ['default', {}, 'read_file', 'a.txt . .git/config vault/key', 'allow'],
    ['plan', {}, 'grep', 'src', 'allow'],
    ['default', {}, 'read_file', '../outside/file out/file out/../x ..', 'ask workspace:outside'],
    ['default', {}, 'write_file', 'a.txt', 'ask mode:default:write'],
    ['accept-edits', {}, 'edit_file', 'a.txt .gitignore .github/x a.git/x ..a', 'allow'],
    [
      'accept-edits',
      {},
      'write_file',
      '.git .git/x a/.GIT/x .Headway/x .git./x hooks/x',
      'ask workspace:settings',
    ],
    [
      'accept-edits',
      { allow: ['write_file', 'write_file(**)', 'write_file(out/**)'] },
      'write_file',
      'out/x ../x',
      'ask workspace:outside',
    ],
    ['accept-edits', { allow: ['write_file(.git/info/*)'] }, 'write_file', '.git/info/exclude', 'allow'],
    ['default', { allow: ['write_file(../outside/**)'] }, 'edit_file', 'out/x ../outside/a/b', 'allow'],
    ['default', { allow: ['read_file(../outside/**)'] }, 'glob', 'out ../outside/file', 'allow'],
    ['default', { allow: ['Edit(src/**)'] }, 'write_file', 'src/b ./test/../src/.c test/up/b', 'allow'],
    [
      'default',
      { allow: ['Edit(src/*.ts)', 'read_file(a.txt)'] },
      'write_file',
      'src/../a.txt src/a.js src',
      'ask mode:default:write',
    ],
    ['default', { allow: ['write_file'] }, 'write_file', 'a.txt', 'allow'],
    ['plan', { allow: ['write_file', 'write_file(**)'] }, 'write_file', 'a.txt', 'deny mode:plan'],
    ['bypass', secrets, 'write_file', '../x .git/x secrets2/a', 'allow'],
    ['bypass', secrets, 'read_file', 'secrets/key', 'allow'],
    [
      'bypass',
      { ...secrets, allow: secrets.deny },
      'edit_file',
      'secrets/a x/../secrets/b vault/c',
      'deny write_file(secrets/**)',
    ],
    ['bypass', { deny: ['write_file(vault)'] }, 'write_file', 'vault/a secrets/a', 'deny write_file(vault)'],
    [
      'bypass',
      { deny: ['read_file(secrets/**)'] },
      'grep',
      'secrets vault/key',
      'deny read_file(secrets/**)',
    ],
    ['bypass', { deny: ['grep(secrets/**)'] }, 'read_file', 'secrets/key', 'allow'],
    ['bypass', { deny: ['write_file'] }, 'write_file', 'a.txt', 'deny write_file'],
    ['bypass', { protect: ['test/**'] }, 'edit_file', 'test/a.sh test/up/a.ts', 'deny protect:test/**'],
    ['default', { protect: ['test/**'] }, 'read_file', 'test/a.sh', 'allow'],
    ['bypass', {}, 'write_file', 'loop/a', 'deny path:links'],
    ['default', {}, 'read_file', 'loop/a', 'allow'],
    ['bypass', { deny: ['read_file(loop)'] }, 'read_file', 'loop/a', 'deny read_file(loop)'],
    ['bypass', { deny: ['glob(src)'] }, 'glob', 'src', 'deny glob(src)'],
    ['bypass', { deny: ['write_file(a)'], protect: ['b'] }, 'write_file', 'b', 'deny protect:b'],
    ['bypass', { deny: ['write_file(a)'], protect: ['b'] }, 'write_file', 'c', 'allow'],
    ['bypass', { deny: ['write_file(out/*)'] }, 'write_file', '../outside/x', 'deny write_file(out/*)'],
    ['bypass', { deny: ['write_file(test/*/b)'] }, 'write_file', 'test/up/b', 'deny write_file(test/*/b)'],
    [
      'default',
      { allow: ['write_file(vault/*)'], deny: ['read_file(vault/*)'] },
      'write_file',
      'vault/a secrets/a',
      'ask mode:default:write',
    ],
    [
      'default',
      { allow: ['write_file(../work/../work/out/*)'] },
      'write_file',
      'out/a',
      'ask workspace:outside',
    ],
    ['default', { allow: ['write_file(../door/*)'] }, 'write_file', 'out/a', 'allow'],
    [
      'default',
      { allow: ['write_file(src/*)', 'write_file(*.md)'] },
      'write_file',
      'src src/../b test/a.md',
      'ask mode:default:write',
    ],
    ['default', { allow: ['write_file(a/~/b)', 'write_file(~c)'] }, 'write_file', 'a/~/b ~c', 'allow'],
    ['accept-edits', {}, 'write_file', '.git/../out/../work/a', 'allow'],
    ['accept-edits', {}, 'write_file', '.headway/config.json .git:x', 'ask workspace:settings'],
  ]) {
    it(`${mode} ${JSON.stringify(options)}: ${tool} ${paths} → ${expected}`, async () => {
      for (const path of paths.split(' ')) {
        const { verdict, rule } = await decide(policyIn(root, options), tool, path, mode);
        assert.equal([verdict, rule].join(' ').trim(), expected, path);
      }
    });
  }

  it('takes absolute patterns', async () => {
    const policy = policyIn(root, {
      allow: [`write_file(${dirname(root)}/outside/*)`],
      deny: ['read_file(/**/*.pem)'],
    });
    assert.equal((await decide(policy, 'write_file', 'out/x', 'default')).verdict, 'allow');
    assert.equal((await decide(policy, 'read_file', 'out/x.pem', 'bypass')).verdict, 'deny');
  });

  it('suggests a rule that covers the path and not its neighbour', async () => {
    for (const [path, neighbour] of [
      ['app/[id]/(x).ts', 'app/i/x.ts'],
      ['a*', 'ab'],
      ['~/x', 'x'],
      ['out/x', 'out/y'],
      ['.git/x', '.git/y'],
    ]) {
      const policy = policyIn(root);
      policy.grant((await decide(policy, 'write_file', path, 'default')).rules);
      assert.equal((await decide(policy, 'edit_file', path, 'default')).verdict, 'allow', path);
      assert.equal((await decide(policy, 'edit_file', neighbour, 'default')).verdict, 'ask', neighbour);
    }
  });

  it('takes ~ in a pattern for the home folder', async () => {
    const policy = policyIn(root, { deny: ['read_file(~/.ssh)'] });
    assert.equal((await decide(policy, 'read_file', join(homedir(), '.ssh/id'), 'bypass')).verdict, 'deny');
  });

  it('keeps what a pattern denies through a link apart from what it allows', async () => {
    const policy = policyIn(root, { allow: ['write_file(vault/*)'], deny: ['read_file(vault/*)'] });
    assert.equal((await decide(policy, 'read_file', 'secrets/key', 'default')).verdict, 'deny');
    assert.equal((await decide(policy, 'write_file', 'secrets/key', 'default')).verdict, 'ask');
  });

  const RELATIVE = 'is outside the workspace. Use a relative path for a file inside it.';
  for (const [mode, options, tool, path, reason, remedy, rules] of [
    [
      'default',
      {},
      'edit_file',
      'a~',
      'Changing `a~` needs permission.',
      '--permission-mode accept-edits',
      ['edit_file(a~)'],
    ],
    [
      'default',
      {},
      'write_file',
      '.',
      'Changing `.` needs permission.',
      '--permission-mode accept-edits',
      [],
    ],
    [
      'default',
      {},
      'write_file',
      '.git/x',
      '`.git/x` can run programs or grant permissions.',
      "--allow 'write_file(.git/x)'",
      ['write_file(.git/x)'],
    ],
    [
      'default',
      {},
      'grep',
      '/none/a',
      `\`/none/a\` ${RELATIVE}`,
      "--allow 'read_file(/none/a)'",
      ['read_file(/none/a)'],
    ],
    [
      'default',
      {},
      'write_file',
      'src/.git',
      '`src/.git` can run programs or grant permissions.',
      '--permission-mode bypass',
      [],
    ],
    ['plan', {}, 'write_file', 'a', 'Plan mode only reads. `a` may not be changed.'],
    ['bypass', {}, 'write_file', 'loop', '`loop` leads into a loop of links.'],
    ['bypass', secrets, 'write_file', 'vault/a', 'The deny rule write_file(secrets/**) covers `vault/a`.'],
    [
      'bypass',
      { protect: ['*.txt'] },
      'write_file',
      'a.txt',
      '`a.txt` is protected (*.txt) and must stay as it is.',
    ],
  ]) {
    it(`says: ${reason}`, async () => {
      const decision = await decide(policyIn(root, options), tool, path, mode);
      assert.deepEqual([decision.reason, decision.remedy, decision.rules], [reason, remedy, rules]);
    });
  }

  it('offers no other file for a path that climbs out on purpose', async () => {
    const { reason } = await decide(policyIn(root), 'read_file', '../src/a.ts', 'default');
    assert.match(reason, /outside the workspace\.$/);
  });

  it('offers the file that an invented path may have meant, if it is in the workspace', async () => {
    const hint = async (path) =>
      /Did you mean `(.*)`\?$/.exec((await decide(policyIn(root), 'read_file', path, 'default')).reason)?.[1];
    const paths = ['/a/b/c/d/e/f/g/h/i/src/a.ts', '/none/a.txt', '/none/', '/none/out/file', '/none/loop'];
    assert.deepEqual(await Promise.all(paths.map(hint)), [
      'src/a.ts',
      'a.txt',
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('hides denied files from searches', () => {
    const policy = policyIn(root, {
      deny: ['read_file(**/*.pem)', 'read_file(secrets)', 'write_file(a.txt)', 'grep(b)', 'glob(c)'],
    });
    const paths = ['a.txt', 'b', 'c/d', 'x.pem', 'a/.b/x.pem', 'secrets/key', 'vault/key'];
    assert.deepEqual(
      paths.filter((path) => policy.mayRead(path)),
      ['a.txt'],
    );
  });

  it('allows other calls unless their tool or server is denied', async () => {
    const policy = policyIn(root, { deny: ['agent', 'mcp__docs', 'mcp__db__drop*'] });
    const expected = {
      agent: 'deny',
      todo_write: 'allow',
      mcp__docs__find: 'deny',
      mcp__docs2__find: 'allow',
      mcp__db__drop_all: 'deny',
      mcp__db__get: 'allow',
    };
    for (const kind of ['job', 'agent', 'bookkeeping']) {
      for (const [tool, verdict] of Object.entries(expected)) {
        assert.equal((await policy.decide(tool, { kind }, 'plan')).verdict, verdict, tool);
      }
    }
  });

  const FORM = 'write TOOL or TOOL(PATTERN), one rule at a time, as in bash(npm test*)';
  for (const [rule, problem] of [
    ...['', 'bash(', 'bash(a) b', 'bash,grep'].map((rule) => [rule, FORM]),
    ['bash( )', 'the pattern is empty; for the whole tool, write bash'],
    [' bsah(ls) ', 'there is no tool named bsah'],
    ['agent(x)', 'agent takes no pattern'],
    ['mcp__a(x)', 'mcp__a takes no pattern'],
  ]) {
    it(`refuses the rule "${rule}"`, () => {
      const expected = new UsageError(`Permission rule "${rule}": ${problem}.`);
      assert.throws(() => policyIn(root, { allow: [rule] }), expected);
      assert.throws(() => policyIn(root, { deny: [rule] }), expected);
    });
  }
});
