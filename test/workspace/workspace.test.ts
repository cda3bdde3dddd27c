import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { touchesFile } from '../../shared/protocol/changes';
import { MAX_PATHS_WITHOUT_GIT, MAX_TRACKED_BYTES } from '../../shared/workspace/scanner';
import { folderWith } from '../support/folder';
import { COMMIT, GIT, sh, track } from '../support/tracker';

const paths = (changes) => changes.filter(touchesFile).map(({ path }) => path);
const actors = (changes) => Object.fromEntries(changes.map(({ path, actor }) => [path, actor]));
const modes = (changes) =>
  changes.map(({ path, before_mode, after_mode }) => [
    path,
    before_mode?.toString(8),
    after_mode?.toString(8),
  ]);

describe('the change tracker', () => {
  it('follows file tools without a scan, ignored files included', async () => {
    const { workspace, write, store, record } = track(folderWith({ a: 'A', b: 'B', '.gitignore': 'out\n' }));
    const start = workspace.fingerprint;
    assert.equal(existsSync(store), false);
    await write('a', 'B');
    const changed = workspace.fingerprint;
    await write('a', 'A');
    assert.deepEqual(
      [changed === start, workspace.fingerprint, workspace.changedFiles()],
      [false, start, []],
    );
    await write('out/x', 'x');
    assert.deepEqual(
      record.map(({ path }) => path),
      ['a', 'a', 'out', 'out/x'],
    );
    assert.deepEqual([workspace.changedFiles(), statSync(store).mode & 0o777], [['out/x'], 0o700]);
  });

  it("records a file tool's write outside the workspace, as no part of the patch", async () => {
    const { workspace, write, stored } = track(folderWith());
    const path = join(folderWith({ other: 'old' }), 'other');
    const [change] = await write(path, 'new');
    assert.deepEqual(
      [change.path, change.actor, stored(change.before), workspace.changedFiles()],
      [path, 'model', 'old', []],
    );
  });

  it('sees same-size edits in quick succession', async () => {
    const { workspace, act } = track(folderWith({ a: '0' }));
    for (let n = 1; n < 10; n++)
      assert.equal(
        (await act({ actor: 'model' }, () => writeFileSync(join(workspace.root, 'a'), `${n}`))).length,
        1,
      );
  });

  it('records each change once when works overlap or throw', async () => {
    const { command, record } = track(folderWith());
    await Promise.all([command('touch a'), command('touch b'), assert.rejects(command('touch c; false'))]);
    assert.deepEqual(paths(record).sort(), ['a', 'b', 'c']);
  });

  it("takes what a check writes for a change of the run's, but not for progress", async () => {
    const { workspace, write, check } = track(folderWith({ a: 'A' }));
    await write('a', 'B');
    const edited = workspace.fingerprint;
    assert.deepEqual(actors(await check('echo 1 > report; printf formatted > a')), {
      a: 'check',
      report: 'check',
    });
    assert.deepEqual([workspace.fingerprint, workspace.changedFiles()], [edited, ['a', 'report']]);
    await write('a', 'C');
    await write('a', 'formatted');
    assert.equal(workspace.fingerprint, edited);
  });

  it('works in a folder that its repository ignores, and without a store', async () => {
    const top = folderWith({ '.git/HEAD': '', '.gitignore': '*\n', 'work/a': '', file: '' });
    const { command } = track(join(top, 'work'), { store: join(top, 'file/store') });
    assert.deepEqual(paths(await command('echo x > a')), ['a']);
  });

  it('stops listing a folder that becomes ignored', async () => {
    const { command } = track(folderWith());
    await command('mkdir dist; touch dist/a');
    await command('echo dist > .gitignore');
    assert.deepEqual(paths(await command('touch dist/b; echo > dist/a')), ['dist/a']);
  });

  it('finds the other names of a file that a file tool writes', async () => {
    const root = folderWith({ a: 'old' });
    sh(root, 'ln a b');
    const file = join(root, 'a');
    assert.deepEqual(
      paths(await track(root).act({ actor: 'model', file }, () => writeFileSync(file, 'new'))),
      ['a', 'b'],
    );
  });

  describe('moves', () => {
    const sources = (changes) =>
      Object.fromEntries(
        changes.filter((it) => 'moved_from' in it).map(({ path, moved_from }) => [path, moved_from]),
      );

    it('are known by the file itself, or else by its content', async () => {
      const { command } = track(folderWith({ a: 'A', b: 'B', c: 'C', notes: 'D', gone: 'G' }));
      const changes = await command(
        'mv a a2; echo more >> a2; cp b b2; rm b; cp c c2; mv notes t; mkdir notes; mv t notes/index.md; rm gone; echo new > fresh',
      );
      assert.deepEqual(sources(changes), { a2: 'a', b2: 'b', 'notes/index.md': 'notes' });
    });

    it('from a place that is not tracked are told from copies and new files', async () => {
      const root = folderWith({ '.gitignore': 'out\n', 'out/data.csv': 'only copy', 'out/other': 'x' });
      await sleep(100);
      const changes = await track(root).command(
        'mv out/data.csv data.csv; cp out/other copy; echo > out/t; mv out/t made',
      );
      assert.deepEqual(
        [sources(changes), paths(changes)],
        [{ 'data.csv': null }, ['copy', 'data.csv', 'made']],
      );
    });

    it('hold for a file that is too large to read', async () => {
      const root = folderWith({ big: '' });
      truncateSync(join(root, 'big'), MAX_TRACKED_BYTES + 1);
      const [left, arrived] = await track(root).command('mv big moved');
      assert.deepEqual([arrived.moved_from, arrived.after], ['big', left.before]);
    });
  });

  describe('beside a person', () => {
    it('gives a command only the files that it names', async () => {
      const { workspace, act } = track(folderWith({ 'old/x': 'X', 'a.js': '', mine: '' }), { watched: true });
      const start = workspace.fingerprint;
      const command = 'rm -r old; sed -i s/a/b/ *.js; mkdir -p new/deep; echo > new/deep/file; make';
      const changes = await act({ actor: 'model', command }, () =>
        sh(
          workspace.root,
          'rm -r old; echo > a.js; mkdir -p new/deep; echo > new/deep/file; echo > built; echo typed > mine',
        ),
      );
      const unknown = changes.filter(({ actor }) => actor !== 'model');
      assert.deepEqual(
        unknown.map(({ path, actor, during }) => [path, actor, during]),
        [
          ['built', 'unknown', 'model'],
          ['mine', 'unknown', 'model'],
        ],
      );
      assert.notEqual(workspace.fingerprint, start);
    });

    it("keeps a command's edit and their save of the same file apart, in order", async () => {
      const { workspace, act, stored } = track(folderWith({ a: 'start' }), { watched: true });
      const changes = await act({ actor: 'model', command: 'edit a' }, async () => {
        sh(workspace.root, 'printf command > a');
        await workspace.during({ actor: 'person', paths: [join(workspace.root, 'a')] }, () =>
          sh(workspace.root, 'printf saved > a'),
        );
      });
      assert.deepEqual(
        changes.map(({ actor, before, after }) => [actor, stored(before), stored(after)]),
        [
          ['model', 'start', 'command'],
          ['person', 'command', 'saved'],
        ],
      );
    });

    it('keeps them apart too when the command writes before the save has been looked at', async () => {
      const { workspace, act, stored } = track(folderWith({ a: 'start' }), { watched: true });
      const save = { actor: 'person', paths: [join(workspace.root, 'a')], texts: () => ['saved'] };
      const changes = await act({ actor: 'model', command: 'edit a' }, () =>
        workspace.during(save, () => sh(workspace.root, 'printf saved > a; printf ", edited" >> a')),
      );
      assert.deepEqual(
        changes.map(({ actor, before, after }) => [actor, stored(before), stored(after)]),
        [
          ['person', 'start', 'saved'],
          ['model', 'saved', 'saved, edited'],
        ],
      );
    });

    it('takes what changed between works for theirs, unless a job was running', async () => {
      let hasJobs = false;
      const { workspace, command, check, write } = track(folderWith(), {
        watched: true,
        hasJobs: () => hasJobs,
      });
      await write('ours', 'x');
      await command('true');
      sh(workspace.root, 'touch theirs');
      hasJobs = true;
      assert.deepEqual(
        [actors(await command('true')), workspace.changedFiles()],
        [{ theirs: 'person' }, ['ours']],
      );
      sh(workspace.root, 'touch either');
      hasJobs = false;
      await workspace.settle();
      assert.deepEqual(workspace.changedFiles(), ['either', 'ours']);
      assert.deepEqual(actors(await check('for f in *; do echo >> $f; done')), {
        either: 'unknown',
        ours: 'check',
        theirs: 'unknown',
      });
    });
  });

  describe('protection', () => {
    const files = { 'test/a': 'A', 'test/b': 'B', '.gitignore': '*.log\n.env\n', '.env': 'x' };

    it('finds changed, deleted and added files, hidden or not, until they are put back', async () => {
      const { workspace, command, check } = track(folderWith(files), { protect: ['./test/', '.env'] });
      await command(
        'echo test >> .gitignore; echo > test/a; rm test/b; touch test/c test/x.log; echo > .env',
      );
      await check('true');
      assert.deepEqual(await workspace.tampered(), ['.env', 'test/a', 'test/b', 'test/c']);
      await command('printf A > test/a; printf B > test/b; rm test/c; printf x > .env');
      assert.deepEqual(await workspace.tampered(), []);
    });

    it("excuses a check's new files, also those that hide themselves, and nothing else", async () => {
      const { workspace, command, check } = track(folderWith(files), { protect: ['test/**'] });
      await command('touch test/mine');
      await check(
        'sleep 0.02; touch test/report; echo > test/a; echo > test/mine; mkdir test/c; echo "*" > test/c/.gitignore',
      );
      assert.deepEqual(await workspace.tampered(), ['test/a', 'test/mine']);
    });

    it('covers modes, links, what links lead to, and absolute patterns', async () => {
      const outside = join(folderWith({ far: 'F' }), 'far');
      const root = folderWith({ ...files, 'common/run.sh': 'R', 'data/in': 'I' });
      sh(root, `ln -s ../common/run.sh test/run; ln -s ../data test/data; ln -s ${outside} test/far`);
      const { workspace, command, write } = track(root, { protect: [join(root, 'test/**')] });
      await write('common/run.sh', 'true');
      await command(`chmod 0 test/a; echo > data/in; echo > ${outside}; rm test/b; ln -s a test/b`);
      assert.deepEqual(await workspace.tampered(), [
        'common/run.sh',
        'data/in',
        'test/a',
        'test/b',
        'test/far',
      ]);
    });

    it("leaves a person's own edit alone, and names a pattern that matches nothing", async () => {
      const { workspace, command } = track(folderWith(files), {
        protect: ['test/**', 'tests/**'],
        watched: true,
      });
      await command('true');
      sh(workspace.root, 'echo > test/a');
      await command('true');
      assert.deepEqual([await workspace.tampered(), workspace.idlePatterns()], [[], ['tests/**']]);
    });
  });

  for (const [kind, filler, setUp] of [
    ['a small folder', 0, 'true'],
    ['a small repository', 0, `git init -q && ${COMMIT}`],
    ['part of a large repository', MAX_PATHS_WITHOUT_GIT, `git init -q && ${COMMIT}`],
    ['a large folder with a broken .git', MAX_PATHS_WITHOUT_GIT, 'mkdir .git'],
  ] as const) {
    describe(`in ${kind}`, () => {
      let top: string, root: string;
      before(async () => {
        top = folderWith({
          ...Object.fromEntries(Array.from({ length: filler }, (_, n) => [`app/many/${n}`, ''])),
          'app/.gitignore': '*.log\nbuild/\nsecret\n',
          'app/keep/.gitignore': '!*.log\n!build/\n',
          'app/a b': 'A',
          'app/gone': 'G',
          'app/private': 'P',
          'app/dirty': 'committed',
          'app/secret': 'S',
        });
        root = join(top, 'app');
        sh(top, `chmod 600 app/private && chmod 644 app/gone && ${setUp} && printf uncommitted > app/dirty`);
        // Git compares times by the second, and only files at rest are left to it.
        if (filler && setUp.startsWith('git')) await sleep(1100).then(() => sh(top, 'git status'));
      });

      it('records kinds and modes, empty folders too', async () => {
        const { workspace, command } = track(root);
        assert.deepEqual(
          modes(await command('umask 022; chmod 755 private; mkdir empty; rm gone; ln -s dirty gone')),
          [
            ['empty', undefined, '40755'],
            ['gone', '100644', '120000'],
            ['private', '100600', '100755'],
          ],
        );
        await command('umask 022; chmod 600 private; rmdir empty; rm gone; printf G > gone');
        assert.deepEqual(workspace.changedFiles(), []);
      });

      it('finds edits, deletions and new files, with their contents, and their undoing', async () => {
        const { workspace, command, stored } = track(root);
        const start = workspace.fingerprint;
        const changes = (
          await command(
            'printf B > "a b"; printf D > dirty; rm gone; mkdir -p new/node_modules build keep/build; mkfifo new/pipe;' +
              'touch new/n x.log new/x.log keep/y.log build/o keep/build/o new/node_modules/m ../beside',
          )
        ).filter(touchesFile);
        assert.deepEqual(paths(changes), ['a b', 'dirty', 'gone', 'keep/build/o', 'keep/y.log', 'new/n']);
        assert.deepEqual(
          changes.slice(0, 3).map(({ before }) => stored(before)),
          ['A', 'uncommitted', 'G'],
        );
        await command(
          'umask 022; printf A > "a b"; printf uncommitted > dirty; printf G > gone; rm -r new keep/y.log keep/build',
        );
        assert.deepEqual([workspace.fingerprint, workspace.changedFiles()], [start, []]);
      });

      it('does not take an edit of .gitignore for a change in the files it covers', async () => {
        const { command } = track(root);
        assert.deepEqual(paths(await command('printf "*.log\\ngone\\n" > .gitignore')), ['.gitignore']);
        assert.deepEqual(paths(await command('echo > build/o; echo > secret')), ['build/o', 'secret']);
        sh(root, 'printf "*.log\\nbuild/\\nsecret\\n" > .gitignore');
      });

      if (!setUp.startsWith('git')) return;

      it('names uncommitted work that a command discarded, and no other', async () => {
        const lostBy = async (text) => {
          sh(
            root,
            'git checkout -q .; printf "uncommitted\\nwork" > dirty; echo draft > untracked; rm -f moved',
          );
          const { workspace, command } = track(root);
          for (const part of text.split(';;')) await command(part);
          return workspace.discarded();
        };
        assert.deepEqual(await lostBy('echo >> dirty;; git checkout -- dirty; rm untracked gone'), [
          'dirty',
          'untracked',
        ]);
        assert.deepEqual(await lostBy('echo other > dirty'), ['dirty']);
        assert.deepEqual(
          await lostBy(
            `${GIT} stash -q;; ${GIT} stash pop -q;; sed -i s/work/play/ dirty; mv untracked moved`,
          ),
          [],
        );
      });

      it('goes by content through commits, stashes and branches, and leaves .git alone', async () => {
        const { workspace, command } = track(root);
        const index = readFileSync(join(top, '.git/index'));
        assert.deepEqual(await command('touch "a b"'), []);
        assert.deepEqual(readFileSync(join(top, '.git/index')), index);
        assert.deepEqual(await command(COMMIT), []);
        const branch = `git checkout -qb side; echo > c; echo > gone; ${COMMIT}`;
        assert.deepEqual(paths(await command(branch)), ['c', 'gone']);
        assert.deepEqual(paths(await command('git checkout -q -')), ['c', 'gone']);
        await command('echo > dirty');
        assert.deepEqual(paths(await command(`${GIT} stash -q`)), ['dirty']);
        assert.deepEqual(workspace.changedFiles(), []);
      });

      it('has the true bytes of files that git ignores, skips or converts', async () => {
        const files = ['build/tracked', 'crlf', 'rot', 'skipped'];
        sh(
          root,
          `git config filter.rot.clean 'tr a-z n-za-m' && printf 'rot filter=rot\\ncrlf text eol=crlf\\n' > .gitattributes`,
        );
        sh(
          root,
          `for f in ${files.join(' ')}; do printf 'one\\r\\n' > $f; touch -d @1000000000 $f; done; git add -f build/tracked; ${COMMIT}`,
        );
        sh(root, 'git update-index --skip-worktree skipped; printf mine > skipped');
        const { command, stored } = track(root);
        const changes = await command(`for f in ${files.join(' ')}; do echo two > $f; done`);
        assert.deepEqual(
          [paths(changes), changes.map(({ before }) => stored(before))],
          [files, ['one\r\n', 'one\r\n', 'one\r\n', 'mine']],
        );
      });

      it('sees into a submodule', async () => {
        sh(root, `mkdir sub && cd sub && git init -q && printf S > s && ${COMMIT} && cd .. && ${COMMIT}`);
        const { command, stored } = track(root);
        const changes = await command('echo > sub/s');
        assert.deepEqual([paths(changes), stored(changes[0].before)], [['sub/s'], 'S']);
      });

      it('goes on when .git disappears, and never calls an old file new', async () => {
        const changes = await track(root).command('rm -rf ../.git; echo > late; echo x > "a b"');
        assert.deepEqual(paths(changes), ['a b', 'late']);
        assert.notEqual(changes[0].before, null);
      });
    });
  }
});
