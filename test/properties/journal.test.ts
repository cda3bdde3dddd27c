import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { JOURNAL_VERSION } from '../../shared/journal/format';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';
import { damaged, noise, SEEDED, unlessRefused } from './mutations';

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a\r\nb', '\u2028', '"}\n{"', '\ud800'));
const event = fc.oneof(
  text.map((text) => ({ type: 'user', agent: 'main', text })),
  text.map((text) => ({ type: 'note', agent: 'main', source: 'host', text })),
  text.map((message) => ({ type: 'warning', message })),
  fc.nat().map((turn) => ({ type: 'request', agent: 'main', turn, purpose: 'turn' })),
);
const events = fc.array(event, { minLength: 1 });
const linesOf = (list) =>
  [
    { type: 'journal', version: JOURNAL_VERSION },
    ...list.map((entry, at) => ({ ...entry, id: at + 1, parent: at, at: 0 })),
  ].map((entry) => JSON.stringify(entry));
const textOf = (list) => `${linesOf(list).join('\n')}\n`;

describe('any journal', () => {
  const path = join(folderWith(), 'journal.jsonl');
  const read = (content) => {
    writeFileSync(path, content);
    return readJournal(path);
  };

  it('reads the same with a BOM, CRLF, blank lines or no last line end', () => {
    const gap = fc.constantFrom('\n', '\r\n', '\n\n', ' \r\n\t\r\n');
    const start = fc.constantFrom('', '\ufeff', '\n');
    const property = fc.property(events, start, gap, fc.boolean(), (list, first, between, ended) => {
      const journal = read(first + linesOf(list).join(between) + (ended ? between : ''));
      assert.deepEqual([journal.events, journal.problems], [list, []]);
    });
    fc.assert(property, SEEDED);
  });

  it('keeps every whole line when cut at any byte after its header', () => {
    const property = fc.property(events, fc.noBias(fc.nat()), (list, place) => {
      const bytes = Buffer.from(textOf(list));
      const header = bytes.indexOf('\n');
      const length = header + (place % (bytes.length - header));
      const whole = bytes.subarray(0, length + 1).filter((byte) => byte === 0x0a).length - 1;
      assert.deepEqual(read(bytes.subarray(0, length)).events, list.slice(0, whole));
    });
    fc.assert(property, SEEDED);
  });

  it('keeps the events before a line of noise', () => {
    const property = fc.property(events, noise, (list, rubbish) => {
      assert.deepEqual(read(Buffer.concat([Buffer.from(textOf(list)), Buffer.from(rubbish)])).events, list);
    });
    fc.assert(property, SEEDED);
  });

  it('is read or refused, whatever the damage', () => {
    const property = fc.property(fc.oneof(noise, damaged(events.map(textOf))), (content) => {
      unlessRefused(() => read(content));
    });
    fc.assert(property, SEEDED);
  });
});
