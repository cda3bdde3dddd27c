import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { RUN_OPTIONS } from '../../headless/run/options';
import { settingsOf } from '../../shared/config/layer';
import { Config } from '../../shared/config/schema';

const read = (path) => readFileSync(path, 'utf8');
const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
const found = (pattern) =>
  pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => ({ page, text })));
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the manual', () => {
  const table = read('docs/command.md').split('\n## ')[1];

  it('lists exactly the options that run has', () => {
    assert.deepEqual(
      [...new Set(table.match(/(?<=--)[a-z][a-z-]+/g))].sort(),
      Object.keys(RUN_OPTIONS).sort(),
    );
  });

  it('names every setting', () => {
    const keys = [...Object.keys(Config.shape), ...settingsOf(Config.parse({})).map(([key]) => key)];
    assert.deepEqual(
      keys.filter((key) => key !== '$schema' && !table.includes(`\`${key}`)),
      [],
    );
  });

  it('gives config examples that are valid', () => {
    const examples = found(/^```jsonc?\n([^]*?)^```/gm).map(({ text }) =>
      parse(text, [], { allowTrailingComma: true }),
    );
    const configs = examples.filter((example) => Object.keys(example).some((key) => key in Config.shape));
    assert.ok(configs.length >= 3, `only ${configs.length} examples`);
    for (const config of configs) Config.parse(config);
  });

  it('names only npm scripts that exist', () => {
    const { scripts } = JSON.parse(read('package.json'));
    assert.deepEqual(
      found(/`npm run ([\w:]+)/g).filter(({ text }) => !(text in scripts)),
      [],
    );
  });

  it('has no broken link', () => {
    const broken = found(/\]\((?!https?:)([^)\s]+)\)/g).filter(({ page, text }) => {
      const [file, anchor] = text.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    assert.deepEqual(broken, []);
  });
});
