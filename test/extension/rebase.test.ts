import assert from 'node:assert/strict';
import { rebase } from '../../shared/undo/rebase';

describe('text typed on one of two versions of a file', () => {
  const [old, current] = ['a\nb\nc\n', 'a\nB\nB2\nc\n'];
  it('moves from the old one to the current', () =>
    assert.equal(rebase('mine\na\nb\nc!\n', old, current), 'mine\na\nB\nB2\nc!\n'));
  it('stays if it was typed on the current one', () =>
    assert.equal(rebase('a\nB!\nB2\nc\n', old, current), 'a\nB!\nB2\nc\n'));
  it('is not guessed at where they differ', () => {
    assert.equal(rebase('a\nb!\nc\n', old, current), undefined);
    assert.equal(rebase('1!\n', '1\n', '2\n'), undefined);
  });
});
