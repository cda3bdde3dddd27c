// The build keeps failing, often in the same words, while the work advances.
import {
  cargoToml,
  edit,
  fails,
  filesFor,
  lines,
  names,
  type Run,
  sh,
  times,
  TSCONFIG,
  write,
} from '../script';

/** Builds, then makes each fix and builds again. Only the last build passes. */
const oneByOne = (build: string, error: RegExp, fixes: Run['calls']) => [
  ...fixes.flatMap((fix) => [fails(build, error), fix]),
  sh(build),
];

const limits = names(12);
const typescript = {
  task: 'Make tsc pass.',
  needs: ['tsc'],
  files: { ...TSCONFIG, 'limits.ts': lines(limits.map((name) => `export const ${name}: number = '10';`)) },
} satisfies Partial<Run>;
const typeFixes = limits.map((name) => edit('limits.ts', `${name}: number = '10'`, `${name}: number = 10`));

const getters = names(14);
const rust = {
  task: 'Make the crate compile.',
  needs: ['cargo'],
  files: {
    'Cargo.toml': cargoToml(),
    'src/lib.rs': lines(getters.map((name) => `pub fn ${name}() -> String {\n    "${name}"\n}\n`)),
  },
} satisfies Partial<Run>;
const rustFixes = getters.map((name) => edit('src/lib.rs', `"${name}"`, `"${name}".to_string()`));

export const healthyBuilds: Run[] = [
  { name: 'tsc-from-the-top', ...typescript, calls: oneByOne('tsc', /TS2322/, typeFixes) },
  {
    name: 'tsc-from-the-bottom',
    ...typescript,
    calls: oneByOne('tsc', /^limits.ts\(1,/, typeFixes.toReversed()),
  },
  {
    name: 'cargo-from-the-bottom',
    ...rust,
    calls: oneByOne('cargo check --offline', /src\/lib.rs:2:5/, rustFixes.toReversed()),
  },
  {
    name: 'cargo-through-head',
    ...rust,
    calls: [
      ...rustFixes.flatMap((fix) => [sh('cargo check --offline 2>&1 | head -8', /E0308/), fix]),
      sh('cargo check --offline', /Finished/),
    ],
  },
  {
    name: 'javac-missing-imports',
    task: 'Make Shop.java compile.',
    needs: ['java'],
    files: {
      'Shop.java': lines(
        'class Shop {',
        ['List', 'Set', 'Deque', 'Queue', 'Optional', 'Iterator', 'Stack', 'Vector'].map(
          (type, n) => `  ${type}<String> field${n};`,
        ),
        '}',
      ),
    },
    calls: oneByOne(
      'javac -J-XX:TieredStopAtLevel=1 Shop.java',
      /cannot find symbol/,
      ['Vector', 'List', 'Queue', 'Stack', 'Set', 'Iterator', 'Deque', 'Optional'].map((type) =>
        edit('Shop.java', 'class Shop', `import java.util.${type};\nclass Shop`),
      ),
    ),
  },
  {
    name: 'make-undefined-references',
    task: 'Write the functions that main.c calls.',
    needs: ['make'],
    files: {
      Makefile: 'shop: $(patsubst %.c,%.o,$(wildcard *.c))\n\tmkdir -p var && cc -o var/shop $^\n',
      'main.c': lines(
        names(12).map((name) => `int ${name}(void);`),
        `int main(void) { return ${names(12).join('() + ')}(); }`,
      ),
    },
    calls: oneByOne(
      'make -s',
      /undefined/i,
      names(12).map((name) => write(`${name}.c`, `int ${name}(void) { return 0; }\n`)),
    ),
  },
  {
    name: 'python-error-moves-down',
    task: 'Port report.py to Python 3.',
    needs: ['python'],
    files: { 'report.py': lines(times(18, (n) => `total_${n} = sum(xrange(${n + 5}))`)) },
    calls: oneByOne(
      'python3 report.py',
      /name 'xrange' is not defined/,
      times(18, (n) => edit('report.py', `xrange(${n + 5})`, `range(${n + 5})`)),
    ),
  },
  {
    name: 'pip-next-missing-module',
    task: 'Install what app.py needs from wheels/ into var/.',
    needs: ['pip'],
    files: {
      'app.py': lines(names(7).map((name) => `import shop_${name}`)),
      ...Object.assign(
        {},
        ...names(7).map((name) =>
          filesFor(['METADATA', 'WHEEL', 'RECORD'], (file) => [
            `wheels/${name}/shop_${name}-1.0.dist-info/${file}`,
            {
              METADATA: lines('Metadata-Version: 2.1', `Name: shop_${name}`, 'Version: 1.0'),
              WHEEL: lines('Wheel-Version: 1.0', 'Root-Is-Purelib: true', 'Tag: py3-none-any'),
            }[file] ?? '',
          ]),
        ),
      ),
    },
    setup: `cd wheels; for name in *; do
      touch $name/shop_$name.py; python3 -m zipfile -c shop_$name-1.0-py3-none-any.whl $name/*
    done`,
    calls: oneByOne(
      'PYTHONPATH=var python3 app.py',
      /ModuleNotFoundError/,
      names(7).map((name) => sh(`python3 -m pip install -q --no-index -f wheels -t var shop_${name}`)),
    ),
  },
];
