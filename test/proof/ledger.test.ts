import assert from 'node:assert/strict';
import {
  confirm,
  emptyLedger,
  receiptsOnFile,
  recordCommand,
  recordWrite,
} from '../../shared/proof/receipts';
import { closeTodo, listTodos, rewriteTodos } from '../../shared/proof/todos';
import { times } from '../support/session';

/** A list of paths is a write. A command succeeded, unless it is given as `{ failed }`. */
function ledgerOf(...calls) {
  const ledger = emptyLedger();
  for (const call of calls) {
    if (Array.isArray(call)) recordWrite(ledger, call);
    else recordCommand(ledger, call.failed ?? call, !call.failed);
  }
  return ledger;
}

describe('the receipt ledger', () => {
  const CHAIN = 'cd app && npm  test';

  for (const [calls, evidence, expected] of [
    [[['src/a.js']], { path: './src//a.js' }, { receipt: './src//a.js was written' }],
    [[['a'], 'make'], { command: ' make', path: 'a' }, { receipt: '` make` succeeded and a was written' }],
    [[CHAIN], { command: 'npm test' }, { receipt: '`npm test` succeeded' }],
    [[CHAIN], { command: 'npmtest' }, { problem: '`npmtest` has not been run' }],
    [[CHAIN, { failed: CHAIN }], { command: 'npm test' }, { problem: '`npm test` failed when it last ran' }],
    [['make', { failed: 'make && lint' }], { command: 'make' }, { receipt: '`make` succeeded' }],
    [['make'], { command: 'lint' }, { problem: '`lint` has not been run' }],
    [['lint && build || true'], { command: 'lint' }, { problem: '`lint` has not been run' }],
    [['lint && build; ls'], { command: 'lint' }, { problem: '`lint` has not been run' }],
    [['make', { failed: 'make' }], { command: 'make' }, { problem: '`make` failed when it last ran' }],
    [[['a'], 'make'], { command: 'make', path: 'b' }, { problem: 'b has not been written' }],
    [[['a'], 'make'], {}, { problem: 'evidence needs a command or a path' }],
  ]) {
    it(`after ${JSON.stringify(calls)} judges ${JSON.stringify(evidence)}`, () =>
      assert.deepEqual(confirm(ledgerOf(...calls), evidence), expected));
  }

  for (const [what, calls, offered] of [
    ['nothing at first', [], 'There are no receipts yet.'],
    [
      'each receipt once, the latest last',
      ['make', ['a'], 'make'],
      'Receipts so far: a was written; `make` succeeded.',
    ],
    [
      'no command that has failed since',
      ['make', 'ls', { failed: 'make' }],
      'Receipts so far: `ls` succeeded.',
    ],
    [
      'no part of a chain that has failed since',
      ['a && b', 'b', { failed: 'a && b' }],
      'There are no receipts yet.',
    ],
    [
      'the last four',
      ['make', [...'abcde']],
      'Receipts so far: b was written; c was written; d was written; e was written.',
    ],
  ]) {
    it(`offers ${what}`, () => assert.equal(receiptsOnFile(ledgerOf(...calls)), offered));
  }

  it('counts the calls that changed a file', () =>
    assert.equal(ledgerOf(['a', 'b'], [], 'ls', ['a']).writes, 2));
});

describe('the to-do list', () => {
  const list = [
    { content: 'Ship it ', status: 'in_progress' },
    { content: 'Other', status: 'pending' },
  ];
  const close = (todos, step, path) =>
    closeTodo({ todos, added: new Map() }, step, { path }, ledgerOf(['a']));

  it('closes the named item only, in any case and spacing', () => {
    assert.deepEqual(close(list, ' ship IT', 'a'), {
      todos: [{ content: 'Ship it ', status: 'completed', evidence: 'a was written' }, list[1]],
      receipt: 'a was written',
    });
  });

  for (const [what, args, problem] of [
    [
      'on invented evidence',
      [list, 'Other', 'b'],
      'Not closed: b has not been written. Receipts so far: a was written.',
    ],
    ['that it lacks', [list, 'Sail', 'a'], 'No to-do item reads "Sail". The items: "Ship it ", "Other".'],
    ['while it is empty', [[], 'Sail', 'a'], 'No to-do item reads "Sail". The list is empty.'],
  ]) {
    it(`closes no item ${what}`, () => assert.deepEqual(close(...args), { problem }));
  }

  it('keeps evidence over a rewrite, and takes none from the model', () => {
    const old = [{ content: 'a', status: 'completed', evidence: 'real' }];
    const written = ['a', 'b'].map((content) => ({ content, status: 'completed', evidence: 'invented' }));
    assert.deepEqual(rewriteTodos(old, written), [old[0], { content: 'b', status: 'completed' }]);
  });

  it('is quoted up to its tenth item', () => {
    const quoted = (count) => listTodos(times(count, (n) => ({ content: `${n}`, status: 'pending' })));
    assert.match(quoted(10), /^"1", .*"9", "10"$/);
    assert.equal(quoted(12), `${quoted(10)} and 2 more`);
  });
});
