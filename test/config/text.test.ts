import assert from 'node:assert/strict';
import { textOf } from '../../shared/config/text';

describe("a user's text", () => {
  it('reads alike under every byte order mark and line end', () => {
    const saved = '\uFEFFé😀\r\nb\rc';
    const wide = () => Buffer.from(saved, 'utf16le');
    for (const bytes of [Buffer.from(saved.slice(1)), Buffer.from(saved), wide(), wide().swap16()])
      assert.equal(textOf(bytes), 'é😀\nb\nc');
  });

  it('loses only the bytes that are no text', () => {
    assert.equal(textOf(Buffer.from('café au lait', 'latin1')), 'caf\uFFFD au lait');
  });
});
