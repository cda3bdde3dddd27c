import assert from 'node:assert/strict';
import { dirname } from 'node:path';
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

  it('names the mode that allows edits, and plan mode as a source', async () => {
    assert.equal(
      (await decide(policyIn(root), 'write_file', 'a', 'default')).remedy,
      '--permission-mode accept-edits',
    );
    assert.equal((await decide(policyIn(root), 'write_file', 'a', 'plan')).source, 'plan_mode');
  });

  it('hides denied files from searches', () => {
    const policy = policyIn(root, {
      deny: ['read_file(**/*.pem)', 'read_file(secrets)', 'write_file(a.txt)'],
    });
    const paths = ['a.txt', 'x.pem', 'a/.b/x.pem', 'secrets/key', 'vault/key'];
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

  for (const rule of ['', 'bash(', 'bash()', 'bash(a) b', 'bash,grep', 'bsah(ls)', 'agent(x)', 'mcp__a(x)']) {
    it(`refuses the rule "${rule}"`, () => {
      const named = (error) => error instanceof UsageError && error.message.includes(`"${rule}"`);
      assert.throws(() => policyIn(root, { allow: [rule] }), named);
      assert.throws(() => policyIn(root, { deny: [rule] }), named);
    });
  }
});
