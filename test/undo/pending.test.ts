import assert from 'node:assert/strict';
import fc from 'fast-check';
import { undecided } from '../../shared/undo/ledger';
import { pendingOf } from '../../shared/undo/pending';
import type { Step } from '../../shared/undo/steps';
import { blobId } from '../../shared/workspace/contents';

type Content = string | Buffer | null;
const bytes = (content: Content) => (content === null ? null : Buffer.from(content));
/** One letter to a line. */
const text = (letters: string) => [...letters].map((letter) => `${letter}\n`).join('');

/** One file that the agent and the user take turns at. */
class File {
  steps: Step[] = [];
  store = new Map<string, Buffer>();
  decisions = undecided();
  content: Buffer | null;
  constructor(content: Content) {
    this.content = bytes(content);
  }
  user(content: Content) {
    this.content = bytes(content);
    return this;
  }
  agent(content: Content) {
    const [before, after] = [this.content, bytes(content)].map((kept) => {
      if (kept) this.store.set(blobId(kept), kept);
      return kept && blobId(kept);
    });
    this.steps.push({ entry: this.steps.length + 1, path: 'f', before, after });
    return this.user(content);
  }
  pending() {
    return pendingOf(this.steps, this.decisions, this.content, async (hash) => this.store.get(hash));
  }
  async revert(index?: number) {
    const pending = await this.pending();
    const reversal = pending?.revert(index === undefined ? undefined : pending.hunks.slice(index, index + 1));
    if (reversal?.content !== undefined) this.content = reversal.content;
    this.decisions.reverts.push({ entry: this.steps.length, marks: reversal?.marks ?? [] });
    return reversal?.left;
  }
  get text() {
    return this.content?.toString() ?? null;
  }
}

