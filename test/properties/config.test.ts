import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { loadConfig, WORKSPACE_CONFIG } from '../../shared/config/load';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { damaged, noise, SEEDED, unlessRefused } from './mutations';

const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const table = (value) =>
  fc.dictionary(fc.constantFrom('a', 'b-c', 'constructor', 'toString'), value, { noNullPrototype: true });
const text = fc.constantFrom('npm test', 'a // b', '/* c */', 'say "hi",]', 'C:\\dir', 'naïve 日本 🙂');
const list = fc.uniqueArray(text, { maxLength: 3 });
const group = text.map((command) => [{ matcher: 'bash', hooks: [{ type: 'command', command }] }]);
const layer = some({
  model: text,
  checks: list,
  guard: some({ mode: fc.constantFrom('off', 'enforce'), repeat: some({ exclude: list }) }),
  permissions: some({ mode: fc.constantFrom('plan', 'bypass'), allow: list, deny: list }),
  budget: some({ maxTurns: fc.integer({ min: 1 }) }),
  headers: table(fc.constantFrom('', 'Bearer x')),
  hooks: some({ Stop: group, PreToolUse: group }),
  mcpServers: table(fc.record({ command: text, args: list, env: table(text) })),
  sandbox: some({ enabled: fc.boolean(), network: fc.boolean(), writable: list }),
});

const ENCODINGS = [
  (source) => Buffer.from(source),
  (source) => Buffer.from(`\ufeff${source}`),
  (source) => Buffer.from(`\ufeff${source}`, 'utf16le'),
  (source) => Buffer.from(`\ufeff${source}`, 'utf16le').swap16(),
];
const style = fc.record({
  gaps: fc.array(fc.constantFrom('', ' ', '\t', '\u00a0', '\n\n', '// "a": {\n', '/* ], */'), {
    minLength: 1,
  }),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  trailingCommas: fc.boolean(),
  encode: fc.constantFrom(...ENCODINGS),
});

function savedAs(value, { gaps, lineEnd, trailingCommas, encode }) {
  let source = JSON.stringify(value, null, 1);
  if (trailingCommas) source = source.replace(/\n *[\]}]/g, ',$&');
  const lines = source.split('\n').map((line, at) => line + gaps[at % gaps.length]);
  return encode([gaps[0], ...lines].join('\n').replaceAll('\n', lineEnd));
}

/** `value` with one of its parts, at any depth, replaced or added. */
function withPart(value, [step, ...steps], key, part) {
  if (typeof value !== 'object' || value === null) return part;
  const keys = Object.keys(value);
  if (step === undefined || keys.length === 0) return { ...value, [key]: part };
  const chosen = keys[step % keys.length];
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.assign(copy, { [chosen]: withPart(value[chosen], steps, key, part) });
}

describe('any config file', () => {
  const root = folderWith();
  const path = join(root, WORKSPACE_CONFIG);
  mkdirSync(dirname(path));
  const read = (content, trusted = true) => {
    writeFileSync(path, content);
    return loadConfig({ root, env: { HEADWAY_HOME: root }, trusted, overrides: {} }).config;
  };
  const oddKey = fc.oneof(fc.constantFrom('__proto__', 'constructor', 'guard.mode', ''), fc.string());
  const misshapen = fc
    .tuple(layer, fc.array(fc.nat(), { maxLength: 5 }), oddKey, fc.jsonValue({ maxDepth: 2 }))
    .map((parts) => JSON.stringify(withPart(...parts)));

  it('reads the same however it was saved', () => {
    const property = fc.property(layer, style, (value, how) => {
      assert.deepEqual(read(savedAs(value, how)), configWith(value));
    });
    fc.assert(property, SEEDED);
  });

  const inputs = { noise, damaged: damaged(layer.map((value) => JSON.stringify(value))), misshapen };
  for (const [name, input] of Object.entries(inputs)) {
    it(`is read or refused when it is ${name}, and changes no prototype`, () => {
      const property = fc.property(input, (content) => {
        unlessRefused(() => read(content));
        assert.deepEqual(Object.keys(Object.prototype), []);
      });
      fc.assert(property, SEEDED);
    });
  }

  it('runs and widens nothing while untrusted', () => {
    const powers = ({ hooks, mcpServers, headers, checks, model, permissions, sandbox, guard }) => [
      [hooks, mcpServers, headers, checks, model],
      [permissions.mode, permissions.allow, sandbox.network, sandbox.writable, guard.mode],
    ];
    const property = fc.property(layer, (value) => {
      assert.deepEqual(powers(read(JSON.stringify(value), false)), powers(configWith()));
    });
    fc.assert(property, SEEDED);
  });
});
