// Healthy and stuck runs with real programs. See docs/reference/testing.md.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { folderWith } from '../support/folder';
import { healthyBuilds } from './healthy/builds';
import { healthyChores } from './healthy/chores';
import { healthyServices } from './healthy/services';
import { healthyTests } from './healthy/tests';
import { failed, judgeFindings, judgeLive, judgeScript, type Verdict } from './judge';
import { audit, play } from './play';
import { findPrograms, inProject } from './programs';
import type { Run } from './script';
import { stuckBuilds } from './stuck/builds';
import { stuckChores } from './stuck/chores';
import { stuckServices } from './stuck/services';
import { stuckTests } from './stuck/tests';

const RUNS = [
  ...[healthyBuilds, healthyChores, healthyServices, healthyTests].flat(),
  ...[stuckBuilds, stuckChores, stuckServices, stuckTests].flat(),
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { record: { type: 'string' }, judge: { type: 'string' }, runner: { type: 'string' } },
});
const runner = resolve(values.runner ?? inProject('dist/headless-runner.cjs'));
const kindOf = (run: Run) => (run.limit ? 'stuck' : 'healthy');
const idOf = (run: Run) => `${kindOf(run)}-${run.name}`;
const journalIn = (folder: string, run: Run) => resolve(folder, `${idOf(run)}.jsonl`);
const chosen = RUNS.filter((run) => new RegExp(positionals.join('|')).test(idOf(run)));
const verdicts = new Map<Run, Verdict>();

const print = (mark: string, run: Run, detail: string) =>
  console.log(`${mark}  ${idOf(run).padEnd(38)} ${detail}`);

function report(run: Run, verdict: Verdict) {
  verdicts.set(run, verdict);
  print(verdict.passed ? 'pass' : 'FAIL', run, verdict.detail);
}

const readLimits = (file: string) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

async function playAll(recordings?: string) {
  const needsOf = (run: Run) => ['git' as const, ...(run.needs ?? [])];
  const { env, missing } = findPrograms(new Set(chosen.flatMap(needsOf)));
  await import('../support/isolate');
  const folder = recordings ?? folderWith();
  mkdirSync(folder, { recursive: true });
  for (const run of chosen) {
    const lacking = needsOf(run).filter((program) => missing.includes(program));
    if (lacking.length > 0) {
      print('skip', run, `needs ${lacking.join(', ')}`);
      continue;
    }
    const journal = journalIn(folder, run);
    rmSync(journal, { force: true });
    const verdict = await play(run, { runner, env, journal, guard: recordings ? 'off' : 'enforce' }).then(
      (events) => (recordings ? judgeScript : judgeLive)(run, events),
      (error) => failed(String(error)),
    );
    report(run, verdict);
    // A recording that does not show what was meant must never be judged.
    if (!verdict.passed) rmSync(journal, { force: true });
    else if (recordings && run.limit) {
      const file = join(folder, 'limits.json');
      writeFileSync(file, JSON.stringify({ ...readLimits(file), [idOf(run)]: run.limit }, null, 2));
    }
  }
}

async function judgeAll(folder: string) {
  await import('../support/isolate');
  const limits = readLimits(join(folder, 'limits.json'));
  const journals = chosen.map((run) => journalIn(folder, run)).filter(existsSync);
  const audits = journals.length > 0 ? await audit(runner, journals) : [];
  for (const run of chosen) {
    const journal = journalIn(folder, run);
    const found = audits.find(({ file }) => file === journal);
    if (found) report(run, judgeFindings(found.findings, limits[idOf(run)] ?? run.limit));
    else if (journals.includes(journal)) report(run, failed('audit did not read it'));
    else print('skip', run, 'not recorded');
  }
}

async function main() {
  await (values.judge ? judgeAll(values.judge) : playAll(values.record));
  for (const kind of ['healthy', 'stuck']) {
    const runs = chosen.filter((run) => kindOf(run) === kind);
    const count = (passed?: boolean) => runs.filter((run) => verdicts.get(run)?.passed === passed).length;
    console.log(`${kind}: ${count(true)} passed, ${count(false)} failed, ${count(undefined)} skipped`);
  }
  if (verdicts.size === 0 || [...verdicts.values()].some(({ passed }) => !passed)) process.exitCode = 1;
}

void main();
