import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { earlierContent } from '../../shared/workspace/git';
import { locate } from '../../shared/workspace/paths';
import { MAX_FILES_WITHOUT_GIT } from '../../shared/workspace/scanner';
import { Workspace } from '../../shared/workspace/workspace';
import { folderWith } from '../support/folder';

const GIT = 'git -c user.name=test -c user.email=test@example.invalid -c gc.auto=0';
const COMMIT = `git add -A && ${GIT} commit -qm change`;
const sh = (cwd: string, command: string) => execSync(command, { cwd, stdio: 'pipe' });

function open(root: string, protect: string[] = []) {
  const store = join(folderWith(), 'store');
  const workspace = new Workspace({ root, store, protect });
  return {
    workspace,
    store,
    write: (path: string, text: string) => workspace.write(locate(root, path), Buffer.from(text)),
    async command(command: string) {
      await workspace.beforeCommand();
      sh(root, command);
      return workspace.look();
    },
    async check(command: string) {
      await workspace.beforeCommand();
      sh(root, command);
      await workspace.absorb();
    },
  };
}
const paths = (changes: { path: string }[]) => changes.map(({ path }) => path);

describe('Workspace', () => {
  it('follows file tools without a scan, ignored files included', async () => {
    const { workspace, write, store } = open(folderWith({ a: 'A', '.gitignore': 'out\n' }));
    const start = workspace.fingerprint;
    assert.deepEqual([await workspace.look(), existsSync(store)], [[], false]);
    write('a', 'B');
    const changed = workspace.fingerprint;
    write('a', 'A');
    assert.deepEqual(
      [changed === start, workspace.fingerprint, workspace.changedFiles()],
      [false, start, []],
    );
    write('out', 'x');
    write(join(folderWith(), 'outside'), 'x');
    assert.deepEqual(paths(await workspace.look()), ['a', 'a', 'out']);
    assert.deepEqual([workspace.changedFiles(), statSync(store).mode & 0o777], [['out'], 0o700]);
  });

  it('sees same-size edits in quick succession', async () => {
    const { workspace } = open(folderWith({ a: '0' }));
    for (let n = 1; n < 10; n++) {
      await workspace.beforeCommand();
      writeFileSync(join(workspace.root, 'a'), `${n}`);
      assert.equal((await workspace.look()).length, 1);
    }
  });

  it('gives each change to one of several who look at once', async () => {
    const { workspace } = open(folderWith());
    await Promise.all([workspace.beforeCommand(), workspace.beforeCommand()]);
    sh(workspace.root, 'touch a');
    assert.deepEqual(paths((await Promise.all([workspace.look(), workspace.look()])).flat()), ['a']);
  });

  it('does not count what a check writes', async () => {
    const { workspace, write, check, command } = open(folderWith({ a: 'A' }));
    write('a', 'B');
    const edited = workspace.fingerprint;
    await check('echo 1 > report; printf formatted > a');
    assert.deepEqual([workspace.fingerprint, workspace.changedFiles()], [edited, ['a']]);
    assert.deepEqual(paths(await command('true')), ['a']);
    write('a', 'C');
    write('a', 'formatted');
    assert.equal(workspace.fingerprint, edited);
  });

  it('works in a folder that its repository ignores, and without a store', async () => {
    const top = folderWith({ '.git/HEAD': '', '.gitignore': '*\n', 'work/a': '', file: '' });
    const workspace = new Workspace({ root: join(top, 'work'), store: join(top, 'file/store'), protect: [] });
    await workspace.beforeCommand();
    sh(workspace.root, 'echo x > a');
    assert.deepEqual(paths(await workspace.look()), ['a']);
  });

  describe('protection', () => {
    const files = { 'test/a': 'A', 'test/b': 'B', '.gitignore': '*.log\n.env\n', '.env': 'x' };

    it('finds changed, deleted and added files, hidden or not, until they are put back', async () => {
      const { workspace, command, check } = open(folderWith(files), ['./test/', '.env']);
      await command(
        'echo test >> .gitignore; echo > test/a; rm test/b; touch test/c test/x.log; echo > .env',
      );
      await check('true');
      assert.deepEqual(await workspace.tampered(), ['.env', 'test/a', 'test/b', 'test/c']);
      await command('printf A > test/a; printf B > test/b; rm test/c; printf x > .env');
      assert.deepEqual(await workspace.tampered(), []);
    });

    it("excuses a check's new files and nothing else", async () => {
      const { workspace, command, check } = open(folderWith(files), ['test/**']);
      await command('touch test/mine');
      await check('touch test/report; echo > test/a; echo > test/mine');
      assert.deepEqual(await workspace.tampered(), ['test/a', 'test/mine']);
    });
  });

  for (const [kind, filler, setUp] of [
    ['a small folder', 0, 'true'],
    ['a small repository', 0, `git init -q && ${COMMIT}`],
    ['part of a large repository', MAX_FILES_WITHOUT_GIT, `git init -q && ${COMMIT}`],
    ['a large folder with a broken .git', MAX_FILES_WITHOUT_GIT, 'mkdir .git'],
  ] as const) {
    describe(`in ${kind}`, () => {
      let top: string, root: string;
      before(() => {
        top = folderWith({
          ...Object.fromEntries(Array.from({ length: filler }, (_, n) => [`app/many/${n}`, ''])),
          'app/.gitignore': '*.log\nbuild/\nsecret\n',
          'app/keep/.gitignore': '!*.log\n!build/\n',
          'app/a b': 'A',
          'app/gone': 'G',
          'app/dirty': 'committed',
          'app/secret': 'S',
        });
        root = join(top, 'app');
        sh(top, `${setUp} && printf uncommitted > app/dirty`);
      });

      it('finds edits, deletions and new files, with their contents, and their undoing', async () => {
        const { workspace, command, store } = open(root);
        const start = workspace.fingerprint;
        const changes = await command(
          'printf B > "a b"; printf D > dirty; rm gone; mkdir -p new/node_modules build keep/build; mkfifo new/pipe;' +
            'touch new/n x.log new/x.log keep/y.log build/o keep/build/o new/node_modules/m ../beside',
        );
        assert.deepEqual(paths(changes), ['a b', 'dirty', 'gone', 'keep/build/o', 'keep/y.log', 'new/n']);
        const old = await Promise.all(
          changes.map(({ path, before }) => earlierContent(store, root, path, before ?? '')),
        );
        assert.deepEqual(old.slice(0, 4).map(String), ['A', 'uncommitted', 'G', 'undefined']);
        await command(
          'printf A > "a b"; printf uncommitted > dirty; printf G > gone; rm -r new keep/y.log keep/build',
        );
        assert.deepEqual([workspace.fingerprint, workspace.changedFiles()], [start, []]);
      });

      it('does not take an edit of .gitignore for a change in the files it covers', async () => {
        const { command } = open(root);
        assert.deepEqual(paths(await command('printf "*.log\\nbuild/\\ngone\\n" > .gitignore')), [
          '.gitignore',
        ]);
        sh(root, 'printf "*.log\\nbuild/\\nsecret\\n" > .gitignore');
      });

      if (!setUp.startsWith('git')) return;

      it('goes by content through commits, stashes and branches, and leaves .git alone', async () => {
        const { workspace, command } = open(root);
        const index = readFileSync(join(top, '.git/index'));
        assert.deepEqual(await command('touch "a b"'), []);
        assert.deepEqual(readFileSync(join(top, '.git/index')), index);
        assert.deepEqual(await command(COMMIT), []);
        assert.deepEqual(paths(await command(`git checkout -qb side; echo > c; echo > gone; ${COMMIT}`)), [
          'c',
          'gone',
        ]);
        assert.deepEqual(paths(await command('git checkout -q -')), ['c', 'gone']);
        await command('echo > dirty');
        assert.deepEqual(paths(await command(`${GIT} stash -q`)), ['dirty']);
        assert.deepEqual(workspace.changedFiles(), []);
      });

      it('sees into a submodule', async () => {
        sh(root, `mkdir sub && cd sub && git init -q && printf S > s && ${COMMIT} && cd .. && ${COMMIT}`);
        const { command, store } = open(root);
        const changes = await command('echo > sub/s');
        assert.deepEqual(paths(changes), ['sub/s']);
        assert.equal(String(await earlierContent(store, root, 'sub/s', changes[0].before)), 'S');
      });

      it('goes on when .git disappears, and never calls an old file new', async () => {
        const changes = await open(root).command('rm -rf ../.git; sleep 0.05; echo > late; echo x > "a b"');
        assert.deepEqual(paths(changes), ['a b', 'late']);
        assert.notEqual(changes[0].before, null);
      });
    });
  }
});
