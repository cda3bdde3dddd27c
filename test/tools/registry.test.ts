import assert from 'node:assert/strict';
import * as z from 'zod';
import { UsageError } from '../../shared/protocol/errors';
import { createRegistry, Registry, toolName } from '../../shared/tools/registry';

const ALIASES = {
  read_file: ['Read'],
  write_file: ['Write'],
  edit_file: ['Edit'],
  glob: ['Glob'],
  grep: ['Grep'],
  bash: ['Bash'],
  job: [],
  web_fetch: ['WebFetch'],
  todo_write: ['TodoWrite'],
  complete_step: [],
  report_blocker: [],
  agent: ['Agent', 'Task'],
  ask_user: ['AskUserQuestion'],
  enter_plan_mode: ['EnterPlanMode'],
  exit_plan_mode: ['ExitPlanMode'],
};
const MCP = ['mcp__docs__find', 'mcp__docs__find__all', 'mcp__docs2__find'];
const ALL = [...Object.keys(ALIASES), ...MCP];
const PERSONAL = ['ask_user', 'enter_plan_mode', 'exit_plan_mode'];
const allBut = (...names) => ALL.filter((name) => !names.includes(name));

const tool = (name, more) => ({ name, aliases: [], description: 'Does it.', schema: z.object({}), ...more });
/** The server `down` is configured, but did not start. */
const external = { servers: ['docs', 'docs2', 'down'], tools: MCP.map((name) => tool(name)) };
const registry = (choice, watched = true) => createRegistry({ disallowed: [], ...choice }, watched, external);

describe('the registry', () => {
  for (const [when, make, expected] of [
    ['a person watches', () => registry(), ALL],
    ['nobody watches', () => registry({}, false), allBut(...PERSONAL)],
    [
      'nobody watches, whatever is allowed',
      () => registry({ allowed: ['Read', ...PERSONAL] }, false),
      ['read_file'],
    ],
    ["it is a subagent's", () => registry().forSubagent(), allBut('agent', ...PERSONAL)],
    [
      "it is a restricted agent's subagent's",
      () => registry({ allowed: ['Task', 'grep'] }).forSubagent(),
      ['grep'],
    ],
    ['some are allowed', () => registry({ allowed: ['Grep', 'read_file'] }), ['read_file', 'grep']],
    ['none is allowed', () => registry({ allowed: [] }), []],
    ['some are disallowed', () => registry({ disallowed: ['Task', 'glob'] }), allBut('agent', 'glob')],
    [
      'one is on both lists',
      () => registry({ allowed: ['Read', 'glob'], disallowed: ['read_file'] }),
      ['glob'],
    ],
    ['there is no bash to start a job', () => registry({ disallowed: ['bash'] }), allBut('bash', 'job')],
    [
      'plan mode could not be left',
      () => registry({ disallowed: ['ExitPlanMode'] }),
      allBut('enter_plan_mode', 'exit_plan_mode'),
    ],
    ['a server is allowed', () => registry({ allowed: ['mcp__docs'] }), MCP.slice(0, 2)],
    ['a server is disallowed', () => registry({ disallowed: ['mcp__docs2'] }), allBut('mcp__docs2__find')],
    ['every server is disallowed', () => registry({ disallowed: ['mcp'] }), allBut(...MCP)],
    ["a server's tool is allowed", () => registry({ allowed: ['mcp__docs__find'] }), ['mcp__docs__find']],
    [
      'a server that did not start is allowed',
      () => registry({ allowed: ['mcp__down', 'mcp__down__any'] }),
      [],
    ],
  ]) {
    it(`offers and finds the same tools when ${when}`, () => {
      const made = make();
      assert.deepEqual([made.names, made.specs.map(({ name }) => name)], [expected, expected]);
      for (const name of ALL) {
        for (const called of [name, ...(ALIASES[name] ?? [])])
          assert.equal(made.find(called)?.name, expected.includes(name) ? name : undefined, called);
      }
    });
  }

  it('refuses mcp where no server is configured', () => {
    assert.throws(
      () => createRegistry({ disallowed: ['mcp'] }, true, { servers: [], tools: [] }),
      UsageError,
    );
  });

  for (const name of ['bsah', 'BASH', '', 'mcp__doc', 'mcp__docs__none', 'mcp__download']) {
    it(`refuses "${name}" on either list, and names the tools`, () => {
      for (const list of ['allowed', 'disallowed']) {
        const message = `The ${list} tools name "${name}", which is no tool. The tools: ${ALL.join(', ')}.`;
        assert.throws(() => registry({ [list]: [name] }, false), new UsageError(message));
      }
    });
  }

  it('knows the names and aliases of every surface', () => {
    assert.deepEqual(['Task', 'ask_user', 'none'].map(toolName), ['agent', 'ask_user', undefined]);
  });

  it("describes a tool's input without its bounds, or as its server does, and knows the size of that", () => {
    const schema = z.object({
      a: z.array(z.string().min(1)).max(2),
      b: z.number().min(1).max(2),
      c: z.number().positive().default(1),
    });
    const parameters = { type: 'object', minProperties: 1 };
    const made = new Registry([tool('own', { schema }), tool('served', { parameters })]);
    const properties = {
      a: { type: 'array', items: { type: 'string' } },
      b: { type: 'number' },
      c: { type: 'number', default: 1 },
    };
    const specs = [
      {
        name: 'own',
        description: 'Does it.',
        parameters: { type: 'object', properties, required: ['a', 'b'] },
      },
      { name: 'served', description: 'Does it.', parameters },
    ];
    assert.deepEqual([made.specs, made.characters], [specs, JSON.stringify(specs).length]);
  });
});
