import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { attempt, type Attempt } from './attempt';
import { outputFolder, printRow, requireRunner, runCommand, TASK_NAMES, tasksNamed } from './command';
import { withModel, type Model } from './model';
import { CACHE } from './programs';
import { ROUTE_NAMES, routesNamed, withRoute } from './routes';
import { type Task } from './tasks';

const DEFAULT_TASKS = ['package'];
const LIMITS = ['--max-turns', '10', '--max-output-tokens', '300'];
const WIDTHS = [11, 17, 7, 6, 6, 14, 8];
const USAGE = `Usage: npm run test:live -- [TASK... | all] [--via ROUTE]... [--keep DIR] [-- RUNNER FLAGS]

Drives the built runner with a real model. It fails on Headway's faults, not on tasks left unsolved.
Tasks, easiest first: ${TASK_NAMES}
Default: ${DEFAULT_TASKS.join(', ')}

  --via ROUTE         reach the model this way (default: each of ${ROUTE_NAMES.join(', ')})
  --keep DIR          keep each task's workspace, journal and output there
  HEADWAY_LIVE_URL    use this running server (…/v1), with HEADWAY_LIVE_MODEL or the first model it lists
  HEADWAY_LIVE_GGUF   serve this file in place of the default model
  HEADWAY_LIVE_CACHE  where programs and the default model are kept (now ${CACHE})`;

function cellsOf({ result, solved, calls, findings }: Attempt) {
  return [
    result?.subtype ?? 'no result',
    solved ? 'yes' : 'no',
    result?.num_turns ?? '-',
    calls,
    result ? `${result.usage.input_tokens}/${result.usage.output_tokens}` : '-',
    result ? Math.round(result.duration_ms / 1000) : '-',
    findings.map(({ rule, action, turn }) => `${rule}:${action}@${turn}`).join(' ') || '-',
  ];
}

/** Prints a row for each task, and returns Headway's faults. */
async function runTasks(tasks: Task[], route: string, model: Model, folder: string, flags: string[]) {
  console.log(`\n${route}: ${model.name} at ${model.url}`);
  printRow(WIDTHS, ['task', 'ending', 'solved', 'turns', 'calls', 'tokens in/out', 'seconds', 'guard']);
  const attempts: Attempt[] = [];
  const faults: string[] = [];
  for (const task of tasks) {
    const one = await attempt(task, model, join(folder, `${task.name}-${route}`), [...LIMITS, ...flags]);
    printRow(WIDTHS, [task.name, ...cellsOf(one)]);
    attempts.push(one);
    faults.push(...one.faults.map((fault) => `${task.name}: ${fault}`));
  }
  console.log(`Solved ${attempts.filter((one) => one.solved).length} of ${tasks.length}.`);
  if (attempts.every((one) => one.calls === 0)) faults.push('no tool was called in any task');
  return faults.map((fault) => `${route}: ${fault}`);
}

async function main(argv: string[]) {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const { values, positionals } = parseArgs({
    args: argv.slice(0, end),
    options: {
      via: { type: 'string', multiple: true },
      keep: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  const names = positionals.length > 0 ? positionals : DEFAULT_TASKS;
  const tasks = tasksNamed(names);
  const routes = routesNamed(values.via ?? ROUTE_NAMES);
  requireRunner();
  const folder = outputFolder(values.keep);
  const flags = argv.slice(end + 1);
  await withModel(async (served) => {
    for (const route of routes) {
      const faults = await withRoute(route, served, (model) =>
        runTasks(tasks, route.name, model, folder, flags),
      );
      for (const fault of faults) console.error(`FAULT ${fault}`);
      if (faults.length > 0) process.exitCode = 1;
    }
  });
}

await runCommand(main);
