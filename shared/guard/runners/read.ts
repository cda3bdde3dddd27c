// Reads what test runners print. One output may hold several runs, of several runners.
import { cargo } from './cargo';
import { dotnet } from './dotnet';
import { go } from './go';
import { gradle, maven } from './java';
import { javascript } from './javascript';
import { pytest, unittest } from './python';
import { Tally, type Line, type TestReport } from './report';
import { rspec } from './rspec';
import { tap } from './tap';

const RUNNERS = [javascript, tap, pytest, unittest, go, cargo, rspec, maven, gradle, dotnet];

/** The rest of a longer line is not read. */
const MAX_LINE = 2000;
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[0-?]*[ -/]*[@-~]/g;
/** What turbo (`app:test: `), pnpm (`packages/app test: `) and concurrently (`[0] `) put before each line of a task. */
const TASK =
  /^(?:[@\w./-]+(?::tests|[: ](?:test|spec|check|unit|e2e|coverage|verify|ci))(?:[:_-][\w:-]+)?:|\[\d\d?\])(?: |$)/;

/** Tasks that ran side by side are put one after the other. */
function linesOf(output: string): Line[] {
  const tasks = new Map<string, Line[]>();
  for (const whole of output.split(/\r?\n|\r/)) {
    const line = whole.slice(0, MAX_LINE);
    const task = TASK.exec(line)?.[0].trimEnd() ?? '';
    const rest = (task ? line.slice(task.length + 1) : line).trimEnd();
    const text = rest.trimStart();
    const lines = tasks.get(task) ?? [];
    if (lines.length === 0) tasks.set(task, lines);
    lines.push({ indent: rest.length - text.length, text });
  }
  return [...tasks.values()].flat();
}

export function tallyTests(output: string): Tally {
  const text = output.replace(COLOUR, '');
  const tally = new Tally();
  let lines: Line[] | undefined;
  for (const runner of RUNNERS) if (runner.hint.test(text)) runner.read((lines ??= linesOf(text)), tally);
  return tally;
}

export const readTests = (output: string): TestReport => tallyTests(output).report();
