// What the guard costs and saves on recorded runs whose outcome is known. docs/guard.md describes the figures.
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { asJson } from '../../shared/guard/keys';
import { type Limits, LIMITS } from '../../shared/guard/presets';
import { DEFAULT_GUARD } from '../../shared/guard/settings';
import type { TranscriptRun } from '../../shared/transcripts/format';
import { neutral } from '../../shared/transcripts/formats/neutral';
import { judgeRun } from '../../shared/transcripts/judge';
import { readRecords } from '../../shared/transcripts/records';
import { crossValidate, type Replayed, scoreOf, words } from './corpus-score';

/** Characters of system prompt and task, which every request resends and no recording holds. */
const PROMPT = 4000;
/** The share of solved runs that the default may kill. */
const MAX_KILLED = 0.0025;
const Labels = z.object({
  outcome: z.enum(['solved', 'failed']),
  task: z.union([z.string(), z.number()]).optional(),
});

/** The limits among which cross-validation chooses. Under tighter ones, three retries or six wrong fixes end a run. */
const GRID: Limits[] = [4, 5, 6].flatMap((laps) =>
  [7, 8, 9, 11].map((repeats) => ({ ...LIMITS.default, laps, repeats })),
);

function replay(run: TranscriptRun, isSolved: boolean, task: string): Replayed & { isWarned: boolean } {
  let [history, spent] = [PROMPT, 0];
  const spend = run.turns.map(({ text, steps }) => {
    spent += history;
    history += steps.reduce(
      (sum, { args, output }) => sum + asJson(args).length + output.length,
      text.length,
    );
    return spent;
  });
  const judged = (limits: Limits): { saved: number; isWarned: boolean } => {
    const { stoppedAt, verdicts } = judgeRun(run, DEFAULT_GUARD, limits);
    const saved = stoppedAt === null ? 0 : 1 - spend[stoppedAt - 1] / spent;
    return { saved, isWarned: verdicts.some((verdict) => verdict?.findings.length) };
  };
  // Most runs draw no finding under the tightest limits, so one replay does for them.
  const { isWarned } = judged(LIMITS.frugal);
  const saved = [LIMITS.default, LIMITS.frugal, ...GRID].map((limits) =>
    isWarned ? judged(limits).saved : 0,
  );
  return { isSolved, task, saved, isWarned: isWarned && judged(LIMITS.default).isWarned };
}

async function replayFolder(folder: string): Promise<ReturnType<typeof replay>[]> {
  const runs = [];
  for (const name of readdirSync(folder).filter((file) => /\.jsonl(?:\.gz)?$/.test(file))) {
    for await (const entries of readRecords(createReadStream(join(folder, name)))) {
      for (const entry of entries) {
        const place = `${name}, line ${entry.line}`;
        if ('problem' in entry) throw new Error(`${place}: ${entry.problem}.`);
        const labels = Labels.safeParse(entry.value);
        const run = labels.success && neutral.recognises(entry.value) && neutral.open().add(entry);
        if (!run) throw new Error(`${place}: a run needs "turns", and an "outcome" of "solved" or "failed".`);
        runs.push(replay(run, labels.data.outcome === 'solved', String(labels.data.task ?? place)));
      }
    }
  }
  return runs;
}

async function main(folder?: string): Promise<void> {
  if (!folder) throw new Error('Usage: npm run bench:corpus -- FOLDER');
  const runs = await replayFolder(folder);
  const solved = runs.filter(({ isSolved }) => isSolved);
  if (solved.length === 0 || solved.length === runs.length)
    throw new Error(`${folder} needs .jsonl or .jsonl.gz files that hold both solved and failed runs.`);
  console.log(`${runs.length} runs: ${solved.length} solved, ${runs.length - solved.length} failed`);
  console.log(`default          ${words(scoreOf(runs, 0))}`);
  console.log(`frugal           ${words(scoreOf(runs, 1))}`);
  console.log(`Solved runs with a finding: ${solved.filter(({ isWarned }) => isWarned).length}`);
  const onGrid = runs.map((run) => ({ ...run, saved: run.saved.slice(2) }));
  const { score, chosen } = crossValidate(onGrid, MAX_KILLED);
  console.log(`cross-validated  ${words(score)}`);
  GRID.forEach(({ laps, repeats }, index) => {
    const limits = `laps ${laps}, repeats ${repeats}`;
    console.log(`  ${limits.padEnd(20)} ${words(scoreOf(onGrid, index))}, chosen ${chosen[index]} times`);
  });
}

main(process.argv[2]).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 2;
});
