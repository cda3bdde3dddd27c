import assert from 'node:assert/strict';
import { join } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { loadConfig } from '../../shared/config/load';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { load, refuses } from './support';

describe('config layers', () => {
  it('lets each layer win over those before it', () => {
    const layers = Object.entries({
      own: { model: 'own' },
      workspace: { model: 'workspace' },
      named: { model: 'named' },
      env: { HEADWAY_MODEL: 'env' },
      overrides: { model: 'overrides' },
    });
    layers.forEach(([name], at) =>
      assert.equal(
        load({ ...Object.fromEntries(layers.slice(0, at + 1)), trusted: true }).config.model,
        name,
      ),
    );
  });

  it('adds up rules and checks, replaces other lists, and keeps what a later layer leaves out', () => {
    const { config } = load({
      own: {
        permissions: { mode: 'plan', deny: ['bash'] },
        checks: ['a'],
        guard: { repeat: { exclude: ['x'] } },
      },
      env: {
        HEADWAY_GUARD_REPEAT_EXCLUDE: 'glob, READ_*',
        HEADWAY_GUARD_REPEAT_ENABLED: 'False',
        HEADWAY_MODEL: '',
      },
      overrides: { permissions: { deny: [] }, checks: ['b', 'a'] },
    });
    assert.deepEqual(config.permissions, { mode: 'plan', allow: [], deny: ['bash'] });
    assert.deepEqual([config.checks, config.model], [['a', 'b'], undefined]);
    assert.deepEqual([config.guard.repeat.exclude, config.guard.repeat.enabled], [['glob', 'READ_*'], false]);
  });

  it('merges prices by model, dots and all', () => {
    const price = { input: 1, output: 2 };
    const own = { prices: { 'a-1.5': { ...price, cacheRead: 9 }, b: price } };
    assert.deepEqual(load({ own, named: { prices: { 'a-1.5': price } } }).config.prices, {
      'a-1.5': price,
      b: price,
    });
  });

  it('finds the home of each platform', () => {
    assert.equal(headwayHome({ HOME: '/u' }, 'linux'), join('/u', '.local/share/headway'));
    assert.equal(headwayHome({ HOME: '/u', XDG_DATA_HOME: '/d' }, 'linux'), join('/d', 'headway'));
    assert.equal(headwayHome({ HOME: '/u' }, 'darwin'), join('/u', 'Library/Application Support/headway'));
    assert.equal(headwayHome({ LOCALAPPDATA: '/l' }, 'win32'), join('/l', 'headway'));
  });
});

describe('an untrusted workspace', () => {
  it('cannot widen, run or redirect anything', () => {
    const workspace = {
      provider: 'openai',
      model: 'm',
      baseUrl: 'http://localhost:1',
      prices: { m: { input: 0, output: 0 } },
      guard: { mode: 'advise' },
      permissions: { mode: 'bypass', allow: ['bash'] },
      checks: ['x'],
      passEnv: ['A_TOKEN'],
    };
    const { config, skipped } = load({ workspace });
    assert.deepEqual(config, configWith());
    assert.equal(
      skipped.join(),
      'provider,model,baseUrl,prices,guard.mode,permissions.mode,permissions.allow,checks,passEnv',
    );
    assert.deepEqual(load({ workspace, trusted: true }).config, configWith(workspace));
  });

  it('may tune the guard and narrow', () => {
    const workspace = {
      guard: { preset: 'strict' },
      permissions: { deny: ['bash'] },
      protect: ['t/**'],
      checks: [],
    };
    assert.deepEqual(load({ workspace }), { config: configWith(workspace), skipped: [], warnings: [] });
  });

  it('can only tighten budgets and the tool list', () => {
    const { config, skipped } = load({
      own: { budget: { maxTurns: 5, timeout: 60 }, tools: { allowed: ['grep', 'glob'] } },
      workspace: { budget: { maxTurns: 50, timeout: 6 }, tools: { allowed: ['grep', 'bash'] } },
    });
    assert.deepEqual([config.budget, config.tools.allowed], [{ maxTurns: 5, timeout: 6 }, ['grep']]);
    assert.deepEqual(skipped, ['budget.maxTurns', 'tools.allowed']);
  });

  it('is not asked for trust in a file that the user named', () => {
    const root = folderWith({ '.headway/config.json': '{"checks": ["x"]}' });
    const file = join(root, '.headway/config.json');
    const { config, skipped } = loadConfig({ root, env: process.env, file, trusted: false, overrides: {} });
    assert.deepEqual([config.checks, skipped], [['x'], []]);
  });
});

describe('config files', () => {
  const text = '\uFEFF{\r\n  // why\r\n  "checks": ["é",],\r\n}\r\n';
  const utf16 = () => Buffer.from(text, 'utf16le');

  it('reads them as editors save them', () => {
    for (const named of [text, utf16(), utf16().swap16()])
      assert.deepEqual(load({ named }).config.checks, ['é']);
    for (const named of ['', '\n// later\n']) assert.deepEqual(load({ named }).config, configWith());
  });

  it('reads a rule that was copied from a web page', () => {
    const named = '{\u00a0"permissions": {"deny": ["bash(git\u00a0push*)"]}}';
    assert.deepEqual(load({ named }).config.permissions.deny, ['bash(git push*)']);
  });

  const faults: [unknown, RegExp][] = [
    [
      '{\n"guard": {"failure": {"treshold": 2}}}',
      /named\.json:2: guard\.failure\.treshold is not a known key\. Did you mean "threshold"/,
    ],
    [{ max_turns: 3 }, /Did you mean \{"budget": \{"maxTurns": \.\.\.\}\}/],
    [
      { guard: { mode: 'enfroce' } },
      /guard\.mode must be one of enforce, advise, off, not "enfroce"\. Did you mean enforce/,
    ],
    [{ checks: 'npm test' }, /checks must be a list in \[ \], not "npm test"/],
    [{ prices: { m: { input: 1 } } }, /prices\.m\.output is missing/],
    ['{"__proto__": {"model": "m"}}', /__proto__ is not a known key/],
    ['[]', /the configuration must be an object/],
    ['{"model": "a"\n "provider": "openai"}', /:2:2: not valid JSON: comma expected/],
    ['{"protect": ["a"], "protect": []}', /"protect" is given twice/],
    ['['.repeat(100_000), /limit of 32 levels/],
    [' '.repeat(1024 * 1024 + 1), /limit of 1 MiB/],
    [Buffer.from('{"model": "é"}', 'latin1'), /Save it as UTF-8/],
  ];
  for (const [named, message] of faults) it(`says ${message.source}`, () => refuses({ named }, message));

  it('names a variable that is bad or misspelt', () => {
    refuses(
      { env: { HEADWAY_GUARD_REPEAT_ENABLED: 'maybe' } },
      /^HEADWAY_GUARD_REPEAT_ENABLED must be true or false, not "maybe"/,
    );
    assert.deepEqual(load({ env: { HEADWAY_MODLE: 'm' } }).warnings, [
      'HEADWAY_MODLE has no effect. Did you mean HEADWAY_MODEL?',
    ]);
  });
});
