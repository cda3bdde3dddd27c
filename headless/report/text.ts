// The report for a terminal.
import type { Run } from '../../shared/runs/read';
import { endingOf, goneBackText } from '../../shared/views/endings';
import { figuresOf, shareOf, shareWithoutProgress, type Totals, wastedOf } from '../../shared/views/figures';
import {
  fileWords,
  proofLine,
  reasonBeside,
  remarksOf,
  saysSomething,
  totalWords,
} from '../../shared/views/proof-words';
import { amountText, costText, spendNotes, spendText, tokensText } from '../../shared/views/spend';
import { findingCount, nameOf, type RunReport, type RunSummary } from '../../shared/views/summary';
import type { Step } from '../../shared/views/timeline';
import { turnName } from '../../shared/views/components/step-words';
import { actionName, folderName, percent, spoken } from '../../shared/views/words';
import { harmless } from '../output/harmless';
import { table } from '../output/layout';
import { brief, counted, localTime } from '../output/words';
import { trendTables } from './trends';

const MAX_NAME = 40;
const MAX_LABEL = 60;
const MAX_MESSAGE = 400;
const MAX_FILES = 50;

function figures(totals: Totals): string[] {
  const { spend } = totals;
  const wasted = wastedOf(totals);
  return [
    String(spend.turns),
    tokensText(spend),
    costText(spend),
    percent(...shareWithoutProgress(totals)),
    String(findingCount(totals)),
    wasted.turns > 0 || wasted.tokens > 0 ? amountText(wasted) : '–',
  ];
}

/** The file's name, unless another cell has it. */
function fileBeside(run: RunSummary): string {
  const name = folderName(run.file ?? '');
  return name === run.session || name === nameOf(run) ? '' : name;
}

function runsTable(runs: RunSummary[]): string {
  const hasProofs = runs.some(({ level }) => level);
  const hasFiles = runs.some(fileBeside);
  const ifProofs = (cell: string): string[] => (hasProofs ? [cell] : []);
  const rows = runs
    .toSorted((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0))
    .map((run) => [
      brief(run.session, MAX_LABEL),
      run.startedAt === null ? '–' : localTime(run.startedAt),
      [endingOf(run).label, goneBackText(run)].filter(Boolean).join(', '),
      ...ifProofs(run.level ?? '–'),
      ...figures(run),
      brief(nameOf(run), MAX_NAME),
      brief(fileBeside(run), MAX_LABEL),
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
        'WASTED',
        'TASK',
        hasFiles ? 'FILE' : '',
      ],
      ...rows,
      ...(runs.length > 1
        ? [[counted(runs.length, 'run'), '', '', ...ifProofs(''), ...figures(figuresOf(runs))]]
        : []),
    ],
    ['lll', ...ifProofs('l'), 'rrrrrrl'].join(''),
  ).join('\n');
}

function wasteLines(runs: RunSummary[]): string[] {
  const all = figuresOf(runs);
  const wasted = wastedOf(all);
  const afterStop = all.afterStop.turns > 0 ? ` After a stop: ${spendText(all.afterStop)}.` : '';
  return [
    ...(wasted.turns > 0
      ? [`Wasted: ${spendText(wasted)} (${percent(...shareOf(wasted, all.spend))}).${afterStop}`]
      : []),
    ...spendNotes(all.spend),
  ];
}

function outcomeOf({ avoidable, refused, failed, goneBack }: Step): string {
  const outcome = avoidable ? 'after the stop' : refused ? 'refused' : failed ? 'failed' : '';
  return [outcome, goneBack && 'gone back on'].filter(Boolean).join(', ');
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
    tokensText(step.spend),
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
      .join('\n') || (summary.guardMode === 'off' ? 'The guard was off.' : 'No findings.'),
  ];
}

export class TextReport {
  private readonly runs: RunSummary[] = [];
  private first?: RunReport;

  add({ report }: Run): void {
    this.first ??= report;
    this.runs.push(report.summary);
  }

  render(): string {
    if (!this.first) return '';
    const { runs } = this;
    const sections = [
      runsTable(runs),
      wasteLines(runs).join('\n'),
      ...(runs.length === 1 ? details(this.first) : trendTables(runs)),
    ];
    return harmless(`${sections.filter(Boolean).join('\n\n')}\n`);
  }
}
