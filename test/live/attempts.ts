import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { attempt } from './attempt';
import { outputFolder, printRow, requireRunner, runCommand, tasksNamed } from './command';
import { withModel } from './model';

const FLAGS = ['--attempts', '3', '--max-turns', '24', '--max-output-tokens', '160'];
const WIDTHS = [11, 12, 8, 12, 8];

// A run's first attempt is what it would have been with only one, so one run gives both sides.
await runCommand(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    options: { keep: { type: 'string' } },
    allowPositionals: true,
  });
  const tasks = tasksNamed(positionals.length > 0 ? positionals : ['all']);
  requireRunner();
  const folder = outputFolder(values.keep);
  printRow(WIDTHS, ['task', 'one: solved', 'tokens', 'three: solved', 'tokens', 'endings']);
  await withModel(async (model) => {
    for (const task of tasks) {
      const { result, solved, faults } = await attempt(task, model, join(folder, task.name), FLAGS);
      const tried = result?.attempts ?? [];
      const [first] = tried;
      if (!first) throw new Error(`${task.name}: ${faults.join(' ')}`);
      printRow(WIDTHS, [
        task.name,
        ['proven', 'passing'].includes(first.level) ? 'yes' : 'no',
        first.tokens,
        solved ? 'yes' : 'no',
        tried.reduce((sum, { tokens }) => sum + tokens, 0),
        [...tried.map(({ subtype, num_turns }) => `${subtype}@${num_turns}`), ...faults].join(' '),
      ]);
      if (faults.length > 0) process.exitCode = 1;
    }
  });
});
