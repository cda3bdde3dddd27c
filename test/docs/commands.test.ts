import assert from 'node:assert/strict';
import { load } from 'js-yaml';
import { ENDINGS } from '../../headless/exit-codes';
import { AGENTS } from '../../headless/hook/install-agents';
import { overridesOf, parseOptions } from '../../headless/options';
import { RUN_OPTIONS, runHelp } from '../../headless/run/options';
import { Config } from '../../shared/config/schema';
import { runCommand } from '../support/runner';
import { blocks, callsIn, nodesOf, PAGES, read, rowsOf, spans, spansOf, WORKFLOWS } from './pages';

const COMMANDS = runHelp().match(/(?<=^ {2})[a-z]+(?= {3,}[A-Z])/gm);
const FLAG = /(?<![\w-])--[a-z][a-z-]*/g;

const yaml = [...blocks('yaml'), ...WORKFLOWS.map((page) => ({ page, text: read(page) }))].flatMap(
  ({ page, text }) => nodesOf(load(text)).map((node) => ({ page, node })),
);
const scripts = [
  ...blocks('sh'),
  ...spans(),
  ...yaml.flatMap(({ page, node }) =>
    [node.run, node.script]
      .flat()
      .filter((text) => typeof text === 'string')
      .map((text) => ({ page, text })),
  ),
];

/** Throws unless the command would take these arguments. Nothing is run: --help answers after parsing. */
async function parseAsTheCommandDoes(args: string[]) {
  if (COMMANDS.includes(args[0])) {
    const { code, stderr } = await runCommand([...args, '--help']);
    assert.equal(code, 0, stderr);
    const agent = args.slice(1).find((word) => !/^((un)?install|-.*|[A-Z]+)$/.test(word));
    if (args[0] === 'hook' && agent) assert.ok(agent in AGENTS, `no agent ${agent}`);
    return;
  }
  const parsed = parseOptions(RUN_OPTIONS, args[0] === 'run' ? args.slice(1) : args);
  assert.ok(parsed.positionals.filter((word) => word !== '-').length <= 1, 'more than one task');
  assert.doesNotMatch(parsed.positionals[0] ?? '', /^[a-z]+$/, 'no such command');
  Config.parse(overridesOf(RUN_OPTIONS, parsed).overrides);
}

describe("the manual's commands", () => {
  let flagsOf: Map<string, string[]>;
  before(async () => {
    flagsOf = new Map([['run', Object.keys(RUN_OPTIONS).map((name) => `--${name}`)]]);
    for (const name of COMMANDS) flagsOf.set(name, (await runCommand([name, '--help'])).stdout.match(FLAG));
  });

  for (const page of [...PAGES, ...WORKFLOWS]) {
    const calls = scripts.filter((script) => script.page === page).flatMap(({ text }) => callsIn(text));
    if (calls.length === 0) continue;
    it(`in ${page} are ones that the command takes`, async () => {
      for (const args of calls)
        await assert.doesNotReject(parseAsTheCommandDoes(args), `headless-runner ${args.join(' ')}`);
    });
  }

  it('show every command, and are found in every workflow', () => {
    const calls = scripts.flatMap(({ page, text }) => callsIn(text).flatMap(([first]) => [first, page]));
    calls.push(...yaml.filter(({ node }) => node.uses?.startsWith('OWNER/')).map(({ page }) => page));
    assert.deepEqual(
      [...COMMANDS, ...WORKFLOWS].filter((name) => !calls.includes(name)),
      [],
    );
  });

  it('name every flag of every command', () => {
    const named = PAGES.flatMap((page) => read(page).match(FLAG) ?? []);
    assert.deepEqual(
      [...flagsOf.values()].flat().filter((flag) => !named.includes(flag)),
      [],
    );
  });

  it('name no flag that does not exist', () => {
    const known = [...flagsOf.values()].flat();
    // These two describe the project's own scripts, which have other flags.
    const pages = PAGES.filter((page) => !/(testing|performance)\.md$/.test(page));
    assert.deepEqual(
      spans(pages).filter(
        ({ text }) => /^--\w/.test(text) && text.match(FLAG).some((flag) => !known.includes(flag)),
      ),
      [],
    );
  });

  it('give each ending its exit code', () => {
    const rows = rowsOf('docs/command.md', 'Exit');
    for (const [ending, { code }] of Object.entries(ENDINGS)) {
      const [codes = ''] = rows.find(([, endings]) => spansOf(endings).includes(ending)) ?? [];
      assert.ok(codes.split(',').map(Number).includes(code) && codes !== '', `${ending} exits with ${code}`);
    }
  });

  it("use only the action's inputs, and name all its outputs", () => {
    const { inputs, outputs } = load(read('action.yml')) as Record<string, object>;
    const given = yaml
      .filter(({ node }) => node.uses?.startsWith('OWNER/'))
      .flatMap(({ node }) => Object.keys(node.with));
    assert.ok(given.includes('task'));
    assert.deepEqual(
      given.filter((name) => !(name in inputs)),
      [],
    );
    const named = spansOf(read('docs/ci.md'));
    assert.deepEqual(
      Object.keys(outputs).filter((name) => !named.includes(name)),
      [],
    );
  });
});
