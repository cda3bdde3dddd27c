// Measures what a run costs. Agents take turns in every repetition, so a busy minute falls on all of them.
import { type Entrant, installedMib } from './entrants';
import type { RunTrial } from './harness';
import { figure } from './markdown';
import { TURNS } from './scripts';
import type { Trial } from './trial';

export type Measure =
  'installedMib' | 'startMs' | 'wallMs' | 'peakMib' | 'requestBytes' | 'readMs' | 'shellMs';

export interface AgentSpeed {
  name: string;
  version: string;
  samples: Partial<Record<Measure, number[]>>;
  /** Runs that gave no sample. */
  failures: (Trial & { script: string })[];
  /** In the runs that did. */
  checked: number;
  wrongResults: string[];
}

export interface Speed {
  reps: number;
  bareNodeMs: number[];
  /** Headway comes first. */
  agents: AgentSpeed[];
}

interface Case {
  order: Parameters<RunTrial>[1];
  requests: number;
  samples: (trial: Trial) => Partial<Record<Measure, number>>;
}

/** Headway's start and `node -e 0` are short, so they are noisy and cheap to repeat. */
const LEAST_STARTS = 20;

const ANSWER: Case = {
  order: { script: 'answer' },
  requests: 1,
  samples: ({ startMs, wallMs, requestBytes }) => ({ startMs, wallMs, requestBytes }),
};
const MEMORY: Case = {
  order: { script: 'answer', watchMemory: true },
  requests: 1,
  samples: ({ peakMib }) => ({ peakMib }),
};
const TURN_CASES = ['read', 'shell'].map((script): Case => ({
  order: { script },
  requests: TURNS + 1,
  samples: ({ turnMs }) => ({ [`${script}Ms`]: turnMs }),
}));

/** A peer that loses a command's output now and then has still done the work, and is reported. We get no such grace. */
function isSound(name: string, trial: Trial, requests: number): boolean {
  const tolerated = name === 'headway' ? 0 : trial.checked / 2;
  return (
    trial.exit === 0 &&
    trial.answered &&
    trial.requests === requests &&
    trial.wrongResults.length <= tolerated
  );
}

export function measureSpeed(run: RunTrial, entrants: Entrant[], reps: number, parts: string[]): Speed {
  const bareNodeMs: number[] = [];
  const agents = entrants.map((entrant): AgentSpeed => {
    const size = installedMib(entrant);
    const { name, version } = entrant;
    return {
      name,
      version,
      samples: size ? { installedMib: [size] } : {},
      failures: [],
      checked: 0,
      wrongResults: [],
    };
  });

  /** Gives a line for the progress report. */
  function sample(at: number, { order, requests, samples }: Case): string {
    const agent = agents[at];
    const trial = run(entrants[at], order);
    if (!isSound(agent.name, trial, requests)) {
      agent.failures.push({ ...trial, script: order.script });
      return `${order.script} FAILED. Its output ended:\n${trial.output}`;
    }
    agent.checked += trial.checked;
    agent.wrongResults.push(...trial.wrongResults);
    const taken = Object.entries(samples(trial));
    for (const [measure, value] of taken) (agent.samples[measure] ??= []).push(value);
    return taken.map(([measure, value]) => `${measure} ${figure(value)}`).join(', ');
  }

  const cases = [
    ...(parts.includes('start') ? [ANSWER, MEMORY] : []),
    ...(parts.includes('turns') ? TURN_CASES : []),
  ];
  for (let rep = 1; rep <= reps; rep++)
    for (const kind of cases)
      for (const [at, entrant] of entrants.entries()) {
        const paired = kind === ANSWER && entrant.name === 'headway';
        for (let left = paired ? Math.ceil(LEAST_STARTS / reps) : 1; left > 0; left--) {
          if (paired) bareNodeMs.push(run(entrant, { ...kind.order, bareNode: true }).wallMs);
          console.error(`[${rep}/${reps}] ${entrant.name}: ${sample(at, kind)}`);
        }
      }
  return { reps, bareNodeMs, agents };
}
