import assert from 'node:assert/strict';
import fc from 'fast-check';
import { OutputFilter } from '../../shared/workspace/output';
import { Clip } from '../../shared/workspace/output-clip';
import { Secrets } from '../../shared/workspace/secrets';

const secrets = new Secrets({ A_TOKEN: 'abcabcab', B_TOKEN: 'abcabcab-longer', C_SECRET: 'one\r\ntwo' });

function filtered(text, size = Infinity, flush = false) {
  let result = '';
  const filter = new OutputFilter(secrets, (piece) => (result += piece));
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) {
    filter.write(bytes.subarray(at, at + size));
    if (flush) filter.flush();
  }
  filter.end();
  return result;
}

describe('command output', () => {
  it('loses colours, titles, control characters and overwritten frames', () => {
    const raw = '\x1b[1;31mred\x1b(B\x1b[0m\r\n\x1b]0;title\x07a\0\tb\n1%\r50%\r100%\r\x1b[K\n-\x1b[1Gdone';
    for (const size of [1, 3, Infinity]) assert.equal(filtered(raw, size), 'red\na\tb\n100%\ndone');
  });

  it('keeps one frame of an endless progress bar', () => {
    assert.equal(filtered(`${'working...\r'.repeat(50_000)}done\n`, 4096), 'done\n');
  });

  it('hides a secret that is coloured in part, spans lines, or sits in a very long line', () => {
    assert.equal(filtered('abc\x1b[31mabc\x1b[0mab one\r\ntwo', 1), '[REDACTED] [REDACTED]');
    assert.equal(filtered('abcabcab '.repeat(9000), 1000), '[REDACTED] '.repeat(9000));
  });

  it('is the same however it is chunked or flushed', () => {
    const piece = fc.constantFrom('abc', 'ab', '-longer', 'one\n', 'two', '😀', 'é', '\x1b[32m', '\n');
    const property = fc.property(
      fc.array(piece, { size: 'medium' }),
      fc.integer({ min: 1, max: 9 }),
      (pieces, size) => {
        const expected = secrets.redact(pieces.filter((text) => text !== '\x1b[32m').join(''));
        assert.equal(filtered(pieces.join(''), size, true), expected);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('is cut to its limit on whole characters, and says exactly how much is missing', () => {
    const chunk = fc.string({ unit: fc.constantFrom('a', '😀', 'b'), maxLength: 200, size: 'max' });
    const property = fc.property(fc.array(chunk), fc.integer({ min: 50, max: 400 }), (chunks, limit) => {
      const clip = new Clip(limit);
      for (const text of chunks) clip.add(text);
      const [whole, text] = [chunks.join(''), clip.text()];
      if (whole.length <= limit) return assert.equal(text, whole);
      const [start, notice, end] = text.split('\n');
      assert.ok(text.length <= limit && text.isWellFormed());
      assert.ok(start && end && whole.startsWith(start) && whole.endsWith(end));
      assert.equal(notice, `[... ${whole.length - start.length - end.length} characters cut ...]`);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
