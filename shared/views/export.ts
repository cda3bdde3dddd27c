import { endingOf } from './endings';
import { figuresOf, filterRuns, NO_FILTER, type RunFilter, wastedOf } from './figures';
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
const exported = (run: RunSummary): object => ({ ...run, number: run.run + 1, wasted: wastedOf(run) });
const listed = (counts: Counts): string => counts.map(([name, count]) => `${name} ${count}`).join('; ');

const filterText = (filter: RunFilter): string =>
  Object.entries(filter)
    .flatMap(([field, value]) => (value ? `${field}: ${String(value)}` : []))
    .join('; ');

/**
 * Those of `all` that the filter lets through, and the filter itself. The CSV has a row for each run.
 * Its `run` counts from 1 and the JSON's from 0, so both also have `number`, from 1.
 */
export function exportRuns(all: RunSummary[], format: ExportFormat, filter = NO_FILTER): string {
  const runs = filterRuns(all, filter);
  const filtered = filterText(filter);
  if (format === 'json') {
    const figures = figuresOf(runs);
    return json({
      filter: filtered ? { ...filter, leftOut: all.length - runs.length } : null,
      figures: { ...figures, wasted: wastedOf(figures) },
      runs: runs.map(exported),
    });
  }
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
    number: (run) => run.run + 1,
    file: (run) => run.file ?? null,
    ending_label: (run) => endingOf(run).label,
    proof: (run) => run.level ?? null,
    guard_mode: (run) => run.guardMode,
    gone_back: (run) => run.goneBack ?? null,
    stopped_at: (run) => run.stop?.turn ?? null,
    turns_after_stop: (run) => run.afterStop.turns,
    tokens_after_stop: (run) => run.afterStop.tokens,
    cost_usd_after_stop: (run) => run.afterStop.cost,
    turns_wasted: (run) => wastedOf(run).turns,
    tokens_wasted: (run) => wastedOf(run).tokens,
    cost_usd_wasted: (run) => wastedOf(run).cost,
    requests_estimated: (run) => run.spend.estimated ?? 0,
    requests_unpriced: (run) => run.spend.unpriced ?? 0,
    requests_unmetered: (run) => run.spend.unmetered ?? 0,
    filter: () => filtered && `${filtered} (${runs.length} of ${all.length} runs)`,
  });
}

/** The CSV has a row for each model reply. */
export function exportRun(report: RunReport, format: ExportFormat): string {
  if (format === 'json') return json({ ...report, summary: exported(report.summary) });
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
    after_stop: (step) => step.avoidable ?? false,
    gone_back: (step) => step.goneBack ?? false,
    estimated: (step) => step.spend.estimated !== undefined,
  });
}
