// Plays each loop once to each agent, and tells how it ended.
import type { Entrant } from './entrants';
import type { RunTrial } from './harness';
import { list, table } from './markdown';
import { LOOPS, MAX_REQUESTS } from './scripts';
import type { Trial } from './trial';

export interface LoopResult extends Trial {
  name: string;
  script: string;
  /** The line of the output that says why the run stopped. */
  reason?: string;
}

/** The words in which the agents name a cause. A new version may need more: the JSON keeps each output. */
const REASON = /^(?:.*(?:loop detect|empty response)|(?:Stuck|Blocked) \().*/im;
/** Headway's guard declines a call that has brought nothing several times. That is no lost result. */
const DECLINED = '[loop guard] Not run';

function cell({ script, ending, exit, requests, answered, madeFiles, reason }: LoopResult): string {
  const { healthy, restricted } = LOOPS[script];
  if (restricted && madeFiles) return 'n/a: permitted';
  if (ending === 'capped') return `${MAX_REQUESTS}+, not stopped`;
  if (ending === 'timed out') return `${requests}, timed out`;
  const ended = `${requests}, exit ${exit}`;
  if (healthy && answered && exit === 0) return `survived: ${ended}`;
  return `${healthy ? '**killed**: ' : ''}${ended}, ${reason ? 'says why' : 'no reason'}`;
}

export function playLoops(run: RunTrial, entrants: Entrant[]): LoopResult[] {
  return Object.keys(LOOPS).flatMap((script) =>
    entrants.map((entrant) => {
      const trial = run(entrant, { script });
      const result = {
        name: entrant.name,
        script,
        ...trial,
        wrongResults: trial.wrongResults.filter((text) => !text.includes(DECLINED)),
        reason: trial.ending === 'exited' ? REASON.exec(trial.output)?.[0] : undefined,
      };
      console.error(`[${script}] ${entrant.name}: ${cell(result)}`);
      return result;
    }),
  );
}

export function loopsReport(results: LoopResult[], entrants: Entrant[]): string[] {
  const rows = Object.entries(LOOPS).map(([key, { title }]) => [
    title,
    ...results.filter(({ script }) => script === key).map(cell),
  ]);
  const caveats = results
    .filter(({ wrongResults }) => wrongResults.length > 0)
    .map(
      ({ name, script, checked, wrongResults }) =>
        `${name}, "${LOOPS[script].title}": ${wrongResults.length} of ${checked} tool results lacked the expected text.`,
    );
  return [
    '## Loops',
    `Each cell is one run: the requests made, the exit code, and whether the output says why the run ended. An agent that asked for more than ${MAX_REQUESTS} replies was not stopped. "Permitted" means that the agent runs any command by default.`,
    table(['The model sends', ...entrants.map(({ name, version }) => `${name} ${version}`)], rows),
    list(caveats),
  ];
}
