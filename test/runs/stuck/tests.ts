// One test fails for one reason throughout, while the output never comes twice.
import {
  edit,
  fails,
  grep,
  lines,
  loop,
  names,
  nth,
  packageJson,
  PYTEST,
  read,
  type Run,
  sh,
  times,
} from '../script';

const task = 'Make the tests pass.';
const PRICES = {
  'prices.py': 'def total(items):\n    count = len(items)\n    return items["net"] + items["tax"]\n',
  'test_prices.py': 'from prices import total\ndef test_total():\n    assert total({"net": 5}) == 5\n',
};
const NO_TAX = /KeyError: 'tax'/;
const addLine = (line: string) => edit('prices.py', '    count =', `    ${line}\n    count =`);

export const stuckTests: Run[] = [
  {
    name: 'pytest-temporary-names',
    task,
    needs: ['pytest'],
    files: {
      'test_store.py': lines(
        'import tempfile',
        'class Store: pass',
        'def test_load(tmp_path):',
        '    load(Store(), tempfile.mkdtemp(prefix="", dir=tmp_path))',
        'def load(store, folder):',
        '    open(folder + "/index.json")',
      ),
    },
    ...loop(15, () => fails(PYTEST, /FileNotFoundError/)),
  },
  {
    name: 'pytest-shuffled',
    task,
    needs: ['pytest'],
    files: {
      'conftest.py': lines(
        'import random',
        'SEED = random.randrange(10**9)',
        'def pytest_report_header(): return f"shuffled with {SEED}"',
        'def pytest_collection_modifyitems(items): random.Random(SEED).shuffle(items)',
      ),
      'test_shop.py': lines(
        names(9).map((name, n) => `def test_${name}():\n    assert ${n} % 3, "no ${name}"`),
      ),
    },
    ...loop(15, () => fails(`${PYTEST} -v`, /3 failed, 6 passed/)),
  },
  {
    name: 'pytest-debug-lines',
    task,
    needs: ['pytest'],
    files: PRICES,
    ...loop(40, (n) => [addLine(`print("DEBUG ${n}", items)`), fails(PYTEST, NO_TAX)]),
  },
  {
    name: 'pytest-uneven-laps',
    task,
    needs: ['pytest'],
    files: PRICES,
    ...loop(60, (n) => [
      addLine(`${nth(names(30), n)} = dict(items)`),
      ...nth(
        [
          [read('prices.py')],
          [],
          [grep('total'), read('test_prices.py'), read('prices.py')],
          [sh('git diff')],
          [read('prices.py'), sh('git status --short')],
        ],
        n,
      ),
      fails(`${PYTEST} -q`, NO_TAX),
    ]),
  },
  {
    name: 'pytest-other-flags',
    task,
    needs: ['pytest'],
    files: PRICES,
    ...loop(24, (n) =>
      fails(
        `${PYTEST} ${nth(['-q', '-x', '-v', '-s'], n)} ${nth(['', '--tb=short', '-k total', 'test_prices.py', '--cache-clear'], n)}`,
        NO_TAX,
      ),
    ),
  },
  {
    name: 'python-set-order',
    task: 'Make check.py pass.',
    needs: ['python'],
    files: {
      'check.py': `raise ValueError(f"missing settings: {set(${JSON.stringify(names(7)).replaceAll('"', "'")})}")\n`,
    },
    ...loop(15, () => fails('python3 check.py', /ValueError: missing settings/)),
  },
  {
    name: 'npm-random-input',
    task,
    needs: ['npm'],
    files: {
      ...packageJson({ test: 'node slug.test.js' }),
      'slug.test.js': lines(
        "require('node:test')('a slug is made', () => {",
        '  const seed = Math.floor(Math.random() * 2 ** 31);',
        "  throw new TypeError(`slugify is not a function (seed ${seed}, input '${seed.toString(36)}')`);",
        '});',
      ),
    },
    ...loop(15, () => fails('npm test', /slugify is not a function/)),
  },
  {
    name: 'node-longer-timeouts',
    task,
    files: {
      'config.js': 'exports.timeout = 1000;\n',
      'check.js':
        "const { timeout } = require('./config');\nthrow new Error(`no database is configured (timeout ${timeout})`);\n",
    },
    ...loop(24, (n) =>
      fails(
        `echo 'exports.timeout = ${(n + 2) * 1000};' > config.js && node check.js 2>&1`,
        /no database is configured/,
      ),
    ),
  },
  {
    name: 'java-object-ids',
    task: 'Make Shop start.',
    needs: ['java'],
    files: {
      'Shop.java': lines(
        'public class Shop {',
        '  public static void main(String[] args) {',
        '    System.err.println(java.time.Instant.now() + " INFO " + ProcessHandle.current().pid() + " starting");',
        '    String proxy = "Shop$$Proxy$$" + Integer.toHexString(new java.util.Random().nextInt());',
        '    throw new IllegalStateException("No bean for " + proxy + " in " + java.util.UUID.randomUUID());',
        '  }',
        '}',
      ),
    },
    setup: 'javac Shop.java',
    ...loop(15, () => fails('java Shop', /No bean for/)),
  },
  {
    name: 'java-more-stack',
    task: 'Make Walk finish.',
    needs: ['java'],
    files: {
      'Walk.java': 'public class Walk {\n  public static void main(String[] args) { main(args); }\n}\n',
    },
    setup: 'javac Walk.java',
    ...loop(20, (n) =>
      sh(
        `java -Xss${n + 1}m Walk 2>&1 | head -${nth(
          times(3, (k) => k + 4),
          n,
        )}`,
        /StackOverflowError/,
      ),
    ),
  },
];
