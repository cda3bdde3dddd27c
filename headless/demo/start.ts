// `npm start`: the sample run, or with arguments the user's own command.
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '../../shared/config/load';
import { chooseModel, HOW_TO_SET_A_MODEL } from '../../shared/providers/select';
import { main, reportingErrors } from '../main';
import { harmless } from '../output/harmless';
import { exitWhenFlushed, stderr } from '../output/streams';
import { leaveNpm } from './leave-npm';

/** This file runs as dist/start.cjs. */
const CLONE = join(__dirname, '..');
const SOURCES = join(CLONE, 'headless');
const TASK =
  'A test of this project fails. Fix the bug in src/, without changing the tests. Run them with: node --test';
const RULES = ['--permission-mode', 'accept-edits', '--check', 'node --test', '--require', 'passing'];
const BUDGET = ['--max-turns', '20', '--max-total-tokens', '100000', '--timeout', '600'];
const REPLAY = [
  '--provider',
  'replay',
  '--model',
  join(SOURCES, 'demo', 'replay.jsonl'),
  '--guard',
  'enforce',
];

const say = (text: string): void => stderr.write(`${harmless(text)}\n\n`);

async function runSample(): Promise<number> {
  const { env } = process;
  const root = mkdtempSync(join(tmpdir(), 'headway-sample-'));
  cpSync(join(SOURCES, 'sample'), root, { recursive: true });
  const choice = chooseModel(loadConfig({ root, env, trusted: false, overrides: {} }).config, env);
  say(`Task: ${TASK}`);
  say(
    choice
      ? `Model: ${choice.model} (${choice.provider}), with a small budget: ${BUDGET.join(' ')}`
      : 'REPLAY: no model is configured, so the replies below are scripted, not those of a model.\n' +
          'The tools, the tests, the guard and the proof are real. The script loops on a failing test until the guard\n' +
          'steps in, then skips that test and is sent back.',
  );
  const code = await main([TASK, '--cwd', root, ...RULES, ...(choice ? BUDGET : REPLAY)]);
  stderr.write('\n');
  if (!choice) say(`That was a replay of scripted replies. ${HOW_TO_SET_A_MODEL}`);
  say(`The sample's copy is in ${root}. For a task of your own: npm start -- "TASK" -C PROJECT`);
  return code;
}

function start(args: string[]): Promise<number> {
  leaveNpm(CLONE);
  // `hook install` writes this path into another agent's settings.
  process.argv[1] = join(__dirname, 'headless-runner.cjs');
  return args.length > 0 ? main(args) : runSample();
}

void reportingErrors(() => start(process.argv.slice(2))).then(exitWhenFlushed);
