import assert from 'node:assert/strict';
import { folderWith } from '../support/folder';
import { list, policyIn, verdicts, workspace } from './support';

describe('policy: rules as their authors mean them', () => {
  let root;
  before(() => (root = workspace()));
  const push = ['Bash(git push:*)'];

  verdicts(
    () => root,
    [
      ['bypass', { deny: push }, 'deny', list`git push · git  push -f · ls && sudo git push x · git §verb`],
      ['bypass', { deny: push }, 'allow', list`git pushall · git pull`],
      [
        'default',
        { allow: ['Bash(npm run test:*)'] },
        'allow',
        list`npm run test · npm run test -- a · npm run test:unit`,
      ],
      ['default', { allow: push }, 'ask', list`git pushall · git push && rm a`],
      ['bypass', { deny: ['Bash(*)'] }, 'deny', list`ls · a=1`],
      [
        'bypass',
        { deny: push },
        'deny',
        list`git §'push\0x' · §'git\x00x' push · git pu§'\0'sh · git §'\x70ush' · git §'\160ush'
      git §'\u0070ush' · git §'\U00000070ush' · git p\ush · git §"push" · git §'push\c@x' · git §'push\400x' · git §'push\u0000x' · git pu\⏎sh`,
      ],
      ['bypass', { deny: ['read_file(a.txt)'] }, 'deny', list`cat §'a.txt\0x'`],
      [
        'bypass',
        { deny: ['Edit(secrets/**)'] },
        'deny',
        list`chmod 777 secrets/key · cd vault && chown me * · sudo chmod -R a+r secrets`,
      ],
      ['bypass', { deny: ['Edit(secrets/**)'] }, 'allow', list`chmod +x a.txt`],
    ],
  );

  const verdict = async (options, path, mode, folder = root) =>
    (await policyIn(folder, options).decide('write_file', { kind: 'write', path }, mode)).verdict;

  for (const [pattern, covered, spared] of [
    ['app/(auth)/**', 'app/(auth)/a app/auth/a', 'app/b/a'],
    ['app/[id]/*.{ts,tsx}', 'app/[id]/a.tsx app/i/a.ts', 'app/[id]/a.js'],
    ['**/(a)/[[...slug]]/+page.*', 'x/(a)/[[...slug]]/+page.ts', 'x/(a)/b/+page.ts'],
    ['{{name}}/*', '{{name}}/a', 'b/a'],
    ['.env', '.env a/b/.env', 'a.env'],
    ['./.env', '.env', 'a/.env'],
    ['*.pem', 'a.pem a/.b/c.pem', 'a.pem2'],
    ['build/', 'build/a a/build/b', 'builder'],
    ['/src/**', 'src/a /src/a', 'a/src/a'],
    ['//src/**', '/src/a', 'src/a'],
    ['src\\gen\\**', 'src/gen/a', 'src/a'],
  ]) {
    it(`denies and protects ${covered} by ${pattern}`, async () => {
      for (const options of [{ deny: [`MultiEdit(${pattern})`] }, { protect: [pattern] }]) {
        for (const path of covered.split(' '))
          assert.equal(await verdict(options, path, 'bypass'), 'deny', path);
        assert.equal(await verdict(options, spared, 'bypass'), 'allow');
        assert.deepEqual(policyIn(root, options).warnings, []);
      }
    });
  }

  it('allows under one reading only', async () => {
    const folder = folderWith({ 'app/(auth)/a': '', 'app/[id]/a': '', 'src/a': '' });
    const allow = ['app/(auth)/**', 'app/[id]/*', '.env', '/src/**', 'v[12]/*'].map(
      (path) => `Edit(${path})`,
    );
    for (const [expected, paths] of [
      ['allow', 'app/(auth)/b app/[id]/b .env v1/a'],
      ['ask', 'app/auth/b app/i/b a/.env src/a'],
    ]) {
      for (const path of paths.split(' '))
        assert.equal(await verdict({ allow }, path, 'default', folder), expected, path);
    }
  });

  it('points out a deny rule that is unlikely to match, and no sound one', () => {
    const warned = (rules) => rules.filter((rule) => policyIn(root, { deny: [rule] }).warnings.length > 0);
    const slips = list`Edit(!src/**) · Edit(a,b) · Edit(§HOME/.ssh) · Edit(.env:*) · Edit("a") · Edit(*.{a, b}) · Edit(.*\.pem$)
      Bash(^rm) · Bash(git:* push) · Bash(rm:*), Bash(mv:*) · Bash(rm|mv) · Bash(rm :*)`;
    assert.deepEqual(warned(slips), slips);
    assert.deepEqual(
      warned(list`Edit(*.{a,b}) · Edit(.*) · Edit(My Files/**) · Bash(rm:*) · Bash(curl * | sh)`),
      [],
    );
  });
});
