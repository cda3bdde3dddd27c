import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Experiments } from '../../shared/host/experiment';
import { Contents } from '../../shared/workspace/contents';
import { changesSince } from '../../shared/workspace/git-changes';
import { folderWith } from '../support/folder';
import { committed, sh } from '../support/repository';
import { snapshot } from '../support/snapshot';

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;
/** On Linux this is another file system, where nothing can be moved to. */
const OTHER_DRIVE = '/dev/shm';

/** A repository made by `start`, and then changed by `change`. */
async function changed(start, change, home = folderWith()) {
  const root = committed(start);
  const old = snapshot(root);
  sh(root, change);
  const contents = new Contents(join(folderWith(), 'store'));
  const { changes } = await changesSince(root, 'HEAD', contents);
  const olds = new Map(changes.map(({ before }) => [before, before && contents.get(before)]));
  const warnings = [];
  const experiments = (at = root) => new Experiments(at, home, (message) => warnings.push(message));
  const without = (run, part = changes) =>
    experiments().without(
      part,
      part.map(({ before }) => olds.get(before)),
      async () => run(),
    );
  /** Leaves the tree and the record as a kill during the check would. */
  async function kill() {
    const copy = folderWith();
    await without(() => sh(copy, `cp -a ${root} tree; cp -a ${home} home`));
    sh(copy, `rm -rf ${root} ${home} home/*@*; mv tree ${root}; mv home ${home}`);
  }
  const file = (path) => fs.readFileSync(join(root, path), 'utf8');
  const saved = () =>
    fs
      .readdirSync(root)
      .filter((name) => name.endsWith('.saved'))
      .map(file);
  return { root, home, old, changes, warnings, experiments, without, kill, file, saved };
}

