import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { builtinModules } from 'node:module';
import tseslint from 'typescript-eslint';

const NODE = `^(node:.*|${builtinModules.join('|')})$`;
const LIBRARIES = '^[^.]';

/**
 * What each folder of shared/ may import. `code` is any import, `types` is `import type` only.
 * Every layer may also use protocol and the types of config.
 */
const LAYERS = {
  protocol: { banned: NODE },
  config: { code: ['guard'] },
  guard: { types: ['protocol'], banned: LIBRARIES },
  workspace: {},
  tools: { code: ['workspace'] },
  policy: { code: ['workspace'], types: ['tools'] },
  providers: {},
  proof: { code: ['guard', 'workspace'] },
  instructions: { code: ['config', 'workspace'] },
  agent: { code: ['config', 'guard', 'instructions', 'proof', 'workspace', 'tools', 'policy', 'providers'] },
  journal: { code: ['workspace'] },
  undo: { code: ['workspace', 'journal', 'tools'] },
  host: {
    code: [
      'config',
      'proof',
      'workspace',
      'tools',
      'policy',
      'providers',
      'agent',
      'instructions',
      'journal',
      'undo',
    ],
  },
  transcripts: { code: ['guard', 'journal'] },
  views: { banned: NODE },
  runs: { code: ['journal', 'providers', 'transcripts', 'views'] },
};

const folder = (names) => `^(\\.\\./)+(shared/)?(${names.join('|')})(/|$)`;

function restrict(files, patterns) {
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

function layer([name, { code = [], types = [], banned }]) {
  const typesOnly = [...types, 'config'].filter((other) => other !== name && !code.includes(other));
  const allowed = [name, 'protocol', ...code, ...typesOnly];
  const others = Object.keys(LAYERS).filter((other) => !allowed.includes(other));
  const message = `shared/${name} may not import this; see docs/architecture.md.`;
  return restrict(
    [`shared/${name}/**`],
    [
      { regex: `^vscode$|${folder([...others, 'headless', 'extension'])}`, message },
      { regex: folder(typesOnly), allowTypeImports: true, message },
      ...(banned ? [{ regex: banned, message }] : []),
    ],
  );
}

export default defineConfig(
  { ignores: ['dist/', '.cache/', 'headless/sample/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['{shared,headless,extension}/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'max-lines': ['error', 300],
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['**/*.{mjs,cjs}'],
    languageOptions: {
      globals: { process: 'readonly', console: 'readonly', URL: 'readonly', Buffer: 'readonly' },
    },
  },
  ...Object.entries(LAYERS).map(layer),
  restrict(
    ['headless/**'],
    [{ regex: `^vscode$|${folder(['extension'])}`, message: 'Hosts never import each other.' }],
  ),
  restrict(['extension/**'], [{ regex: folder(['headless']), message: 'Hosts never import each other.' }]),
  restrict(
    ['extension/webview/**'],
    [{ regex: `^vscode$|${NODE}|${folder(['headless'])}`, message: 'A webview is a browser.' }],
  ),
  {
    files: ['shared/guard/**'],
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'Buffer', 'setTimeout', 'crypto'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);
