// Random mixes of actors and acts, with the real tracker. HEADWAY_TEST_CASES raises the count, HEADWAY_TEST_SEED moves the start.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { patchOf } from '../../headless/sinks/patch';
import { foldersAbove } from '../../shared/undo/disk';
import { blobId, Contents } from '../../shared/workspace/contents';
import { tryLstat, writeAtomically } from '../../shared/workspace/files';
import { folderWith, writeFiles } from '../support/folder';
import { session, treeOf } from '../support/undo';

const CASES = Number(process.env.HEADWAY_TEST_CASES ?? 80);
const FIRST_SEED = Number(process.env.HEADWAY_TEST_SEED ?? 1);
/** Starting git takes longer than all the rest of a case. */
const PATCH_EVERY = Number(process.env.HEADWAY_TEST_PATCH_EVERY ?? 1);
const PATHS = ['a', 'b', 'c', 'd', 'd/x', 'd/y', 'e', 'e/f', 'e/f/z'];
const TOPS = PATHS.filter((path) => !path.includes('/'));
const lines = (name: string) => [1, 2, 3, 4, 5].map((n) => `first ${name} ${n}\n`).join('');
const START = {
  '.gitignore': 'out/\n',
  a: lines('a'),
  b: lines('b'),
  'd/x': lines('x'),
  'out/data': lines('data'),
};

function randomFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b9) | 1;
  const below = (limit: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) % limit;
  };
  return { below, pick: <Value>(values: Value[]) => values[below(values.length)] };
}

function plant(root: string) {
  writeFiles(root, START);
  fs.chmodSync(join(root, 'b'), 0o755);
  fs.chmodSync(join(root, 'd/x'), 0o600);
  return root;
}

const watchedPart = (tree) =>
  Object.fromEntries(Object.entries(tree).filter(([path]) => !/^out(\/|$)/.test(path)));
/** What a patch can say: no folders, and of a mode only whether it is executable. */
const gitsPart = (tree) =>
  Object.entries<string>(watchedPart(tree) as never)
    .filter(([, state]) => !state.startsWith('folder'))
    .map(([path, state]) => [path, state.replace(/^(\d)\d\d/, (_, owner) => String(owner & 1))]);
const linesIn = (tree, kind: RegExp) => new Set(Object.values(tree).join('\n').match(kind) ?? []);

