import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { list, verdicts } from './support';

const scripts = {
  test: 'tsc && cross-env A=1 mocha',
  unit: 'jest',
  nested: 'npm run unit',
  tidy: 'jest && rm -rf test-tmp',
  loop: 'npm run loop',
};

/** A check, the commands that run it on fewer tests, and those that do something else. */
const CHECKS = [
  [
    'pytest -q',
    list`pytest -q tests/test_a.py · pytest tests/test_a.py::A::b -q · pytest -q -k 'a and not b' tests 2>&1 | tail · pytest -q src`,
    list`pytest tests/test_a.py · pytest -q tests/test_none.py · pytest -q src/deploy.js · pytest -q -p x · pytest -q -k · pytest -q -k -p · pytest -q -k @x
      pytest -q -k "$x" · pytest -q -k $(ls) · pytest -q ../test_a.py · pytest -q tests/out · pytest -q --junitxml=x tests · pytest -q tests > x · A=1 pytest -q tests`,
  ],
  [
    'uv run python -m pytest tests --junitxml tests/out.xml',
    list`uv run python -m pytest tests/test_a.py --junitxml tests/out.xml`,
    list`uv run python -m pytest --junitxml tests/out.xml · uv run python -m pytest tests --junitxml tests/test_a.py tests/out.xml
      uv run python -m pytest src --junitxml tests/out.xml · uv run tests/test_a.py python -m pytest tests --junitxml tests/out.xml`,
  ],
  [
    'npm test',
    list`npm test -- -g a · npm test -- --grep=a tests/a.test.js · npm test tests/a.test.js`,
    list`npm test -g a · npm test -- -t a · npm test -- -r tests/a.test.js · npm test -- src · npm test --prefix tests · npm test -- src/deploy.js`,
  ],
  [
    'yarn unit',
    list`yarn unit -t a · yarn unit src`,
    list`yarn unit -u · yarn unit --config tests/a.test.js`,
  ],
  ['npm run nested', list`npm run nested -- tests/a.test.js`, list`npm run nested -- -t a`],
  ['npm run tidy', list`npm run tidy`, list`npm run tidy -- tests/a.test.js`],
  ['npm run loop', list`npm run loop`, list`npm run loop -- tests/a.test.js`],
  [
    'rm -rf build && npx vitest run',
    list`npx vitest run -t a`,
    list`rm -rf build tests · npx vitest run --ui`,
  ],
  [
    'node --test tests/*.test.js',
    list`node --test tests/a.test.js · node --test --test-name-pattern a tests/*.test.js`,
    list`node --test src/deploy.js · node --test --import tests/a.test.js · node --test -e a · node tests/a.test.js`,
  ],
  [
    'go test -race ./...',
    list`go test -race ./src · go test -race -run '^TestA$' ./... · go test -race ./src/... -run=A`,
    list`go test -race example.com/a · go test -race -exec x ./... · go test -race ./none · go test -race ./../...`,
  ],
  [
    'cargo test',
    list`cargo test a::b · cargo test -- a`,
    list`cargo test --config a · cargo test -- --logfile x`,
  ],
  ['bundle exec rspec', list`bundle exec rspec -e a tests/test_a.py:3`, list`bundle exec rspec -r x`],
  [
    './mvnw test',
    list`./mvnw test -Dtest=A#b · ./mvnw -Dtest=A test`,
    list`./mvnw test deploy · ./mvnw test -Dtest deploy · ./mvnw test -Da=b`,
  ],
  [
    'gradle test',
    list`gradle test --tests '*.A'`,
    list`gradle test publish · gradle test -I tests/a.test.js`,
  ],
  ['dotnet test', list`dotnet test --filter Name~A`, list`dotnet test --filter 'a;b=c' · dotnet test -p:a=b`],
  ['sh run.sh', list`sh run.sh tests/test_a.py`, list`sh run.sh -k a · sh tests/test_a.py run.sh`],
  ['prettier --write src', list`prettier --write src`, list`prettier --write src tests`],
];

describe('policy: a check on fewer tests', () => {
  let root;
  before(() => {
    const names = ['tests/test_a.py', 'tests/a.test.js', 'tests/out.xml', 'src/deploy.js', '../test_a.py'];
    const files = Object.fromEntries(names.map((name) => [join('work', name), '']));
    root = join(
      folderWith({ ...files, 'work/package.json': `\uFEFF${JSON.stringify({ scripts })}` }),
      'work',
    );
    symlinkSync('../..', join(root, 'tests/out'));
  });

  verdicts(
    () => root,
    [
      ...CHECKS.flatMap(([check, fewer, other]) => [
        ['default', { checks: [check] }, 'allow', fewer],
        ['default', { checks: [check] }, 'ask', other],
      ]),
      ['plan', { checks: ['pytest'] }, 'deny', ['pytest tests']],
      ['default', { checks: ['pytest'], deny: ['read_file(tests/**)'] }, 'ask', ['pytest tests/test_a.py']],
    ],
  );
});
