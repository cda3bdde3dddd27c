// The shapes are those that Codex 0.177 writes under `npm run test:hosts`.
import assert from 'node:assert/strict';
import { Copies } from '../../shared/runs/copies';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import { codexRollout } from '../../shared/transcripts/formats/codex-rollout';
import { judgeRun } from '../../shared/transcripts/judge';

const TREES = 'ash birch cedar elm fir hazel larch maple oak pine rowan teak willow yew'.split(' ');
const item = (payload: object) => ({ type: 'response_item', payload });
const logged = (made: object) => ({
  type: 'event_msg',
  payload: { type: 'item_completed', item: { id: 'exec-1', ...made } },
});
const ran = (cmd: string, aggregated_output: string, exit_code = 0) =>
  logged({ type: 'CommandExecution', command: ['/bin/bash', '-lc', cmd], aggregated_output, exit_code });
const returned = (output: string, exit_code = 0, chunk_id = 'a1') => ({
  chunk_id,
  wall_time_seconds: 0.1,
  exit_code,
  output,
});
const script = (input: string, printed: unknown[], events: object[] = [], ending = 'completed') => [
  item({ type: 'custom_tool_call', call_id: 'c', name: 'exec', input }),
  ...events,
  item({
    type: 'custom_tool_call_output',
    call_id: 'c',
    output: [`Script ${ending}\nWall time 0.2 seconds\nOutput:\n`, ...printed].map((part) => ({
      type: 'input_text',
      text: typeof part === 'string' ? part : JSON.stringify(part),
    })),
  }),
];

function runOf(values: object[]) {
  const reader = codexRollout.open();
  values.forEach((value, line) => reader.add({ line, value }));
  return reader.end();
}
const stepsOf = (values: object[]) =>
  runOf(values).turns.map(({ steps }) =>
    steps.map(
      ({ tool, args, outcome, output }) => `${callOf(tool, args).command ?? tool}: ${outcome} ${output}`,
    ),
  );
const verdictsOf = (turn: (tree: string) => object[]) => judgeRun(runOf(TREES.flatMap(turn)), DEFAULT_GUARD);
const isStopped = (turn: (tree: string) => object[]) => verdictsOf(turn).stoppedAt !== null;
const isLeftAlone = (turn: (tree: string) => object[]) =>
  verdictsOf(turn).verdicts.every((it) => it?.findings.length === 0);

describe("Codex's scripts", () => {
  it('are one turn of the calls that were logged', () => {
    const events = [logged({ type: 'FileChange', changes: { a: {} } }), ran('make', 'no', 2), ran('ls', 'a')];
    assert.deepEqual(stepsOf(script('await work()', ['no', 'a'], events)), [
      ['apply_patch: ok ', 'make: error no', 'ls: ok a'],
    ]);
  });

  it('are read for their calls where none were logged', () => {
    const input = `// tools.gone()\nawait tools.apply_patch("+tools.quoted()");
      text(await Promise.allSettled([tools.exec_command({ workdir: "/", cmd: 'echo \\'a\\'' }), tools.exec_command({"cmd":"make"})]));`;
    const printed = [returned('a'), returned('no', 2)].map((value) => ({ status: 'fulfilled', value }));
    assert.deepEqual(stepsOf(script(input, [printed])), [
      ['apply_patch: ok ', "echo 'a': ok a", 'make: error no'],
    ]);
  });

  it('loop, however they print a failure', () => {
    const make = 'tools.exec_command({cmd:"make"})';
    assert.ok(isStopped((tree) => script(`const ${tree} = await ${make}`, [returned('no', 2, tree)])));
    assert.ok(isStopped((tree) => script(make, [`make: ${JSON.stringify(returned('no', 2, tree))}`])));
    assert.ok(isStopped((tree) => script(`${make} // ${tree}`, ['It broke'], [ran('make', 'no', 2)])));
    assert.ok(
      isStopped(() => script('tools.apply_patch("x")', ['Script error:\nno such file'], [], 'failed')),
    );
  });

  it('do not loop when they compute new patches, or pick new parts from one output', () => {
    assert.ok(isLeftAlone((tree) => script(`const p = "${tree}"; await tools.apply_patch(p)`, ['{}'])));
    assert.ok(
      isLeftAlone((tree) => script('pick()', [`The ${tree} grows`], [ran('cat trees', TREES.join('\n'))])),
    );
  });
});

describe("Another tool's JSON", () => {
  const search = (answer: object) => [
    item({ type: 'function_call', call_id: 'c', name: 'mcp__docs__search', arguments: '{}' }),
    item({ type: 'function_call_output', call_id: 'c', output: JSON.stringify(answer) }),
  ];

  it('is no news for a new id or duration, unless that is what it found', () => {
    assert.ok(isStopped((tree) => search({ hits: [], meta: { requestId: tree, took: tree.length } })));
    assert.ok(isLeftAlone((tree) => search({ hits: [{ requestId: tree }] })));
  });
});

describe("Codex's forks", () => {
  const meta = (id: string, more = {}) => ({ type: 'session_meta', payload: { id, ...more } });
  const count = (total: number) => ({
    type: 'event_msg',
    payload: {
      type: 'token_count',
      info: { last_token_usage: { input_tokens: 1 }, total_token_usage: { input_tokens: total } },
    },
  });
  const turn = (total: number, input = 'work()') => [...script(input, ['done']), count(total)];
  function paidIn(...files: object[][]) {
    const copies = new Copies();
    return files.map(runOf).map((run) => {
      copies.mark(run);
      return run.turns.reduce((sum, { isCopy, usage }) => sum + (isCopy ? 0 : usage.input_tokens), 0);
    });
  }
  const parent = [meta('p'), ...turn(1), ...turn(2)];
  const fork = (id: string, from = 'p', more = {}) => meta(id, { forked_from_id: from, ...more });

  it('pay once for what they copied, in any order and at any depth', () => {
    const child = [fork('c'), ...parent, ...turn(3)];
    assert.deepEqual(paidIn(parent, child, [fork('s'), ...parent, ...turn(3, 'other()')]), [2, 1, 1]);
    assert.deepEqual(paidIn([fork('g', 'c'), ...child], child, parent), [3, 0, 0]);
    assert.deepEqual(paidIn(parent, [meta('stranger'), ...parent.slice(1)]), [2, 2]);
  });

  it("do not pay for the parent's counts, or for what a subagent inherits", () => {
    assert.deepEqual(paidIn([fork('c'), count(1), count(2), ...turn(3)]), [1]);
    const subagent = [
      fork('s', 'p', { subagent_history_start_ordinal: 1 + parent.length }),
      ...parent,
      ...turn(1),
    ];
    assert.deepEqual(paidIn(subagent.map((line, ordinal) => ({ ...line, ordinal }))), [1]);
  });
});
