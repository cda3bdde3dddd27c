// The report for a terminal.
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { figuresOf, shareWithoutProgress, type Totals } from '../../shared/views/figures';
import {
  fileWords,
  proofLine,
  reasonBeside,
  remarksOf,
  saysSomething,
  totalWords,
} from '../../shared/views/proof-words';
import { findingCount, type RunReport, type RunSummary } from '../../shared/views/summary';
import type { Step } from '../../shared/views/timeline';
import { turnName } from '../../shared/views/components/step-words';
import { actionName, percent, spoken } from '../../shared/views/words';
import { harmless } from '../output/harmless';
import { table } from '../output/layout';
import { brief, counted, dollars, localTime, tokens } from '../output/words';
import type { Run } from '../../shared/runs/read';

const MAX_NAME = 40;
const MAX_LABEL = 60;
const MAX_MESSAGE = 400;
const MAX_FILES = 50;

const tokensOf = (count: number): string => (count > 0 ? tokens(count) : '–');

function figures(totals: Totals): string[] {
  const { turns, tokens: count, cost } = totals.spend;
  return [
    String(turns),
    tokensOf(count),
    cost === null ? '–' : dollars(cost),
    percent(...shareWithoutProgress(totals)),
    String(findingCount(totals)),
  ];
}

function runsTable(runs: RunSummary[]): string {
  const hasProofs = runs.some(({ level }) => level);
  const ifProofs = (cell: string): string[] => (hasProofs ? [cell] : []);
  const rows = runs
    .toSorted((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0))
    .map((run) => [
      brief(run.session, MAX_LABEL),
      run.startedAt === null ? '–' : localTime(run.startedAt),
      spoken(run.ending),
      ...ifProofs(run.level ?? '–'),
      ...figures(run),
      brief(run.task, MAX_NAME),
    ]);
  return table(
    [
      [
        'SESSION',
        'WHEN',
        'ENDING',
        ...ifProofs('PROOF'),
        'TURNS',
        'TOKENS',
        'COST',
        'NO PROGRESS',
        'FINDINGS',
        'TASK',
      ],
      ...rows,
      ...(runs.length > 1
        ? [[counted(runs.length, 'run'), '', '', ...ifProofs(''), ...figures(figuresOf(runs))]]
        : []),
    ],
    ['lll', ...ifProofs('l'), 'rrrrrl'].join(''),
  ).join('\n');
}

function outcomeOf({ avoidable, refused, failed }: Step): string {
  return avoidable ? 'after the stop' : refused ? 'refused' : failed ? 'failed' : '';
}

function proofLines({ checks, proof, files = [] }: RunReport): string[] {
  if (!proof)
    return checks.map(({ command, passed }) => `Check ${passed ? 'passed' : 'not passed'}: ${command}`);
  if (!saysSomething(proof, files)) return [];
  return [
    `Proof: ${proofLine(proof)}`,
    ...remarksOf(proof).map(({ kind, text }) => `${kind === 'concern' ? 'Concern' : 'Note'}: ${text}`),
  ];
}

function fileLines({ files = [] }: RunReport): string[] {
  if (files.length === 0) return [];
  return [
    totalWords(files),
    ...files.slice(0, MAX_FILES).map((file) => `  ${brief(fileWords(file), MAX_MESSAGE)}`),
    ...(files.length > MAX_FILES ? [`  and ${files.length - MAX_FILES} more`] : []),
  ];
}

function details(report: RunReport): string[] {
  const { summary, steps, findings } = report;
  const isReplay = summary.ending === 'replay';
  const rows = steps.map((step) => [
    brief(turnName(step), MAX_NAME),
    step.progress === null ? '–' : step.progress ? 'yes' : 'no',
    tokensOf(step.spend.tokens),
    outcomeOf(step),
    brief(step.kind === 'calls' ? step.label : `${spoken(step.kind)}: ${step.label}`, MAX_LABEL),
  ]);
  return [
    [reasonBeside(report), ...proofLines(report)]
      .filter(Boolean)
      .map((line) => brief(line, MAX_MESSAGE))
      .join('\n'),
    fileLines(report).join('\n'),
    rows.length > 0
      ? table([['TIMELINE', 'PROGRESS', 'TOKENS', 'OUTCOME', 'STEP'], ...rows], 'llr').join('\n')
      : '',
    findings
      .map((finding) => {
        const head = `${turnName(finding)}: ${spoken(finding.rule)}, ${actionName(finding.action, isReplay)}`;
        return `${brief(head, MAX_MESSAGE)}${finding.recovered ? ', recovered' : ''}\n  ${brief(finding.message, MAX_MESSAGE)}`;
      })
      .join('\n') || 'No findings.',
  ];
}

export class TextReport {
  private readonly runs: RunSummary[] = [];
  private first?: RunReport;

  add({ report, timeline }: Run): void {
    this.first ??= report;
    // In a table of many, nothing else would tell the replays that the guard would have stopped.
    const { summary } = report;
    const isStuck = timeline.isReplay && timeline.stops.has(MAIN_AGENT);
    this.runs.push(isStuck ? { ...summary, ending: `${summary.ending}, stuck` } : summary);
  }

  render(): string {
    if (!this.first) return '';
    const sections = [runsTable(this.runs), ...(this.runs.length === 1 ? details(this.first) : [])];
    return harmless(`${sections.filter(Boolean).join('\n\n')}\n`);
  }
}
