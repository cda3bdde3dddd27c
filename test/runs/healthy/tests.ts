// Work under a test runner, whose output hardly changes from one good step to the next.
import {
  edit,
  fails,
  filesFor,
  grep,
  lines,
  names,
  packageJson,
  PYTEST,
  read,
  type Run,
  sh,
  times,
  write,
} from '../script';

const ROUNDINGS = [
  'round(x, 2)',
  'round(x * 100) / 100',
  'float("%.2f" % x)',
  'int(x * 100) / 100',
  'x * 100 // 1 / 100',
  'float(f"{x:.2f}")',
];
const rounding = (body: string) => write('money.py', `def cents(x):\n    return ${body}\n`);
const checker = (body: string) => `const assert = require('assert');\n${body}\nconsole.log('all good');\n`;

export const healthyTests: Run[] = [
  {
    name: 'pytest-migration-old-failure',
    task: 'Move every module from os.path to pathlib. test_zone already fails; leave it.',
    needs: ['pytest'],
    files: {
      ...filesFor(names(16), (name) => [
        `${name}.py`,
        `import os.path\nFILE = os.path.join("data", "${name}")\n`,
      ]),
      'test_all.py': lines(
        `import ${names(16).join(', ')}`,
        'def test_files():\n    assert str(account.FILE) == "data/account"',
        'def test_zone():\n    assert "CET" == "UTC"',
      ),
    },
    calls: [
      fails(`${PYTEST} -q`, /1 failed, 1 passed/),
      ...names(16).flatMap((name) => [
        read(`${name}.py`),
        write(`${name}.py`, `from pathlib import Path\nFILE = Path("data") / "${name}"\n`),
        fails(`${PYTEST} -q`, /1 failed, 1 passed/),
      ]),
    ],
  },
  {
    name: 'npm-sed-and-test-old-failure',
    task: 'Replace var with const, a file at a time. The locale check already fails.',
    needs: ['npm'],
    files: {
      ...packageJson({ test: 'node check.js' }),
      ...filesFor(names(16), (name) => [
        `src/${name}.js`,
        `var label = '${name}';\nexports.label = label;\n`,
      ]),
      'check.js': checker(
        `for (const file of require('fs').readdirSync('src')) require('./src/' + file);\nassert.equal('1,5', '1.5', 'locale');`,
      ),
    },
    calls: [
      fails('npm test', /locale/),
      ...names(16).map((name) => fails(`perl -pi -e 's/^var/const/' src/${name}.js && npm test`, /locale/)),
    ],
  },
  {
    name: 'pytest-first-failure-only',
    task: 'Make the tests pass.',
    needs: ['pytest'],
    files: {
      'flags.py': lines(names(12).map((name) => `${name} = False`)),
      'test_flags.py': lines(
        'import flags',
        names(12).map((name) => `def test_${name}():\n    assert flags.${name}`),
      ),
    },
    calls: [
      ...names(12).flatMap((name) => [
        fails(`${PYTEST} -xq --tb=line`, /1 failed/),
        edit('flags.py', `${name} = False`, `${name} = True`),
      ]),
      sh(`${PYTEST} -xq --tb=line`, /12 passed/),
    ],
  },
  {
    name: 'pytest-six-wrong-ideas',
    task: 'Make cents round half up.',
    needs: ['pytest'],
    files: {
      'test_money.py': 'from money import cents\ndef test_half():\n    assert cents(1.005) == 1.01\n',
    },
    calls: [
      read('test_money.py'),
      ...ROUNDINGS.flatMap((body) => [rounding(body), fails(PYTEST, /assert 1.0 == 1.01/)]),
      sh(`python3 -c "print('%.20f' % 1.005)"`, /1.00499/),
      rounding('int(x * 100 + 0.5 + 1e-9) / 100'),
      sh(PYTEST, /1 passed/),
    ],
  },
  {
    name: 'node-red-then-green',
    task: 'Add the ten routes, each test first.',
    files: {
      'routes.js': '// Routes\n',
      'check.js': checker("const routes = require('./routes');\n// Checks"),
    },
    calls: names(10).flatMap((name) => [
      edit('check.js', '// Checks', `// Checks\nassert.equal(typeof routes.${name}, 'function');`),
      fails('node check.js', /AssertionError/),
      edit('routes.js', '// Routes', `// Routes\nexports.${name} = () => '/${name}';`),
      sh('node check.js', /all good/),
    ]),
  },
  {
    name: 'npm-flaky-retries',
    task: 'Run each suite. The database is slow to start, so retry a timeout.',
    needs: ['npm'],
    files: {
      ...packageJson({ test: 'sh suite.sh' }),
      'suite.sh': lines(
        'echo try >> "$TMPDIR/$1"',
        '[ $(wc -l < "$TMPDIR/$1") -ge 3 ] || { echo "Error: timed out waiting for the database"; exit 1; }',
        'echo "$1: passed"',
      ),
    },
    calls: names(5).flatMap((name) => [
      ...times(2, () => fails(`npm test -- ${name}`, /timed out/)),
      sh(`npm test -- ${name}`, /passed/),
    ]),
  },
  {
    name: 'python-error-shrinks',
    task: 'Add terms to the series until the test passes.',
    needs: ['python'],
    files: {
      'series.py': 'from math import factorial\nE = (\n    2\n)\n',
      'test_series.py': lines(
        'import math, unittest, series',
        'class Series(unittest.TestCase):',
        '    def test_close(self):',
        '        self.assertLess(math.e - series.E, 1e-13)',
      ),
    },
    calls: [
      ...times(14, (n) => [
        fails('python3 -m unittest', /not less than/),
        edit('series.py', '\n)', `\n    + 1 / factorial(${n + 2})\n)`),
      ]),
      sh('python3 -m unittest', /OK/),
    ],
  },
  {
    name: 'node-break-and-restore',
    task: 'Show that the checks notice a break in each module, and leave the code as it was.',
    files: {
      ...filesFor(names(9), (name) => [`${name}.js`, 'exports.valid = (n) => n > 0;\n']),
      'check.js': checker(
        names(9)
          .map((name) => `assert(!require('./${name}').valid(0), '${name} takes 0');`)
          .join('\n'),
      ),
    },
    calls: [
      grep('valid ='),
      ...names(9).flatMap((name) => [
        edit(`${name}.js`, 'n > 0', 'n >= 0'),
        fails('node check.js', new RegExp(`${name} takes 0`)),
        edit(`${name}.js`, 'n >= 0', 'n > 0'),
        sh('node check.js', /all good/),
      ]),
    ],
  },
  {
    name: 'node-refactor-stays-green',
    task: 'Turn each function of shop.js into an arrow, testing as you go.',
    files: {
      'shop.js': lines(names(15).map((name) => `exports.${name} = function () { return 1; };`)),
      'shop.test.js':
        "require('node:test')('loads', () => require('assert').equal(require('./shop').gift(), 1));\n",
    },
    calls: names(15).flatMap((name) => [
      edit('shop.js', `${name} = function () { return 1; }`, `${name} = () => 1`),
      sh('node shop.test.js', /pass 1/),
    ]),
  },
];