describe('reverting a file', () => {
  // The start, then a: for the agent and u: for the user, the result, and whether something is left.
  for (const [story, result, left] of [
    ['abc a:aXc', 'abc'],
    ['abcde a:Xbcde u:XbcdU', 'abcdU'],
    ['abc a:aXc u:aXUc', 'abUc'],
    ['abc a:aXc u:aUXc', 'aUbc'],
    ['abcde a:Xbcde u:XbUde a:XbUdY', 'abUde'],
    ['abc u:aUc a:aXc', 'aUc'],
    ['abc a:aXc u:aUc a:aYc', 'aUc', true],
    ['abcde a:XbcdY u:UbcdY', 'Ubcde', true],
    ['ab a:aXYZb u:aXUZb', 'aXUZb', true],
    ['ab a:aXYb u:aXUYb', 'aXUYb', true],
    ['abc a:ac u:aUc', 'aUc', true],
    ['abc a:ac u:abcU', 'abcU'],
    ['abc a:aXc u:abcU', 'abcU'],
    ['abcd a:aXcd u:aXc', 'abc'],
    ['abc a:aXc a:aYc u:UaYc', 'Uabc'],
  ] as const) {
    it(`${story} gives ${result}`, async () => {
      const [start, ...moves] = story.split(' ');
      const file = new File(text(start));
      for (const move of moves) file[move[0] === 'a' ? 'agent' : 'user'](text(move.slice(2)));
      assert.equal(/overlap at line \d/.test((await file.revert()) ?? ''), left ?? false);
      assert.equal(file.text, text(result));
      assert.equal((await file.pending()) !== undefined, left ?? false);
    });
  }

  it('goes by hunk, and a revert that is taken back is pending again', async () => {
    const file = new File(text('abcde')).agent(text('XbYdZ'));
    file.decisions.kept.push(...(await file.pending())!.hunks[0].marks);
    await file.revert(1);
    assert.deepEqual([file.text, (await file.pending())!.baseline], [text('XbYde'), text('Xbcde')]);
    assert.equal((await file.user(text('XbYdZ')).pending())!.hunks.length, 2);
    await file.agent(text('WXbYdZ')).revert();
    assert.deepEqual([file.text, await file.pending()], [text('Xbcde'), undefined]);
  });

  it("takes the agent's lines out of a new file, which goes unless the user's are left", async () => {
    const file = new File(null).agent('a\n').agent('b\nc\n');
    await file.user('b\nmine\nc\n').revert();
    assert.deepEqual([file.text, await file.pending()], ['mine\n', undefined]);
    await file.user('b\nc\n').revert();
    assert.deepEqual([file.text, await file.pending()], [null, undefined]);
  });

  it("restores a deleted file with the user's edits, unless something is there", async () => {
    const file = new File(text('abc')).agent(text('Xbc')).user(text('XbU')).agent(null);
    assert.match((await file.user('mine').revert())!, /another file/);
    await file.user(null).revert();
    assert.deepEqual([file.text, await file.pending()], [text('abU'), undefined]);
  });

  it("restores the user's edit of a new file that the agent then deleted", async () => {
    const file = new File(null).agent('a\n').user('a\nmine\n').agent(null);
    await file.revert();
    assert.equal(file.text, 'mine\n');
  });

  it('keeps BOM, encoding, line ends and a missing last line end', async () => {
    for (const save of [
      (lines: string) => Buffer.from(`\ufeff${lines}`),
      (lines: string) => Buffer.from(lines, 'latin1'),
      (lines: string) => Buffer.from(`\ufeff${lines}`, 'utf16le'),
    ]) {
      const file = new File(save('é\r\nb\nc')).agent(save('X\r\nb\nc')).user(save('X\r\nb\nU'));
      await file.revert();
      assert.deepEqual(file.content, save('é\r\nb\nU'));
    }
    const converted = new File('a\nb').agent('a\nX').user('a\r\nX\r\nU');
    await converted.revert();
    assert.equal(converted.text, 'a\r\nb\r\nU');
  });

  it('takes a binary file whole or not at all, and never guesses at lost content', async () => {
    const file = new File('\0a\nb\n').agent('\0X\nb\n');
    assert.match((await file.user('\0X\nb\nU').revert())!, /binary/);
    await file.user('\0X\nb\n').revert();
    assert.equal(file.text, '\0a\nb\n');
    file.user('\0X\nb\n').store.clear();
    assert.match((await file.revert())!, /not kept/);
    assert.equal(file.text, '\0X\nb\n');
  });

  const edit = fc.record({ at: fc.nat(), cut: fc.nat(2), add: fc.nat(3) });
  const moves = fc.array(fc.tuple(fc.constantFrom('agent', 'agent', 'user', 'keep', 'revert'), edit), {
    maxLength: 12,
  });

  it("never loses a user's line, brings back one they deleted, or silently leaves the agent's", async () => {
    await fc.assert(
      fc.asyncProperty(moves, async (script) => {
        const file = new File(text('abcdefgh'));
        const lines = () => file.text!.split('\n').slice(0, -1);
        const [written, deleted] = [new Set<string>(), new Set<string>()];
        let [serial, anyKept] = [0, false];
        const revert = async (index?: number) => {
          const mine = lines().filter((line) => !line.startsWith('agent'));
          const left = await file.revert(index);
          assert.deepEqual(
            lines().filter((line) => mine.includes(line)),
            mine,
          );
          assert.deepEqual(
            lines().filter((line) => deleted.has(line)),
            [],
          );
          return left;
        };
        for (const [who, { at, cut, add }] of script) {
          if (who === 'agent' || who === 'user') {
            const next = lines();
            const added = Array.from({ length: add }, () => `${who}${serial++}`);
            const gone = next.splice(at % (next.length + 1), cut, ...added);
            if (who === 'user') for (const line of added) written.add(line);
            if (who === 'user') for (const line of gone) deleted.add(line);
            file[who](next.map((line) => `${line}\n`).join(''));
            continue;
          }
          const hunks = (await file.pending())?.hunks ?? [];
          if (hunks.length === 0) continue;
          anyKept ||= who === 'keep';
          if (who === 'keep') file.decisions.kept.push(...hunks[at % hunks.length].marks);
          else await revert(at % hunks.length);
        }
        if ((await revert()) || anyKept) return;
        assert.deepEqual(
          lines().filter((line) => line.startsWith('agent')),
          [],
        );
        for (const line of written) assert.equal(lines().includes(line), !deleted.has(line));
      }),
      { seed: 4, numRuns: 1500 },
    );
  });

  it('comes back to the start hunk by hunk, however alike the lines are', async () => {
    const alike = fc
      .array(fc.constantFrom('a', 'b', '}'), { maxLength: 10 })
      .map((all) => text(all.join('')));
    await fc.assert(
      fc.asyncProperty(alike, fc.array(alike, { maxLength: 3 }), fc.nat(), async (start, versions, pick) => {
        const file = new File(start);
        for (const version of versions) file.agent(version);
        for (let round = 0; round < 20; round++)
          await file.revert(pick % ((await file.pending())?.hunks.length || 1));
        assert.deepEqual([file.text, await file.pending()], [start, undefined]);
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});
