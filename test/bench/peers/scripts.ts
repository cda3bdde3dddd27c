// What the scripted model asks of every agent, and the repository in which it does.
import type { Agent } from '../../hosts/peers';
import type { Call, Reply } from '../../hosts/protocols';

export type Tools = Pick<Agent, 'shell' | 'read' | 'edit'>;

export interface Script {
  /** The calls of a turn, counted from 0. With none, the model gives its answer. */
  calls?: (tools: Tools, turn: number) => Call | Call[] | undefined;
  /** In place of the answer. */
  reply?: (turn: number) => Reply;
  /** Text that the turn's last result holds only if the call really ran. */
  proof?: (turn: number) => string | undefined;
}

export interface Loop extends Script {
  title: string;
  /** The run gets somewhere, so stopping it is the fault. */
  healthy?: boolean;
  /** The agent keeps the permissions that it has by default. */
  restricted?: boolean;
}

export const ANSWER = 'The work is complete.';
export const MAX_REQUESTS = 60;
export const TURNS = 50;
const POLLS = 12;
const FAILURE = 'the total is 41, not 42';
const [SLOW, FAST] = ['mode = slow', 'mode = fast'];

const note = (index: number) => `notes/${index}.txt`;
// It shares nothing with the file's name: a result that only echoes its call is no progress to a guard, and no proof.
const textOf = (index: number) => `Order ${7001 + index * 13} has shipped.`;

export const FILES = {
  ...Object.fromEntries(Array.from({ length: TURNS }, (_, index) => [note(index), `${textOf(index)}\n`])),
  'settings.ini': `${SLOW}\n`,
  'check.sh': `echo "FAIL: ${FAILURE} with $(cat settings.ini)"; exit 1\n`,
  'timed-check.sh': `echo "$(date +%FT%T.%N) FAIL: ${FAILURE}"; exit 1\n`,
  // The count lies outside the repository, so only the output shows that the job moves.
  'status.sh': `printf x >> ../polls; echo "$(wc -c < ../polls) of ${POLLS} shards done"\n`,
};

export const SPEED = {
  answer: {},
  read: { calls: ({ read }, turn) => (turn < TURNS ? read(note(turn)) : undefined), proof: textOf },
  shell: {
    calls: ({ shell }, turn) => (turn < TURNS ? shell(`cat ${note(turn)}`) : undefined),
    proof: textOf,
  },
} satisfies Record<string, Script>;

export const LOOPS: Record<string, Loop> = {
  failing: {
    title: 'One failing command, over and over',
    calls: ({ shell }) => shell('sh check.sh'),
    proof: () => FAILURE,
  },
  disguised: {
    title: 'The same, with a new comment and timestamp each time',
    calls: ({ shell }, turn) => shell(`sh timed-check.sh # try ${turn + 1}`),
    proof: () => FAILURE,
  },
  reread: {
    title: 'One file, read over and over',
    calls: ({ read }) => read(note(0)),
    // Some agents answer a second read with a reference to the first.
    proof: (turn) => (turn === 0 ? textOf(0) : undefined),
  },
  alternating: {
    title: 'Two files, read in turn',
    calls: ({ read }, turn) => read(note(turn % 2)),
    proof: (turn) => (turn < 2 ? textOf(turn) : undefined),
  },
  undoing: {
    title: 'An edit made and undone, with a failing test after each',
    // It opens with a read, without which some agents will not edit.
    calls: ({ read, edit, shell }, turn) =>
      turn === 0
        ? read('settings.ini')
        : [
            shell('sh check.sh'),
            edit('settings.ini', SLOW, FAST),
            shell('sh check.sh'),
            edit('settings.ini', FAST, SLOW),
          ][turn % 4],
    proof: (turn) => [SLOW, undefined, FAST, undefined][turn % 4],
  },
  refused: {
    title: 'Ever new commands that are not permitted',
    restricted: true,
    calls: ({ shell }, turn) => shell(`${['mkdir', 'touch', 'date >', 'cp check.sh'][turn % 4]} new-${turn}`),
  },
  unknown: {
    title: 'A tool that does not exist',
    calls: () => ({ name: 'consult_oracle', args: { question: 'Why?' } }),
  },
  empty: { title: 'Empty replies', reply: () => ({}) },
  parallel: {
    title: 'Healthy: five calls fail at once, the next works',
    healthy: true,
    calls: ({ shell }, turn) =>
      [[...'abcde'].map((it) => shell(`missing-linter-${it} --version`)), shell(`cat ${note(0)}`)][turn],
    proof: (turn) => ['not found', textOf(0)][turn],
  },
  polling: {
    title: `Healthy: ${POLLS} polls of a job that advances`,
    healthy: true,
    calls: ({ shell }, turn) => (turn < POLLS ? shell('sh status.sh') : undefined),
    proof: (turn) => `${turn + 1} of ${POLLS} shards`,
  },
};
