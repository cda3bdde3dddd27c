// The command line of `npm run bench`.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type PeerName, PEERS } from '../../hosts/peers';

const PEER_NAMES = Object.keys(PEERS) as PeerName[];
const AGENTS = ['headway', ...PEER_NAMES];
const PARTS = {
  speed: ['start', 'turns'],
  start: ['start'],
  turns: ['turns'],
  loops: ['loops'],
  endings: ['endings'],
};
const MAX_REPS = 100;

export const HELP = `Measures Headway and other agents side by side, against a scripted model.

Usage: npm run --silent bench -- [AGENT...] [PART...] [options]

Agents: ${AGENTS.join(', ')}
  Headway always takes part. With none named, so does every peer that is installed.

Parts (default: all):
  speed    Both of the next two, with Headway's targets.
  start    Start-up, memory and request size of a run with one answer.
  turns    The overhead of a read turn and of a shell turn.
  loops    How each agent ends eight stuck runs and two healthy ones.
  endings  How each agent, given a check, ends four runs that leave a bug and one that fixes it.

Options:
  --reps N        Repetitions of each speed case, from 1 to ${MAX_REPS}. Default: 5.
  --install       Install the chosen peers that are missing. Nothing else uses the network.
  --runner FILE   Measure this built runner. Default: pack the checkout and install that.
  -h, --help      Show this help.

Peers live in .cache/peers, or in HEADWAY_PEERS_DIR. Every agent that needs Node gets the one that runs this.
It needs Linux with user namespaces, unshare, ip and git.
Markdown goes to stdout, progress to stderr, and every sample to JSON files under .cache/bench.
Exit codes: 0 done, 1 a target was missed or a run failed, 2 bad usage.`;

export function readOptions(args: string[]) {
  const { values, positionals: words } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      reps: { type: 'string', default: '5' },
      install: { type: 'boolean', default: false },
      runner: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const unknown = words.find((word) => !AGENTS.includes(word) && !Object.hasOwn(PARTS, word));
  if (unknown !== undefined)
    throw new Error(
      `"${unknown}" is neither an agent (${AGENTS.join(', ')}) nor a part (${Object.keys(PARTS).join(', ')}).`,
    );
  const reps = Number(values.reps);
  if (!Number.isInteger(reps) || reps < 1 || reps > MAX_REPS)
    throw new Error(`--reps takes a whole number from 1 to ${MAX_REPS}, not "${values.reps}".`);
  const parts: string[] = words.flatMap((word) => PARTS[word] ?? []);
  const named = words.some((word) => AGENTS.includes(word));
  return {
    ...values,
    reps,
    runner: values.runner && resolve(values.runner),
    parts: parts.length > 0 ? parts : [...PARTS.speed, ...PARTS.loops, ...PARTS.endings],
    peers: PEER_NAMES.filter((name) => !named || words.includes(name)),
  };
}
