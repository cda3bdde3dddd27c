// What a seed stands for: a script for the model, and what goes wrong while it plays.
import fc from 'fast-check';

const FILLER = 'a line that must arrive whole\n';
export const FILES = {
  'a.txt': `draft 0\n${FILLER.repeat(300)}end\n`,
  'large.txt': `draft 0\n${FILLER.repeat(20_000)}end\n`,
};
/** Scripts change only the first line of a file. */
export const isWhole = (name: string, content: string) =>
  content.replace(/^draft.*/, 'draft 0') === (FILES[name] ?? FILES['a.txt']);

/** A command makes this file once its children run, and then waits for its signal. */
export const RUNNING = 'running';
const STUBBORN = `sh -c 'trap "" TERM; sleep 100 & wait'`;
const OWN_GROUP = `bash -c 'set -m; sleep 100 &'`;
const bash = (command: string, more = {}) => ({ name: 'bash', args: { command, ...more } });

const ACTIONS = {
  write: (n) => ({
    name: 'write_file',
    args: { path: `new-${n}.txt`, content: FILES['a.txt'].replace('0', n) },
  }),
  overwrite: (n) => ({
    name: 'write_file',
    args: { path: 'a.txt', content: FILES['a.txt'].replace('0', n) },
  }),
  edit: (n) => ({
    name: 'edit_file',
    args: { path: 'large.txt', old_string: 'draft', new_string: `draft ${n}` },
  }),
  read: (n) => ({ name: 'read_file', args: { path: 'large.txt', offset: n, limit: 2 } }),
  command: (n) => bash(`sh -c 'sleep 0.05 & wait'; echo "naïve 日本 ${n}"`),
  failure: (n) => bash(`echo failure ${n}; exit ${n}`),
  grandchild: (n) => bash(`sh -c 'sleep 100 &' >/dev/null 2>&1; echo left ${n}`),
  escapee: (n) => bash(`${OWN_GROUP} >/dev/null 2>&1; echo escaped ${n}`),
  job: (n) => bash(`echo job ${n}; sh -c 'sleep 100 & wait'`, { background: true }),
  stubbornJob: (n) => bash(`echo job ${n}; ${STUBBORN}`, { background: true }),
};

const upTo = (max: number) => fc.integer({ min: 1, max });
const share = fc.nat(999).map((n) => n / 1000);
const turnsOf = <T>(action: fc.Arbitrary<T>, maxLength: number) =>
  fc.array(fc.array(action, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength });
const action = fc.constantFrom(...Object.keys(ACTIONS));
const actionOrSubagent = fc.oneof(
  { arbitrary: action, weight: 6 },
  { arbitrary: turnsOf(action, 2), weight: 1 },
);

const WIRE_FAULTS = ['drop', 'short', 'stall', 'mute', 'inside', 429, 500, 503, 401] as const;
const choices = fc.record({
  protocol: fc.constantFrom('openai', 'anthropic'),
  reusesIds: fc.boolean(),
  turns: turnsOf(actionOrSubagent, 5),
  faults: fc.array(fc.record({ kind: fc.constantFrom(...WIRE_FAULTS), request: upTo(6), share }), {
    maxLength: 2,
  }),
  signal: fc.constantFrom(undefined, 'SIGINT', 'SIGTERM', 'SIGKILL', 'SIGKILL'),
  moment: fc.record({
    at: fc.oneof(
      { arbitrary: fc.constantFrom('request', 'line', 'command', 'delay'), weight: 12 },
      fc.constant('start'),
    ),
    share,
  }),
  /** The share of the journal that is kept. */
  tear: fc.option(share, { freq: 2, nil: undefined }),
});

export function planFor(seed: number) {
  // The first values of neighbouring seeds are alike.
  const { turns, ...plan } = fc.sample(fc.noBias(choices), { seed, numRuns: 2 })[1];
  const agents = {};
  let count = 0;
  const callOf = (step) => {
    const n = ++count;
    if (typeof step === 'string') return ACTIONS[step](n);
    agents[`sub${n}`] = step.map((turn) => turn.map(callOf));
    return { name: 'agent', args: { prompt: `Task of sub${n}.` } };
  };
  agents.main = turns.map((turn) => turn.map(callOf));
  if (plan.signal && plan.moment.at === 'command') {
    const all = Object.values(agents).flat();
    const waiting = bash(`${STUBBORN} & ${OWN_GROUP}; touch ${RUNNING}; wait`);
    all[Math.floor(plan.moment.share * all.length)].push(waiting);
  }
  return { ...plan, agents };
}
export type Plan = ReturnType<typeof planFor>;
