import assert from 'node:assert/strict';
import { parse } from 'jsonc-parser';
import type { Option } from '../../headless/options';
import { RUN_OPTIONS } from '../../headless/run/options';
import { valueAt } from '../../shared/config/layer';
import { Config } from '../../shared/config/schema';
import { RULES } from '../../shared/guard/rules';
import { Result } from '../../shared/protocol/result';
import { OFFERS, PROTOCOLS } from '../../shared/protocol/providers';
import { BUILTIN_TOOLS } from '../../shared/tools/builtin';
import { blocks, found, PAGES, read, rowsOf, spans, spansOf } from './pages';

const { contributes } = JSON.parse(read('package.json'));
const firstColumn = (page, heading) => rowsOf(page, heading).flatMap(([cell]) => spansOf(cell));
const assertSameNames = (documented, real) =>
  assert.deepEqual([...new Set(documented)].sort(), [...new Set(real)].sort());

const keysOf = (schema, prefix = '') =>
  Object.entries<{ unwrap?: () => { shape?: object } }>(schema.shape).flatMap(([name, child]) =>
    child.unwrap?.().shape ? keysOf(child.unwrap(), `${prefix}${name}.`) : [prefix + name],
  );

describe("the manual's settings", () => {
  const rows = rowsOf('docs/command.md', 'Option').map((cells) => cells.map(spansOf));

  it('are exactly the options and config keys that exist', () => {
    const options = Object.entries<Option>(RUN_OPTIONS);
    assertSameNames(
      rows.flatMap(([flags]) => flags),
      options.flatMap(([name, { short }]) => [`--${name}`, ...(short ? [`-${short}`] : [])]),
    );
    assertSameNames(['$schema', ...rows.flatMap(([, keys]) => keys)], keysOf(Config));
    for (const [name, { key }] of options.filter(([, option]) => option.key))
      assert.ok(
        rows.some(([flags, keys]) => flags.includes(`--${name}`) && keys.includes(key)),
        `--${name} sets ${key}`,
      );
  });

  it("have the schema's defaults, where those are not empty or off", () => {
    const defaults = Config.parse({});
    for (const [, keys, stated] of rows) {
      const real = keys
        .map((key) => JSON.stringify(valueAt(defaults, key.split('.'))))
        .filter((value) => ![undefined, 'false', '[]', '{}'].includes(value));
      const plain = (value) => value.replace(/["\s]/g, '');
      assert.deepEqual(stated.map(plain), real.map(plain), keys.join(', '));
    }
  });

  it('come with examples that are valid', () => {
    const configs = blocks('jsonc?')
      .map(({ page, text }) => {
        const errors = [];
        const example = parse(text, errors, { allowTrailingComma: true });
        assert.deepEqual(errors, [], page);
        return example;
      })
      .filter((example) => !('turns' in example));
    assert.ok(configs.length >= 3, `only ${configs.length} examples`);
    for (const config of configs) Config.parse(config);
  });

  it('name only editor settings, commands and keys that the manifest has', () => {
    // In traces, the same prefix names attributes.
    const pages = PAGES.filter((page) => !page.endsWith('fleets.md'));
    const settings = spans(pages).filter(({ text }) => /^headway\.\w/.test(text));
    const titles = found(/\*\*Headway:\s+([^*]+)\*\*/g);
    assert.ok(settings.length > 0 && titles.length > 0);
    assert.deepEqual(
      [
        ...settings.filter(({ text }) => !(text in contributes.configuration.properties)),
        ...titles.filter(
          ({ text }) => !contributes.commands.some(({ title }) => title === text.replace(/\s+/g, ' ')),
        ),
      ],
      [],
    );
    assertSameNames(
      found(/`(Ctrl\+[^`]+)`/g).map(({ text }) => text.toLowerCase()),
      contributes.keybindings.map(({ key }) => key),
    );
  });
});

describe("the manual's reference", () => {
  it('lists exactly the tools and their aliases', () => {
    assertSameNames(
      firstColumn('docs/reference/tools.md', 'Tool'),
      BUILTIN_TOOLS.flatMap(({ name, aliases }) => [name, ...aliases]),
    );
  });

  it("lists exactly the guard's rules", () => {
    assertSameNames(firstColumn('docs/reference/rules.md', 'Rule'), [
      ...RULES.map(({ name }) => name),
      'readiness',
    ]);
  });

  it("lists exactly the result's fields", () => {
    assertSameNames(
      ['type', ...firstColumn('docs/reference/formats.md', 'Field of')],
      Object.keys(Result.shape),
    );
  });

  it('names every variable of each company account', () => {
    const named = spansOf(read('docs/reference/providers.md'));
    for (const { switches = [], projectVariables = [], ...offer } of OFFERS) {
      const { urlVariable, keyVariables, modelVariables } = offer;
      for (const variable of [switches, projectVariables, urlVariable, keyVariables, modelVariables].flat())
        assert.ok(named.includes(variable), variable);
    }
  });

  it("gives each provider's variables and default model", () => {
    const rows = rowsOf('docs/reference/providers.md', 'Provider').map((cells) =>
      cells.map((cell) => spansOf(cell)[0]),
    );
    for (const [name, { keyVariable, urlVariable, defaultModel }] of Object.entries(PROTOCOLS))
      assert.deepEqual(rows.find(([first]) => first === name)?.slice(2), [
        keyVariable,
        urlVariable,
        defaultModel,
      ]);
  });
});