describe('an experiment', function () {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  const LONG = 'n'.repeat(255);
  const CHANGES = {
    'a deleted folder': ['mkdir -p a/b; echo 1 > a/b/c', 'rm -r a'],
    'an added folder with ignored files': [
      'echo "*.o" > .gitignore',
      'mkdir -p a/b; chmod 750 a; echo 1 > a/b/c; echo 2 > a/b/c.o; echo 3 > a/d.o',
    ],
    links: [
      'echo 1 > f; ln -s f a; ln -s f b; echo 2 > c',
      'ln -sf gone a; rm b c; echo 3 > b; ln -s f c; ln -s . d',
    ],
    'a file that became a folder': ['echo 1 > a', 'rm a; mkdir -p a/b; echo 2 > a/b/c'],
    'a folder that became a file': ['mkdir a; echo 1 > a/b', 'rm -r a; echo 2 > a'],
    'a folder that became a link': ['mkdir a z; echo 1 > a/b; echo 2 > z/b', 'rm -r a; ln -s z a'],
    'a link that became a folder': ['mkdir z; echo 1 > z/b; ln -s z a', 'rm a; mkdir a; echo 2 > a/b'],
    modes: [
      'echo 1 > a; echo 2 > b; chmod +x b; echo 3 > c; chmod 600 c',
      'chmod +x a; chmod -x b; echo 44 > c',
    ],
    'an emptied file': ['echo 1 > a; : > b', ': > a; echo 1 > b'],
    'odd names': [
      `for n in ' a' '-b' 'c\nd' ':e*' 'é"' ${LONG}; do echo 1 > "./$n"; done`,
      'for n in ./*; do echo 22 > "$n"; done; mkdir ":(f)"; echo 3 > ":(f)/g"',
    ],
  };
  for (const [what, [start, change]] of Object.entries(CHANGES))
    for (const isFar of [false, true])
      it(`takes back ${what}${isFar ? ', with its record on another drive' : ''}`, async function () {
        if (isFar && !fs.existsSync(OTHER_DRIVE)) this.skip();
        const home = isFar ? fs.mkdtempSync(join(OTHER_DRIVE, 'home-')) : folderWith();
        try {
          const { root, old, without, warnings } = await changed(start, change, home);
          const ours = snapshot(root);
          const seen = Object.entries(await without(() => snapshot(root)));
          assert.deepEqual(
            Object.fromEntries(seen.filter(([path]) => !(isFar && path.startsWith('.headway-')))),
            old,
          );
          assert.deepEqual([snapshot(root), warnings, fs.readdirSync(home)], [ours, [], []]);
        } finally {
          fs.rmSync(home, { recursive: true });
        }
      });

  it('keeps hard links together, and the other name as it is', async () => {
    const other = join(folderWith(), 'other');
    const { root, without, file } = await changed('echo 1 > a', `echo 22 > a; ln a ${other}`);
    assert.deepEqual(await without(() => [file('a'), fs.readFileSync(other, 'utf8')]), ['1\n', '22\n']);
    assert.equal(fs.statSync(join(root, 'a')).ino, fs.statSync(other).ino);
  });

  it('works in read-only folders', async () => {
    const { root, home, without, file, warnings } = await changed(
      'mkdir a; echo 1 > a/f',
      'echo 22 > a/f; mkdir -p b/c; echo 3 > b/c/g; chmod 444 a/f; chmod 555 a b/c b',
    );
    const ours = snapshot(root);
    // Nothing is read-only to root, so it takes another user's place.
    const isRoot = process.geteuid() === 0;
    if (isRoot) sh(root, `chown -R 65534 . ${home}; chmod a+x ..`);
    if (isRoot) process.seteuid(65534);
    try {
      const seen = await without(() => [file('a/f'), fs.existsSync(join(root, 'b')), snapshot(root).a]);
      assert.deepEqual([seen, warnings, snapshot(root)], [['1\n', false, '40555 '], [], ours]);
    } finally {
      if (isRoot) process.seteuid(0);
      sh(root, 'chmod -R u+w .');
    }
  });

  it('leaves an ignored folder in place around a file that was added to it', async () => {
    const { root, without } = await changed(
      'echo deps > .gitignore',
      'mkdir deps; echo 1 > deps/a; echo 2 > deps/b; git add -f deps/b',
    );
    assert.deepEqual(await without(() => fs.readdirSync(join(root, 'deps'))), ['a']);
  });

  it('is skipped if a file that stays is in the way, or one has changed since', async () => {
    const { root, without, changes } = await changed('echo 1 > a', 'rm a; mkdir a; echo 2 > a/b');
    assert.equal(await without(assert.fail, changes.slice(0, 1)), undefined);
    sh(root, 'echo 3 > a/b');
    assert.equal(await without(assert.fail), undefined);
  });

  it('keeps a second one out, also from a subfolder', async () => {
    const { root, without, experiments } = await changed('mkdir a; echo 1 > a/b', 'echo 22 > a/b');
    await without(async () => {
      const inner = experiments(join(root, 'a'));
      assert.equal(await inner.without([], [], assert.fail), undefined);
      assert.equal(await experiments().without([], [], assert.fail), undefined);
      assert.throws(() => inner.recover(), /Another Headway/);
    });
  });

  describe('during which a swapped file is written', () => {
    const EDIT = ['printf "a = 1\\nb\\n" > f', 'printf "a = 22\\nb\\n" > f'];
    for (const [who, text, stays, beside] of [
      ["an editor that had the run's version open", 'a = 22\nb\nc\n', 'a = 22\nb\nc\n', ['a = 22\nb\n']],
      ['an editor that had loaded the old one', 'a = 1\nb\nc\n', 'a = 22\nb\n', ['a = 1\nb\nc\n']],
      ['a formatter', 'a=1;\nb;\n', 'a = 22\nb\n', []],
    ])
      it(`loses nothing to ${who}`, async () => {
        const { root, without, file, saved, warnings } = await changed(...EDIT);
        await without(() => fs.writeFileSync(join(root, 'f'), text));
        assert.deepEqual([file('f'), saved(), warnings.length], [stays, beside, 1]);
        if (beside.length === 0)
          assert.equal(fs.readFileSync(/is in (.*)\.$/.exec(warnings[0])[1], 'utf8'), text);
      });

    it('merges an added folder with one that was made anew', async () => {
      const { root, without, file } = await changed(
        'echo "*.o" > .gitignore',
        'mkdir a; echo 1 > a/b; echo 2 > a/b.o',
      );
      await without(() => sh(root, 'mkdir a; echo 3 > a/c'));
      assert.deepEqual(['a/b', 'a/b.o', 'a/c'].map(file), ['1\n', '2\n', '3\n']);
    });

    it('brings back what the check has deleted', async () => {
      const { root, without } = await changed('mkdir a; echo 1 > a/b', 'echo 22 > a/b; echo 3 > c');
      const ours = snapshot(root);
      await without(() => sh(root, 'rm -r a; git clean -fdx'));
      assert.deepEqual(snapshot(root), ours);
    });
  });

  describe('that was killed', () => {
    const EDIT = ['mkdir sub; echo 1 | tee a b sub/c', 'echo 22 | tee a b'];
    it('is mended from a subfolder, which names only what it put back', async () => {
      const { root, kill, experiments, file, saved, warnings } = await changed(...EDIT);
      await kill();
      sh(root, 'echo mine > b');
      experiments(folderWith()).recover();
      assert.deepEqual([file('a'), warnings], ['1\n', []]);
      experiments(join(root, 'sub')).recover();
      assert.deepEqual([file('a'), file('b'), saved()], ['22\n', 'mine\n', ['22\n']]);
      assert.match(warnings.at(-1), /Put back in .*: a\.$/);
    });

    for (const part of ['plan.json', '0.ours'])
      it(`keeps a record whose ${part} is damaged`, async () => {
        const { home, kill, experiments } = await changed(...EDIT);
        await kill();
        sh(home, `for f in */${part}; do echo "{" > $f; done`);
        const record = snapshot(home);
        assert.throws(() => experiments().recover(), /record .* is damaged/);
        assert.deepEqual(snapshot(home), record);
      });
  });

  describe('fools no build cache:', () => {
    const tsc = fileURLToPath(new URL('../../node_modules/typescript/bin/tsc', import.meta.url));
    // Each prints the N of its one source file. The slow ones run with HEADWAY_TEST_BUILDS=1.
    for (const [program, source, text, rest, build, isSlow] of [
      ['python3', 'm.py', 'print(N)', '', 'env -u PYTHONDONTWRITEBYTECODE python3 -c "import m"'],
      ['make', 'in', 'N', 'printf "out: in\\n\\tcp in out\\n" > Makefile', 'make -s 2>&1; cat out'],
      [
        'cargo',
        'm.rs',
        'fn main() { println!("N") }',
        `printf '[package]\\nname="m"\\nversion="0.1.0"\\n[[bin]]\\nname="m"\\npath="m.rs"' > Cargo.toml`,
        'cargo run -q --offline',
        true,
      ],
      [
        'go',
        'm.go',
        'package main; func main() { println(N) }',
        'echo "module m" > go.mod',
        'go run . 2>&1',
        true,
      ],
      [
        'node',
        'm.ts',
        'declare const console: any; console.log(N)',
        `echo '{"compilerOptions":{"incremental":true,"lib":["es5"],"outDir":"out"}}' > tsconfig.json`,
        `node ${tsc} -b; node out/m.js`,
        true,
      ],
    ])
      it(program === 'node' ? 'tsc' : program, async function () {
        if (!has(program) || (isSlow && !process.env.HEADWAY_TEST_BUILDS)) this.skip();
        const write = (n) => `echo '${text.replace('N', n)}' > ${source}`;
        const { root, without } = await changed(`${write(1)}\n${rest}`, write(2));
        const printed = () => sh(root, build).trim();
        const seen = [printed()];
        for (let round = 0; round < (process.env.HEADWAY_TEST_BUILDS ? 3 : 1); round++) {
          seen.push(await without(printed));
          assert.ok(fs.statSync(join(root, source)).mtimeMs <= Date.now(), 'a time in the future');
          seen.push(printed());
        }
        assert.match(seen.join(''), /^2(12)+$/);
        sh(root, write(33));
        assert.equal(printed(), '33');
      });
  });
});
