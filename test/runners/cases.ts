// Runs of real test runners on our projects, each with what the reader must find in its output.
import { readTests } from '../../shared/guard/runners/read';
import { readJUnit } from '../../shared/proof/junit';

/** Some runners' order varies. */
function sortNames(report) {
  const [passed, failed, skipped] = [report.passed, report.failed, report.skipped].map((names) =>
    [...names].sort(),
  );
  return { ...report, passed, failed, skipped };
}

/** `counts` are of passed, failed and skipped tests. */
function run(name, command, counts, found = {}) {
  const [passed, failed, skipped] = counts ?? [];
  const names = { passed: [], failed: [], skipped: [] };
  const expected = { counts: counts && { passed, failed, skipped }, ...names, stoppedEarly: false, ...found };
  return { name, project: name.split('-')[0], command, expected: sortNames(expected) };
}

const PLAIN = { passed: ['adds', 'subtracts'], failed: ['divides'], skipped: ['rounds'] };
const TODO = { ...PLAIN, skipped: ['overflows', 'rounds'] };
const FAILURE = { failed: ['divides'] };
const BROKEN = { failed: ['broken.spec.js', 'divides'], outsideTests: 1 };
const EARLY = { stoppedEarly: true };
const spelt = (names, spell) =>
  Object.fromEntries(Object.entries(names).map(([list, all]) => [list, all.map(spell)]));
const isHard = (name) => name === 'divides' || name === 'rounds';

const PYTEST = spelt(
  TODO,
  (name) => `test_sums.py::${name === 'divides' ? 'TestHard::test_divides[a - b]' : `test_${name}`}`,
);
const UNITTEST = spelt(TODO, (name) => `test_sums.Sums.test_${name}`);
const GO = {
  passed: ['TestAdds', 'TestSubtracts'],
  failed: ['TestHard', 'TestHard/divides'],
  skipped: ['TestHard/rounds'],
};
const CARGO = { ...PLAIN, passed: ['adds', 'src/lib.rs - subtracts'] };
const GRADLE = spelt(PLAIN, (name) => `calc.${name === 'subtracts' ? 'More' : 'Sums'}Test > ${name}`);
const DOTNET = { failed: ['Sums.Divides(by: 0)'], skipped: ['Sums.Rounds'] };
const MVN = 'mvn -o -Dmaven.repo.local=/usr/share/maven-repo test';
const DOTNET_TEST = 'dotnet test --disable-build-servers';

