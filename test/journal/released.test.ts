// Files that release 0.1.0 wrote or accepted. The fixtures are never renewed: they stand for what users have stored.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'jsonc-parser';
import { loadConfig } from '../../shared/config/load';
import { readJournal } from '../../shared/journal/read';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const textOf = (name: string) => readFileSync(fixture(name), 'utf8');
const JOURNAL = textOf('version-1.jsonl');
const stored = () => ({ env: { HEADWAY_HOME: folderWith({ 'sessions/old.jsonl': JOURNAL }) } });
const AS_JSON = ['--output-format', 'json'];

/** A later release may add to a value, but not drop or change any of it. */
function assertHolds(actual, expected, path: string) {
  if (typeof expected !== 'object' || expected === null) return assert.equal(actual, expected, path);
  if (Array.isArray(expected)) assert.equal(actual?.length, expected.length, path);
  for (const key of Object.keys(expected)) assertHolds(actual?.[key], expected[key], `${path}.${key}`);
}

describe('a journal of version 1', () => {
  it('is read with every field of every event', () => {
    const { entries, problems } = readJournal(fixture('version-1.jsonl'));
    const lines = jsonLines(JOURNAL).slice(1);
    for (const line of lines) for (const key of ['parent', 'totals']) delete line[key];
    assert.deepEqual(problems, []);
    assertHolds(
      entries.map(({ event, ...place }) => ({ ...event, ...place })),
      lines,
      'entries',
    );
  });

  it('is listed', async () => {
    const { stdout } = await runCommand(['sessions', '--all'], stored());
    assert.match(stdout, /\nold .* success +15 +\$0\.0110 +\/project +Mend sum\.js\n$/);
  });

  it('is audited, named by its id', async () => {
    const { stdout, stderr } = await runCommand(['audit', 'old', ...AS_JSON], stored());
    const total = { turns: 15, tokens: 9560, cost_usd: 0.011 };
    const line = JSON.parse(stdout);
    assertHolds(line, { format: 'headway', num_calls: 14, stopped_at: null, spend: { total } }, 'audit');
    assert.deepEqual([stderr, line.findings.find(({ rule }) => rule === 'repeat').turn], ['', 7]);
  });

  it('is reported', async () => {
    const { stdout, stderr } = await runCommand(['report'], stored());
    assert.equal(stderr, '');
    for (const part of [
      /old .* success +15 +9\.6k +\$0\.0110 +\d+% +4 +\$0\.0010 +Mend sum\.js\n/,
      /Check passed: node check\.js\n/,
      /Compaction .* say nothing of sum/,
      /Turn 1 of agent-1 .* grep exports\n/,
      /Turn 9 .* refused +write_file check\.js\n/,
      /Turn 7: repeat, remind, recovered\n/,
    ])
      assert.match(stdout, part);
  });

  it('is resumed with the conversation that its own release would have sent', async () => {
    const { code, requests } = await runWithModel(
      [{ text: 'Yes.' }],
      ['--resume', 'old', 'Is that all?'],
      stored(),
    );
    assert.equal(code, 0);
    const expected = jsonLines(textOf('version-1-resumed.jsonl'));
    // The folder here is empty.
    expected.at(-1).content += '\n\n[These files differ from how you left them: NOTES.md, sum.js]';
    assert.deepEqual(requests[0].body.messages.slice(1), expected);
  });
});

describe('a config file of release 0.1.0', () => {
  it('keeps every setting', () => {
    const file = fixture('every-setting.jsonc');
    const env = { HEADWAY_HOME: join(folderWith(), 'none') };
    const { config, warnings } = loadConfig({ root: folderWith(), env, file, trusted: false, overrides: {} });
    assert.deepEqual(warnings, []);
    assertHolds(config, parse(textOf('every-setting.jsonc')), 'config');
  });
});
