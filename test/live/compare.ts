import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { attempt } from './attempt';
import { outputFolder, printRow, requireRunner, runCommand, TASK_NAMES, tasksNamed } from './command';
import { withMemo } from './memo';
import { withModel, type Model } from './model';
import type { Task } from './tasks';

const ARMS = { off: ['--guard', 'off'], on: [], rescue: ['--rescue'] };
const FLAGS = ['--temperature', '0', '--max-turns', '14', '--max-output-tokens', '160'];
const WIDTHS = [11, 7, 17, 7, 6, 14];
const USAGE = `Usage: npx tsx test/live/compare.ts [TASK...] [--keep DIR]

Runs each task with the guard off, on, and on with rescue.
Tasks (default: all): ${TASK_NAMES}
The model is chosen as for "npm run test:live".

  --keep DIR  keep results.jsonl, the runs and the replies there, and continue from what it holds`;

const Row = z.object({
  task: z.string(),
  arm: z.string(),
  ending: z.string(),
  solved: z.boolean(),
  turns: z.number(),
  tokens: z.object({ input: z.number(), output: z.number() }),
  findings: z.array(z.string()),
  faults: z.array(z.string()),
});
type Row = z.infer<typeof Row>;

function readLines<T>(path: string, schema: z.ZodType<T>) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => schema.parse(JSON.parse(line)));
}

function appendLines(path: string, rows: object[]) {
  appendFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

async function runArm(task: Task, arm: string, flags: string[], memo: Model, folder: string): Promise<Row> {
  const kept = join(folder, 'runs', `${task.name}-${arm}`);
  const { result, solved, findings, faults } = await attempt(task, memo, kept, [...FLAGS, ...flags]);
  if (!result) throw new Error(`${task.name}, ${arm}: ${faults.join(' ')}`);
  return {
    task: task.name,
    arm,
    ending: result.subtype,
    solved,
    turns: result.num_turns,
    tokens: { input: result.usage.input_tokens, output: result.usage.output_tokens },
    findings: findings.map(({ rule, action, turn }) => `${rule}:${action}@${turn}`),
    faults,
  };
}

function printRun({ task, arm, ending, solved, turns, tokens, findings, faults }: Row) {
  const notes = [...findings, ...faults.map((fault) => `FAULT ${fault}`)].join(' ') || '-';
  printRow(WIDTHS, [
    task,
    arm,
    ending,
    solved ? 'yes' : 'no',
    turns,
    `${tokens.input}/${tokens.output}`,
    notes,
  ]);
}

function printTotal(arm: string, rows: Row[]) {
  const sum = (of: (row: Row) => number) => rows.reduce((total, row) => total + of(row), 0);
  const solved = `${sum((row) => Number(row.solved))}/${rows.length}`;
  const tokens = `${sum((row) => row.tokens.input)}/${sum((row) => row.tokens.output)}`;
  printRow(WIDTHS, ['total', arm, '', solved, sum((row) => row.turns), tokens]);
}

async function compare(tasks: Task[], memo: Model, folder: string) {
  const path = join(folder, 'results.jsonl');
  const earlier = readLines(path, Row);
  const rows: Row[] = [];
  mkdirSync(join(folder, 'runs'), { recursive: true });
  console.log(memo.name);
  printRow(WIDTHS, ['task', 'arm', 'ending', 'solved', 'turns', 'tokens in/out', 'guard']);
  for (const task of tasks) {
    for (const [arm, flags] of Object.entries(ARMS)) {
      const known = earlier.find((row) => row.task === task.name && row.arm === arm);
      const row = known ?? (await runArm(task, arm, flags, memo, folder));
      if (!known) appendLines(path, [row]);
      rows.push(row);
      printRun(row);
    }
  }
  for (const arm of Object.keys(ARMS))
    printTotal(
      arm,
      rows.filter((row) => row.arm === arm),
    );
  if (rows.some((row) => row.faults.length > 0)) process.exitCode = 1;
}

await runCommand(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    options: { keep: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  const tasks = tasksNamed(positionals.length > 0 ? [...new Set(positionals)] : ['all']);
  requireRunner();
  const folder = outputFolder(values.keep);
  await withModel((model) =>
    withMemo(model, join(folder, 'replies'), (memo) => compare(tasks, memo, folder)),
  );
});