export const CASES = [
  run('mocha', 'mocha', [2, 1, 1], PLAIN),
  run('mocha-colour', 'mocha --color', [2, 1, 1], PLAIN),
  run('mocha-dot', 'mocha -R dot', [2, 1, 1], FAILURE),
  run('mocha-bail', 'mocha --bail', [2, 1, 0], { ...PLAIN, skipped: [] }),
  run('mocha-green', 'mocha -i -g divides', [2, 0, 1], { ...PLAIN, failed: [] }),
  run('mocha-hook', 'mocha hook.js', [1, 1, 0], { passed: ['adds'], outsideTests: 1 }),
  run(
    'mocha-tap',
    'mocha -R tap',
    [2, 1, 1],
    spelt(PLAIN, (name) => `sums ${isHard(name) ? 'hard ones ' : ''}${name}`),
  ),
  run(
    'mocha-junit',
    'mocha -R xunit',
    [2, 1, 1],
    spelt(PLAIN, (name) => `sums${isHard(name) ? ' hard ones' : ''}.${name}`),
  ),
  run('jest', 'jest sums', [2, 1, 2], TODO),
  run('jest-files', 'jest -i --colors', [2, 2, 2], BROKEN),
  run('jest-bail', 'jest -i --bail --verbose', [2, 1, 2], { ...TODO, ...EARLY }),
  run('vitest', 'vitest run sums', [2, 1, 2], TODO),
  run('vitest-verbose', 'FORCE_COLOR=1 vitest run --reporter verbose', [2, 2, 2], { ...TODO, ...BROKEN }),
  run('vitest-bail', 'vitest run sums --bail 1', [1, 1, 2], { ...TODO, passed: ['adds'], ...EARLY }),
  run(
    'vitest-junit',
    'vitest run sums --reporter junit',
    [2, 1, 2],
    spelt(TODO, (name) => `sums.test.js.sums > ${isHard(name) ? 'hard ones > ' : ''}${name}`),
  ),
  run('node-spec', 'node --test --test-reporter spec', [2, 1, 2], TODO),
  run('node-tap', 'node --test --test-reporter tap', [2, 1, 2], TODO),
  ...['spec', 'tap'].map((reporter) =>
    run(`node-files-${reporter}`, `node --test --test-reporter ${reporter} broken.js quits.js`, [1, 1, 0], {
      passed: ['quits.js'],
      failed: ['broken.js'],
    }),
  ),
  run(
    'node-junit',
    'node --test --test-reporter junit',
    [2, 1, 2],
    spelt(TODO, (name) => `test.${name}`),
  ),
  run('node-22-spec', 'node22 --test --test-reporter spec', [2, 1, 2], TODO),
  run('node-22-tap', 'node22 --test --test-reporter tap', [2, 1, 2], TODO),
  run('tape', 'tape sums.js', [2, 1, 2], TODO),
  run('ava', 'ava', [2, 1, 2], TODO),
  run('ava-green', 'ava -m "!divides"', [2, 0, 2], { ...TODO, failed: [] }),
  run('pytest', 'pytest', [2, 1, 2], { failed: PYTEST.failed }),
  run('pytest-quiet', 'pytest -q --color=yes', [2, 1, 2], { failed: PYTEST.failed }),
  run('pytest-verbose', 'pytest -v -rA', [2, 1, 2], PYTEST),
  run('pytest-xdist', 'pytest -v -n 2', [2, 1, 2], PYTEST),
  run('pytest-bail', 'pytest -qx', [1, 1, 0], { failed: PYTEST.failed, ...EARLY }),
  run('pytest-deselected', 'pytest -q -k "not divides"', [2, 0, 3]),
  run('pytest-collection', 'pytest -q broken.py test_sums.py', [0, 1, 0], {
    failed: ['broken.py'],
    outsideTests: 1,
    ...EARLY,
  }),
  run('pytest-odd', 'pytest -v odd.py', [1, 2, 1], {
    passed: ['odd.py::test_locks'],
    failed: ['odd.py::test_locks', 'odd.py::test_stores'],
    outsideTests: 1,
    skipped: ['odd.py::test_lucky'],
  }),
  run('pytest-none', 'pytest -q --ignore test_sums.py', [0, 0, 0]),
  run(
    'pytest-junit',
    'pytest --junitxml r.xml >log; cat r.xml',
    [2, 1, 2],
    spelt(PYTEST, (name) => name.replace('.py', '').replaceAll('::', '.')),
  ),
  run('unittest', 'python3 -m unittest', [2, 1, 2], { failed: UNITTEST.failed }),
  run('unittest-verbose', 'python3 -m unittest -v', [2, 1, 2], UNITTEST),
  run('unittest-missing', 'python3 -m unittest missing test_sums.Sums.test_adds', [1, 1, 0], {
    failed: ['missing.py'],
    outsideTests: 1,
  }),
  run('go', 'go test ./...', null, { failed: GO.failed }),
  run('go-verbose', 'go test -v ./...', [2, 1, 1], GO),
  run('go-json', 'go test -json ./...', [2, 1, 1], GO),
  run('cargo', 'cargo test --no-fail-fast', [2, 1, 1], CARGO),
  run('cargo-bail', 'cargo test', [1, 1, 1], { ...CARGO, passed: ['adds'], ...EARLY }),
  run('cargo-quiet', 'cargo test -q --no-fail-fast', [2, 1, 1], FAILURE),
  run('cargo-filtered', 'cargo test -- --skip divides', [2, 0, 2], { ...CARGO, failed: [] }),
  run('cargo-nextest', 'cargo-nextest nextest run --no-fail-fast', [1, 1, 1], {
    ...FAILURE,
    passed: ['adds'],
  }),
  run('rspec', 'rspec', [2, 1, 2], { failed: ['sums divides'], skipped: ['sums overflows', 'sums rounds'] }),
  run('rspec-broken', 'rspec broken.rb', [0, 1, 0], { failed: ['broken.rb'], outsideTests: 1 }),
  run('rspec-bail', 'rspec --fail-fast -fd --force-color', [1, 1, 0], { failed: ['sums divides'] }),
  run('maven', MVN, [2, 1, 1], { failed: ['calc.SumsTest.divides'] }),
  run('maven-quiet', `${MVN} -q`, [1, 1, 1], { failed: ['calc.SumsTest.divides'], silentOnSuccess: true }),
  run(
    'maven-junit',
    `${MVN} >log 2>&1; sed '/<property /d' sums/target/*/TEST-*.xml`,
    [1, 1, 1],
    spelt({ ...PLAIN, passed: ['adds'] }, (name) => `calc.SumsTest.${name}`),
  ),
  run('gradle', 'gradle --offline --no-daemon test', [2, 1, 1], {
    failed: GRADLE.failed,
    silentOnSuccess: true,
  }),
  run('gradle-events', 'gradle --offline --no-daemon test -Pevents', [2, 1, 1], GRADLE),
  run('dotnet', DOTNET_TEST, [2, 1, 1], DOTNET),
  run('dotnet-verbose', `${DOTNET_TEST} -l "console;verbosity=normal"`, [2, 1, 1], {
    ...DOTNET,
    passed: ['Sums.Adds', 'Sums.Subtracts'],
  }),
  run('bats', 'bats sums.bats', [2, 1, 1], PLAIN),
  run('perl-prove', 'prove', [4, 1, 0], FAILURE),
  run('perl-prove-verbose', 'prove -v', [2, 1, 2], {
    ...FAILURE,
    passed: ['adds', 'small'],
    skipped: ['overflows'],
  }),
  run('perl-bail', 'perl bail.t', [1, 0, 0], { passed: ['adds'], ...EARLY }),
];

export const isJUnit = ({ name }) => name.endsWith('-junit');
export const recording = ({ name }) => new URL(`fixtures/${name}.txt`, import.meta.url);

export const read = async (sample, output) =>
  sortNames(isJUnit(sample) ? await readJUnit(output) : readTests(output));
