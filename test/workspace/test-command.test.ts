import assert from 'node:assert/strict';
import { join } from 'node:path';
import { testCommand } from '../../shared/workspace/test-command';
import { folderWith } from '../support/folder';

const manifest = (test, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });
const PLACEHOLDER = manifest('echo "Error: no test specified" && exit 1');

const CASES: [Record<string, string>, string | undefined][] = [
  [manifest('mocha'), 'npm test'],
  [manifest('echo start && mocha'), 'npm test'],
  [{ 'package.json': '\ufeff{\r\n// ours\r\n"scripts": {"test": "jest",},}' }, 'npm test'],
  [{ ...manifest('jest'), 'yarn.lock': '' }, 'yarn test'],
  [{ ...manifest('jest', { packageManager: 'pnpm@9.0.0' }), 'yarn.lock': '' }, 'pnpm test'],
  [{ ...manifest('jest'), 'bun.lock': '' }, 'bun run test'],
  [PLACEHOLDER, undefined],
  [{ ...PLACEHOLDER, 'go.mod': '' }, 'go test ./...'],
  [{ 'package.json': '[not json' }, undefined],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]\n', 'uv.lock': '' }, 'uv run pytest'],
  [{ 'pyproject.toml': '# pytest, one day\n' }, undefined],
  [{ 'tox.ini': '\ufeff[testenv]\r\n; not pytest\r\ncommands = trial\r\n' }, 'tox'],
  [{ 'tests/test_a.py': 'def test_a(): pass\n' }, 'pytest'],
  [{ 'tests/test_a.py': 'class A(unittest.TestCase): pass\n' }, 'python3 -m unittest discover -s tests'],
  [{ 'tests/test_a.py': 'from unittest.mock import patch\ndef test_a(): pass\n' }, 'pytest'],
  [
    { 'tests/test_a.py': 'class A(unittest.TestCase): pass\n', 'tests/__init__.py': '' },
    'python3 -m unittest',
  ],
  [{ 'Cargo.toml': '[package]\n# [workspace]\n' }, 'cargo test'],
  [{ 'Cargo.toml': '[workspace]\n' }, 'cargo test --workspace'],
  [{ 'pom.xml': '', mvnw: '' }, './mvnw test'],
  [{ 'build.gradle.kts': '' }, 'gradle test'],
  [{ 'App.sln': '' }, 'dotnet test'],
  [{ Gemfile: "gem 'rspec'\n" }, 'bundle exec rspec'],
  [{ Gemfile: "# gem 'rspec'\n", Rakefile: 'Rake::TestTask.new\n' }, 'bundle exec rake test'],
  [{ Makefile: '\ufefftest: build\r\n\t./run\r\n' }, 'make test'],
  [{ Makefile: '.PHONY: test\n# test:\ntest := 1\nunit-test:\n' }, undefined],
  [{ Justfile: 'test *args:\n  ./run\n' }, 'just test'],
  [{ justfile: 'test := "a"\n' }, undefined],
];

describe("a project's test command", () => {
  for (const [files, command] of CASES)
    it(`is ${command} for ${JSON.stringify(files)}`, () =>
      assert.equal(testCommand(folderWith(files)), command));

  it("uses a monorepo's package manager", () => {
    const top = folderWith({
      '.git/HEAD': '',
      'pnpm-lock.yaml': '',
      'a/package.json': manifest('jest')['package.json'],
    });
    assert.equal(testCommand(join(top, 'a')), 'pnpm test');
  });

  it('is none for a folder that is gone', () =>
    assert.equal(testCommand(join(folderWith(), 'no')), undefined));
});
