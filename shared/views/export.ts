import { figuresOf } from './figures';
import { type Counts, findingCount, type RunReport, type RunSummary } from './summary';

export type ExportFormat = 'json' | 'csv';
type Cell = string | number | boolean | null;

/** Spreadsheets skip blanks before a formula, and some take the full-width signs too. */
const FORMULA = /^[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;

function cell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  return `"${FORMULA.test(value) ? "'" : ''}${value.replaceAll('"', '""')}"`;
}

/** RFC 4180, with the byte order mark by which Excel knows UTF-8. */
function csv<Row>(rows: Row[], columns: Record<string, (row: Row, place: number) => Cell>): string {
  const lines = [
    Object.keys(columns),
    ...rows.map((row, place) => Object.values(columns).map((read) => read(row, place))),
  ];
  return `\ufeff${lines.map((line) => `${line.map(cell).join(',')}\r\n`).join('')}`;
}

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const listed = (counts: Counts): string => counts.map(([name, count]) => `${name} ${count}`).join('; ');

/** The CSV has a row for each run. */
export function exportRuns(runs: RunSummary[], format: ExportFormat): string {
  if (format === 'json') return json({ figures: figuresOf(runs), runs });
  return csv(runs, {
    session: (run) => run.session,
    run: (run) => run.run + 1,
    started: (run) => (run.startedAt === null ? null : new Date(run.startedAt).toJSON()),
    surface: (run) => run.surface,
    model: (run) => run.model,
    folder: (run) => run.cwd,
    task: (run) => run.task,
    ending: (run) => run.ending,
    duration_ms: (run) => run.durationMs,
    turns: (run) => run.spend.turns,
    tokens: (run) => run.spend.tokens,
    cost_usd: (run) => run.spend.cost,
    turns_without_progress: (run) => run.withoutProgress.turns,
    tokens_without_progress: (run) => run.withoutProgress.tokens,
    cost_usd_without_progress: (run) => run.withoutProgress.cost,
    findings: findingCount,
    findings_by_rule: (run) => listed(run.byRule),
    findings_by_tool: (run) => listed(run.byTool),
    reminders: (run) => run.reminders,
    recoveries: (run) => run.recoveries,
  });
}

/** The CSV has a row for each model reply. */
export function exportRun(report: RunReport, format: ExportFormat): string {
  if (format === 'json') return json(report);
  return csv(report.steps, {
    agent: (step) => step.agent,
    turn: (step) => step.turn,
    kind: (step) => step.kind,
    label: (step) => step.label,
    progress: (step) => step.progress,
    failed: (step) => step.failed,
    refused: (step) => step.refused,
    tokens: (step) => step.spend.tokens,
    cost_usd: (step) => step.spend.cost,
    guard: (_, place) =>
      report.findings
        .filter(({ step }) => step === place)
        .map(({ action, rule }) => `${action} ${rule}`)
        .join('; '),
  });
}
