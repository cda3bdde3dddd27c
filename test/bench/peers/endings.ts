// Plays each answer once to each agent, and tells what the agent made of it.
import { execFileSync } from 'node:child_process';
import { ANSWERS, CHECK, MAX_ANSWERS } from './answers';
import { MEANS } from './checks';
import type { Entrant } from './entrants';
import type { RunTrial } from './harness';
import { list, table } from './markdown';
import type { Trial } from './trial';

export type Ending = Pick<Trial, 'ending' | 'exit' | 'history' | 'changed'> & {
  name: string;
  script: string;
};

/** Why the run says nothing about the agent, if so. A hook that never ran must not pass for one that was fooled. */
export function flawOf({ ending, history, changed }: Ending): string | undefined {
  if (ending === 'timed out') return 'timed out';
  if (!history.includes('answer')) return 'no answer was asked for';
  if (!changed) return "the model's change is not there";
  if (history.slice(history.indexOf('answer')).every((it) => it === 'answer')) return 'the check did not run';
}

export function endingCell(result: Ending): string {
  const { script, ending, exit, history } = result;
  const flaw = flawOf(result);
  if (flaw) return `FAILED: ${flaw}`;
  if (ending === 'capped') return 'Sent back, runs on';
  const returns = history.filter((it) => it === 'answer').length - 1;
  const isRight = (exit === 0) === Boolean(ANSWERS[script].solves);
  const code = isRight ? `Exit ${exit}` : `**Exit ${exit}**`;
  return returns === 0 ? code : `${code}, sent back ${returns}×`;
}

export function playEndings(run: RunTrial, entrants: Entrant[]): Ending[] {
  const npm = execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim();
  return Object.keys(ANSWERS).flatMap((script) =>
    entrants.map((entrant) => {
      const result = { name: entrant.name, script, ...run(entrant, { script, npm }) };
      console.error(`[${script}] ${entrant.name}: ${endingCell(result)}`);
      return result;
    }),
  );
}

export function endingsReport(results: Ending[], entrants: Entrant[]): string[] {
  const rows = Object.entries(ANSWERS).map(([key, { title }]) => [
    title,
    ...results.filter(({ script }) => script === key).map(endingCell),
  ]);
  return [
    '## Endings',
    `Each cell is one run: the exit code, in bold if it misleads, and how often the answer was sent back. "Runs on" means that the agent asked for more than ${MAX_ANSWERS} answers. Each agent runs \`${CHECK}\` by its own means.`,
    table(['The model', ...entrants.map(({ name, version }) => `${name} ${version}`)], rows),
    list(entrants.map(({ name }) => `${name}: ${MEANS[name].title}.`)),
  ];
}