async function play(seed: number, counts) {
  const { below, pick } = randomFrom(seed);
  const folder = folderWith();
  const root = plant(join(folder, 'work'));
  const [isAlone, watched] = [below(4) === 0, below(2) === 0];
  const { act, entries, undo, store, plan } = session(root, { home: join(folder, 'home'), watched });
  const start = treeOf(root);
  const story: string[] = [watched ? 'watched' : 'unattended'];
  const at = (path: string) => join(root, path);
  const isPlain = (path: string) =>
    !foldersAbove(path).some((above) => tryLstat(at(above))?.isSymbolicLink());
  const isFile = (path: string) => tryLstat(at(path))?.isFile();
  let [serial, tookFromIgnored, isOnlyRuns] = [0, false, true];

  function edited(path: string, who: string) {
    const text = isFile(path) ? fs.readFileSync(at(path), 'latin1').split(/(?<=\n)/) : [];
    text.splice(below(text.length + 1), below(2), `${who} ${++serial}${below(12) ? '' : '\0'}\n`);
    return text.join('');
  }
  /** A command's words, and its doing. As in a shell, some fail. */
  function deed(who: string): [string, () => void] {
    const [path, other] = [pick(PATHS), pick(PATHS)];
    const room = (name: string) => fs.mkdirSync(dirname(at(name)), { recursive: true });
    const move = (from: string, to: string) => fs.renameSync(at(from), at(to));
    const edit = () => {
      room(path);
      if (isFile(path) || !fs.readdirSync(dirname(at(path))).includes(path.split('/').at(-1)!))
        fs.writeFileSync(at(path), edited(path, who));
    };
    const [words, run] = pick<[string, () => unknown]>([
      [`edit ${path}`, edit],
      [`edit ${path}`, edit],
      [`edit ${path}`, edit],
      [`rm -r ${path}`, () => fs.rmSync(at(path), { recursive: true })],
      [`mv ${path} ${other}`, () => [room(other), move(path, other)]],
      [`mv ${path} ${other}`, () => [room(other), move(path, other)]],
      [
        `mv ${path} swap ${other}`,
        () =>
          path[0] !== other[0] && [
            fs.lstatSync(at(other)),
            move(path, 'swap'),
            move(other, path),
            move('swap', other),
          ],
      ],
      [
        `mv ${path} into ${path}/x`,
        () => isFile(path) && [move(path, 'swap'), room(`${path}/x`), move('swap', `${path}/x`)],
      ],
      [`mv out/data ${path}`, () => [move('out/data', path), (tookFromIgnored = true)]],
      [
        `chmod ${path}`,
        () =>
          !fs.lstatSync(at(path)).isSymbolicLink() &&
          fs.chmodSync(at(path), pick(isFile(path) ? [0o600, 0o644, 0o755] : [0o700, 0o755])),
      ],
      [
        `ln -s ${path}`,
        () => [
          fs.rmSync(at(path), { force: true }),
          fs.symlinkSync(pick(['.gitignore', 'out', 'nowhere']), at(path)),
        ],
      ],
      [`mkdir ${path}`, () => fs.mkdirSync(at(path), { recursive: true })],
    ]);
    const attempt = () => {
      try {
        if (isPlain(path) && isPlain(other)) run();
        story.push(`${who}: ${words}`);
      } catch (error) {
        if (!error.code) throw error;
      }
    };
    return [words, attempt];
  }

  async function revert(scope, rewinds = false) {
    const before = treeOf(root);
    story.push(`revert ${JSON.stringify(scope)}`);
    const asPerson = async (work) => {
      let items;
      await act({ actor: 'person', paths: TOPS.map(at) }, async () => (items = await work()));
      return items;
    };
    // What a person has done meanwhile goes on record first.
    if (scope.includeUnknown) await asPerson(() => undefined);
    const planned = await plan(scope);
    assert.deepEqual(treeOf(root), before, 'planning touches nothing');
    const known = entries.length;
    const items = await asPerson(() => undo.apply(entries, planned));
    // Changes that have only now come on record make for another plan.
    const isSameRecord = entries.slice(known).every(({ event }) => event.changes[0].actor === 'person');
    const outcomes = (all) => all.map(({ path, outcome, reason }) => [path, outcome, reason]);
    assert.deepEqual(outcomes(items), outcomes(planned), 'it goes as planned');
    const after = treeOf(root);
    story.push(`  ${JSON.stringify(outcomes(items))}`);

    const contents = new Contents(store);
    for (const [path, state] of Object.entries(before)) {
      const content = state.replace(/^\S+ /, '');
      const isThere = Object.values(after).some((other) => other.endsWith(` ${content}`));
      if (!state.startsWith('folder') && !isThere)
        assert.ok(contents.get(blobId(Buffer.from(content, 'latin1'))), `${path} is stored`);
    }
    // Unattended, or beside a command that names the file, nobody can tell a person's write from the command's.
    const left = linesIn(after, /person \d+|first \w+ \d/g);
    if (!scope.includeUnknown)
      for (const line of linesIn(before, /person \d+|first (?!data)\w+ \d/g))
        assert.ok(left.has(line), `${line} stays`);

    if (items.some(({ writes }) => writes.length > 0)) {
      counts.undos++;
      const redone = await asPerson(() => undo.redo(entries));
      assert.deepEqual(
        treeOf(root),
        before,
        `undo then redo is the identity: ${JSON.stringify(outcomes(redone))}`,
      );
      if (below(4) === 0 && !rewinds) return story.push('redo');
      await asPerson(async () => undo.apply(entries, await plan(scope)));
      if (isSameRecord) assert.deepEqual(treeOf(root), after, 'a second undo gives the same');
    } else assert.deepEqual(after, before);
    if (rewinds) entries.splice(entries.findIndex(({ id }) => id >= scope.from));
  }

  const whole = [];
  entries.push = (entry) => (whole.push(entry), Array.prototype.push.call(entries, entry));
  try {
    await act({ actor: 'model', command: 'ls' }, () => undefined);
    for (let turns = 3 + below(10); turns > 0; turns--) {
      const turn = pick([
        'tool',
        'tool',
        'model',
        'model',
        'model',
        'check',
        'hook',
        'revert',
        'keep',
        'rewind',
        ...(isAlone ? [] : ['person', 'person', 'person', 'during']),
      ]);
      const items = turn === 'revert' || turn === 'keep' ? await plan() : [];
      const item = pick(items);
      const hunk = item && below(2) ? pick(item.hunks) : undefined;
      if (turn === 'tool') {
        const path = pick(PATHS);
        if (
          !isPlain(path) ||
          (!isFile(path) &&
            Object.keys(treeOf(root)).some(
              (other) => other === path || (path.startsWith(`${other}/`) && isFile(other)),
            ))
        )
          continue;
        // A file tool takes a file in a person's new folder as it finds it, and the patch would then start from there.
        if (path.includes('/') && !isOnlyRuns) await act({ actor: 'model', command: 'ls' }, () => undefined);
        story.push(`tool: ${path}`);
        await act({ actor: 'model', file: at(path) }, () =>
          writeAtomically(at(path), Buffer.from(edited(path, 'model'), 'latin1')),
        );
      } else if (turn === 'person') {
        deed('person')[1]();
        isOnlyRuns = false;
      } else if (turn === 'during') {
        const [[command, run], [, meddle]] = [deed('model'), deed('meddler')];
        await act({ actor: 'model', command }, () => [run(), meddle()]);
        isOnlyRuns = false;
      } else if (turn === 'keep') {
        if (item) undo.keep([item], hunk);
        story.push(`keep ${item?.path} ${hunk?.marks}`);
      } else if (turn === 'revert') {
        await revert(
          item && below(3)
            ? { paths: [pick(item.paths)], mark: hunk?.marks[0] }
            : { includeUnknown: below(3) === 0 },
        );
      } else if (turn === 'rewind') {
        if (entries.length > 0) await revert({ from: pick(entries).id, includeUnknown: isOnlyRuns }, true);
      } else {
        const deeds = [deed(turn), deed(turn)].slice(below(2));
        await act({ actor: turn, command: deeds.map(([words]) => words).join('; ') }, () =>
          deeds.forEach(([, run]) => run()),
        );
      }
    }

    await act({ actor: 'model', command: 'ls' }, () => undefined);
    if (seed % PATCH_EVERY === 0) {
      // A patch leaves out what only a person changed, so here every change counts as the run's.
      const record = whole.flatMap(({ event }) =>
        event.changes.map((change) => ({ ...change, actor: 'model' })),
      );
      const { patch } = await patchOf(record, { root, store });
      const copy = plant(join(folder, 'copy'));
      if (patch.length > 0)
        execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: copy, input: patch, stdio: 'pipe' });
      assert.deepEqual(gitsPart(treeOf(copy)), gitsPart(treeOf(root)), 'the patch gives the final tree');
      counts.patches += Number(patch.length > 0);
    }

    await revert({ from: 0, includeUnknown: isOnlyRuns }, entries.length > 0);
    if (isOnlyRuns && !tookFromIgnored) {
      assert.deepEqual(treeOf(root), start, 'going back to the start gives the start');
      counts.whole++;
    }
  } catch (error) {
    error.message = `Seed ${seed}: ${error.message}\n${story.join('\n')}`;
    throw error;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

describe('undo, over random mixes of actors and acts', () => {
  it("loses nothing of the user's, is taken back by redo, and agrees with the patch", async function () {
    this.timeout(0);
    const counts = { undos: 0, patches: 0, whole: 0 };
    const failures = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + CASES; seed++)
      await play(seed, counts).catch((error) => failures.push(error.message));
    if (process.env.HEADWAY_TEST_CASES) console.log({ cases: CASES, failed: failures.length, ...counts });
    assert.ok(
      failures.length === 0,
      failures
        .sort((a, b) => a.length - b.length)
        .slice(0, 8)
        .join('\n\n'),
    );
    assert.ok(counts.undos > CASES / 2 && counts.whole > CASES / 8);
  });
});
