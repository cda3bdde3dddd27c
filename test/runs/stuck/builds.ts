// An install or a build that no retry will mend.
import {
  cargoToml,
  edit,
  fails,
  json,
  lines,
  loop,
  names,
  nth,
  packageJson,
  read,
  type Run,
  sh,
  TSCONFIG,
  write,
} from '../script';

const MOVES = [
  'pub fn pair(name: String) -> (String, String) {\n    (name, name)\n}\n',
  'pub fn pair(name: String) -> (String, String) {\n    (&name, name)\n}\n',
];

export const stuckBuilds: Run[] = [
  {
    name: 'npm-ci-without-lock',
    task: 'Install the dependencies.',
    needs: ['npm'],
    files: packageJson(),
    ...loop(24, () => [fails('npm ci', /EUSAGE[^]*debug-0\.log/), sh('rm -rf node_modules')]),
  },
  {
    name: 'npm-versions',
    task: 'Add shop-ui 3.',
    needs: ['npm'],
    files: packageJson(),
    serve: (_, response) =>
      json(response, 200, { name: 'shop-ui', versions: { '1.0.0': { name: 'shop-ui', version: '1.0.0' } } }),
    ...loop(20, (n) => fails(`npm install shop-ui@${nth(['', '^', '~'], n)}3.${n}.0`, /ETARGET/)),
  },
  {
    name: 'npm-registry-down',
    task: 'Add shop-ui.',
    needs: ['npm'],
    files: packageJson(),
    serve: (_, response) => json(response, 503, { error: `ref ${Math.random().toString(36).slice(2)}` }),
    ...loop(24, (n) => [
      fails(
        `npm install shop-ui ${nth(['', '--force', '--legacy-peer-deps', '--prefer-online'], n)}`,
        /E503/,
      ),
      ...(n % 3 === 1 ? [sh('npm cache clean --force')] : []),
    ]),
  },
  {
    name: 'pip-versions',
    task: 'Install shop-client.',
    needs: ['pip'],
    ...loop(18, (n) =>
      fails(`python3 -m pip install --no-index -t var shop-client==2.${20 - n}`, /No matching distribution/),
    ),
  },
  {
    name: 'pip-build-folders',
    task: 'Install this package into var/.',
    needs: ['pip'],
    files: {
      'pyproject.toml': lines(
        '[build-system]',
        'requires = []',
        'build-backend = "backend"',
        'backend-path = ["."]',
      ),
      'backend.py': lines(
        'def prepare_metadata_for_build_wheel(folder, config_settings=None):',
        '    open(folder + "/include/shop.h")',
      ),
    },
    ...loop(14, () =>
      fails('python3 -m pip install --no-index --no-build-isolation -t var .', /pip-modern-metadata-/),
    ),
  },
  {
    name: 'cargo-versions',
    task: 'Depend on shop-core.',
    needs: ['cargo'],
    files: { 'src/lib.rs': '' },
    ...loop(40, (n) => [
      write('Cargo.toml', cargoToml(`shop-core = "0.${n + 1}"`)),
      fails('cargo check --offline', /no matching package/),
    ]),
  },
  {
    name: 'cargo-two-errors-in-turn',
    task: 'Make the crate compile.',
    needs: ['cargo'],
    files: { 'Cargo.toml': cargoToml() },
    ...loop(40, (n) => [
      write('src/lib.rs', `// Pairs the ${nth(names(30), n)} name.\n${nth(MOVES, n)}`),
      fails('cargo check --offline', nth([/E0382/, /E0308/], n)),
    ]),
  },
  {
    name: 'tsc-new-comments',
    task: 'Make tsc pass.',
    needs: ['tsc'],
    files: { ...TSCONFIG, 'port.ts': "export const port: number = '80';\n" },
    ...loop(48, (n) => [
      edit(
        'port.ts',
        'export const',
        `// The ${nth(names(30), n)} service takes a number here.\nexport const`,
      ),
      read('port.ts'),
      fails('tsc', /TS2322/),
    ]),
  },
  {
    name: 'make-clean-and-again',
    task: 'Make it link.',
    needs: ['make'],
    files: {
      Makefile: 'shop:\n\tcc -o shop main.c\nclean:\n\trm -f shop\n',
      'main.c': 'int start(void);\nint main(void) { return start(); }\n',
    },
    ...loop(24, (n) => [fails(`make -j${n + 1}`, /undefined/i), sh('make clean')]),
  },
];
