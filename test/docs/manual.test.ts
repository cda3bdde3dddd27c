import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { found, PAGES, read, spans } from './pages';

const anchorsOf = (page) =>
  found(/^#+ (.*)/gm, [page]).map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(link, folder, page?) {
  const [file, anchor] = link.split('#');
  const target = file ? join(folder, file) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const filesIn = (folder, recursive) =>
  readdirSync(folder, { recursive, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

describe('the manual', () => {
  it('has no broken link', () => {
    assert.deepEqual(
      found(/\]\((?!https?:)([^)\s]+)\)/g).filter(({ page, text }) => !resolves(text, dirname(page), page)),
      [],
    );
  });

  it("has every page in the README's index", () => {
    const index = read('README.md').split('## Manual')[1];
    assert.deepEqual(
      PAGES.filter((page) => page !== 'README.md' && !index.includes(`(${page})`)),
      [],
    );
  });

  it('has every page that the source, the help and the manifests mention', () => {
    const sources = [
      ...filesIn('.', false),
      ...['shared', 'headless', 'extension', 'test', '.ci', '.github', 'docs/examples'].flatMap((folder) =>
        filesIn(folder, true),
      ),
    ]
      // The live model's tasks are about a project of their own.
      .filter((file) => file !== join('test', 'live', 'tasks.ts') && !/\.(vsix|tgz|png)$/.test(file));
    const mentions = found(/(?<![\w/.-])(docs\/[\w/-]+\.md(#[\w-]+)?)/g, sources);
    assert.ok(mentions.some(({ page }) => page.startsWith('headless')));
    assert.deepEqual(
      mentions.filter(({ text }) => !resolves(text, '.')),
      [],
    );
  });

  it('names only source files that exist', () => {
    const paths = spans().filter(({ text }) =>
      /^(shared|headless|extension|test|\.ci)\/[\w./-]+$/.test(text),
    );
    assert.ok(paths.length > 0);
    assert.deepEqual(
      paths.filter(({ text }) => !existsSync(text)),
      [],
    );
  });

  it('names only npm scripts that exist, and packages of this version', () => {
    const { scripts, version } = JSON.parse(read('package.json'));
    assert.deepEqual(
      found(/npm run ([\w:]+)/g).filter(({ text }) => !(text in scripts)),
      [],
    );
    assert.deepEqual(
      found(/headless-runner-([\d.]+)\.(?:tgz|vsix)/g, [...PAGES, ...filesIn('docs/examples', false)]).filter(
        ({ text }) => text !== version,
      ),
      [],
    );
  });
});
