import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Journal, newSessionId } from '../../shared/journal/journal';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';

const said = (text) => ({ type: 'user', agent: 'main', text });
const open = (options = {}) =>
  Journal.create({ home: folderWith(), id: newSessionId(), onFailure: assert.fail, ...options });
const lines = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('the journal', () => {
  it('is versioned, linked, private, and on disk before it is closed', () => {
    const journal = open();
    for (const event of [said('a'), { type: 'delta', agent: 'main', kind: 'text', text: 'x' }, said('b')])
      journal.append(event);
    const [header, ...entries] = lines(journal.path);
    assert.deepEqual([header.type, header.version], ['journal', 1]);
    assert.deepEqual(
      entries.map(({ id, parent, text }) => [id, parent, text]),
      [
        [1, 0, 'a'],
        [2, 1, 'b'],
      ],
    );
    assert.deepEqual(
      [journal.path, dirname(journal.path)].map((path) => statSync(path).mode & 0o077),
      [0, 0],
    );
    journal.close();
  });

  it('gives the same lines to a copy', () => {
    let copied = '';
    const journal = open({ copy: { append: (line) => (copied += line) } });
    journal.append(said('a'));
    journal.close();
    assert.equal(copied, readFileSync(journal.path, 'utf8'));
  });

  it('lets the run go on, with a warning, when its home cannot be written', () => {
    const warnings = [];
    const journal = open({
      home: join(folderWith({ file: '' }), 'file'),
      onFailure: (message) => warnings.push(message),
    });
    journal.append(said('a'));
    assert.match(warnings.join(), /^This session will not be stored/);
  });

  it('reads back through a BOM, CRLF, blank lines and a damaged line, which it names', () => {
    const journal = open();
    for (const text of ['a', 'b']) journal.append(said(text));
    journal.close();
    writeFileSync(
      journal.path,
      `\uFEFF${readFileSync(journal.path, 'utf8').replaceAll('\n', '\r\n\r\n')}{"type":"us`,
    );
    const { events, problems } = readJournal(journal.path);
    assert.deepEqual(events, [said('a'), said('b')]);
    assert.match(problems.join(), /line 7 is damaged/);
  });

  it('refuses what is no journal, or one from a later release', () => {
    const root = folderWith({ other: '{"a":1}', later: '{"type":"journal","version":2}' });
    assert.throws(() => readJournal(join(root, 'other')), /not a Headway journal/);
    assert.throws(() => readJournal(join(root, 'later')), /format 2; upgrade/);
  });
});
