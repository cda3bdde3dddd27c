// The report for a terminal.
import { figuresOf, shareWithoutProgress, type Totals } from '../../shared/views/figures';
import { findingCount, type RunReport, type RunSummary } from '../../shared/views/summary';
import type { Step } from '../../shared/views/timeline';
import { turnName } from '../../shared/views/components/step-words';
import { actionName, percent, spoken } from '../../shared/views/words';
import { harmless } from '../output/harmless';
import { brief, counted, dollars, localTime, tokens } from '../output/words';
import type { Run } from './collect';

const MAX_NAME = 40;
const MAX_LABEL = 60;
const MAX_MESSAGE = 400;

/** `sides` has an `l` or an `r` for each column. */
function table(sides: string, rows: string[][]): string {
  const widths = Array.from(sides, (_, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const pad = (cell: string, at: number): string =>
    sides[at] === 'r' ? cell.padStart(widths[at] ?? 0) : cell.padEnd(widths[at] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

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
  const rows = runs
    .toSorted((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0))
    .map((run) => [
      brief(run.session, MAX_LABEL),
      run.startedAt === null ? '–' : localTime(run.startedAt),
      spoken(run.ending),
      ...figures(run),
      brief(run.task, MAX_NAME),
    ]);
  return table('lllrrrrrl', [
    ['SESSION', 'WHEN', 'ENDING', 'TURNS', 'TOKENS', 'COST', 'NO PROGRESS', 'FINDINGS', 'TASK'],
    ...rows,
    ...(runs.length > 1 ? [[counted(runs.length, 'run'), '', '', ...figures(figuresOf(runs))]] : []),
  ]);
}

function outcomeOf({ avoidable, refused, failed }: Step): string {
  return avoidable ? 'after the stop' : refused ? 'refused' : failed ? 'failed' : '';
}

function details({ summary, reason, checks, steps, findings }: RunReport): string[] {
  const isReplay = summary.ending === 'replay';
  const rows = steps.map((step) => [
    brief(turnName(step), MAX_NAME),
    step.progress === null ? '–' : step.progress ? 'yes' : 'no',
    tokensOf(step.spend.tokens),
    outcomeOf(step),
    brief(step.kind === 'calls' ? step.label : `${spoken(step.kind)}: ${step.label}`, MAX_LABEL),
  ]);
  return [
    [
      ...(reason ? [brief(reason, MAX_MESSAGE)] : []),
      ...checks.map(
        ({ command, passed }) => `Check ${passed ? 'passed' : 'not passed'}: ${brief(command, MAX_MESSAGE)}`,
      ),
    ].join('\n'),
    rows.length > 0 ? table('llrll', [['TIMELINE', 'PROGRESS', 'TOKENS', 'OUTCOME', 'STEP'], ...rows]) : '',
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

  add({ report }: Run): void {
    this.first ??= report;
    this.runs.push(report.summary);
  }

  render(): string {
    if (!this.first) return '';
    const sections = [runsTable(this.runs), ...(this.runs.length === 1 ? details(this.first) : [])];
    return harmless(`${sections.filter(Boolean).join('\n\n')}\n`);
  }
}
