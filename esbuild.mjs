// Bundles the commands with their libraries, so that the package has no dependencies.
import { build } from 'esbuild';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { precompile } from './.ci/precompile.mjs';

const root = dirname(fileURLToPath(import.meta.url));
const dist = join(root, 'dist');
const COMMAND = 'headless-runner.cjs';

/** Whoever runs the file during a build gets the old one or the new one, never half. */
function replace(name, contents) {
  const draft = join(dist, `${name}.${process.pid}.tmp`);
  writeFileSync(draft, contents, { mode: name === COMMAND ? 0o755 : 0o644 });
  renameSync(draft, join(dist, name));
}

/** The licences of the bundled libraries ask that their text goes with the code. */
function licencesOf(inputs) {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
}

/** Even parsing these would slow every start, so each is a file of its own, required when it is first imported. */
const LAZY = {
  cli: 'headless/cli.ts',
  'hook-answer': 'headless/hook/answer.ts',
  'hook-checks': 'headless/hook/checks.ts',
  'hook-settings': 'headless/hook/load-settings.ts',
  audit: 'headless/audit/index.ts',
  report: 'headless/report/index.ts',
  web: 'shared/tools/web-page.ts',
  mcp: 'shared/tools/mcp/index.ts',
  'lib-aws': 'shared/providers/accounts/aws-library.ts',
  'lib-google': 'shared/providers/accounts/google-library.ts',
  'lib-azure': 'shared/providers/accounts/azure-library.ts',
  'extension-parts': 'extension/parts.ts',
};

/** The same for the libraries that a start does not need. */
const LAZY_LIBRARIES = {
  'lib-bash': 'unbash',
  'lib-diff': 'diff',
  'lib-yaml': 'js-yaml',
  'lib-zstd': 'fzstd',
  'lib-schema': '@cfworker/json-schema',
  'lib-http-proxy': 'http-proxy-agent',
  'lib-https-proxy': 'https-proxy-agent',
};

const lazyBundles = {
  name: 'lazy-bundles',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      const target = resolve(resolveDir, path);
      const files = [`${target}.ts`, join(target, 'index.ts')];
      const name = Object.keys(LAZY).find((name) => files.includes(join(root, LAZY[name])));
      return name && resolveDir !== root ? { path: `./${name}.cjs`, external: true } : undefined;
    });
    for (const [name, library] of Object.entries(LAZY_LIBRARIES)) {
      bundler.onResolve({ filter: new RegExp(`^${library}$`) }, ({ kind }) =>
        kind === 'entry-point' ? undefined : { path: `./${name}.cjs`, external: true },
      );
    }
  },
};

/** Modules that take milliseconds to load, with the functions that we use. No run needs them before its first request. */
const LAZY_BUILTINS = {
  child_process: ['execFile', 'execFileSync', 'spawn', 'spawnSync'],
  crypto: ['createCipheriv', 'createDecipheriv', 'createHash', 'randomBytes', 'randomUUID'],
  'timers/promises': ['setImmediate', 'setTimeout'],
};

const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(bundler) {
    const filter = new RegExp(`^node:(${Object.keys(LAZY_BUILTINS).join('|')})$`);
    bundler.onResolve({ filter }, ({ path, importer }) =>
      importer.includes('node_modules') ? undefined : { path: path.slice('node:'.length), namespace: 'lazy' },
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: LAZY_BUILTINS[path]
        .map((name) => `export const ${name} = (...args) => require('${path}').${name}(...args);`)
        .join('\n'),
    }));
  },
};

const COMMON = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  minify: true,
  legalComments: 'none',
  metafile: true,
  write: false,
};

const forNode = {
  entryPoints: {
    'headless-runner': 'headless/bin.ts',
    'hook-worker': 'headless/hook/check-worker.ts',
    start: 'headless/demo/start.ts',
    extension: 'extension/activate.ts',
    agent: 'headless/library/agent.ts',
    guard: 'headless/library/guard.ts',
    ...LAZY,
    ...LAZY_LIBRARIES,
  },
  external: ['vscode'],
  plugins: [lazyBundles, lazyBuiltins],
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // The UMD build of jsonc-parser hides its imports from a bundler.
  mainFields: ['module', 'main'],
  // A lazy import of a Node module becomes a `require`, which spares starting the ESM loader.
  supported: { 'dynamic-import': false },
};

const forAnywhere = {
  entryPoints: { guard: 'headless/library/guard.ts' },
  outExtension: { '.js': '.mjs' },
  platform: 'neutral',
  target: 'es2022',
};

const forWebviews = {
  entryPoints: {
    chat: 'extension/webview/chat/main.tsx',
    panel: 'extension/webview/panel/main.tsx',
    'report-page': 'headless/report/page/main.tsx',
  },
  platform: 'browser',
  target: 'es2022',
  format: 'iife',
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
};

const builds = await Promise.all(
  [forNode, forAnywhere, forWebviews].map((options) => build({ ...COMMON, ...options })),
).catch(() => process.exit(1)); // esbuild has printed the errors.

/** esbuild leaves regular expressions as they are, and one wide character doubles the cost of loading a bundle. */
const inAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const outputOf = ({ path, text, contents }) => [
  basename(path),
  path.endsWith('.cjs') ? inAscii(text) : contents,
];

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const typesOf = (name) => readFileSync(join(root, `headless/library/${name.split('.')[0]}-api.d.ts`));
const files = new Map([
  ...builds.flatMap(({ outputFiles }) => outputFiles.map(outputOf)),
  ...['agent.d.cts', 'guard.d.cts', 'guard.d.mts'].map((name) => [name, typesOf(name)]),
  ['licenses.txt', licencesOf(inputs).join('\n\n')],
]);

mkdirSync(dist, { recursive: true });
for (const [name, contents] of files) replace(name, contents);
// What an older build left would be packed too.
for (const name of readdirSync(dist))
  if (!files.has(name) && !name.endsWith('.tmp')) rmSync(join(dist, name), { force: true });
const bytecode = await precompile(join(dist, COMMAND));
if (bytecode) replace('cli.cjs.bin', bytecode);
