// The report as one file that needs nothing else and may load nothing else.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunDiff } from '../../shared/views/components/diff-card';
import { pageHtml } from '../../shared/views/page';
import type { StepDetail } from '../../shared/views/timeline';
import { counted } from '../../shared/views/words';
import type { Run } from '../../shared/runs/read';
import type { Embedded, EmbeddedRun } from './data';

/** Each has its own share, so that ordinary calls never crowd out a run or the evidence for a finding. */
const MAX_BYTES = { runs: 20e6, evidence: 10e6, otherCalls: 10e6, diffs: 10e6 };
type Share = keyof typeof MAX_BYTES;

/** Without `<`, no text can close the element or open a comment. */
const inert = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');
const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** `--html journal.jsonl` is an easy slip, and must not cost the journal. */
export function wouldDestroy(file: string): boolean {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size > 0 && !/\.html?$/i.test(file);
  } catch {
    // What is wrong with the path is told when it is written.
    return false;
  }
}

export class HtmlReport {
  private readonly runs: EmbeddedRun[] = [];
  private readonly missed = { runs: 0, evidence: 0, otherCalls: 0, diffs: 0 };
  private readonly room: Record<Share, number>;

  constructor(
    private readonly complain: (message: string) => void,
    limits: Partial<typeof MAX_BYTES> = {},
  ) {
    this.room = { ...MAX_BYTES, ...limits };
  }

  add({ report, timeline }: Pick<Run, 'report' | 'timeline'>, diff?: RunDiff): void {
    const details: StepDetail[] = [];
    if (!this.fits('runs', { report, details })) return;
    const behind = new Set(report.findings.flatMap(({ steps }) => steps));
    for (const step of report.steps.keys()) {
      const detail = timeline.detail(step);
      if (detail && this.fits(behind.has(step) ? 'evidence' : 'otherCalls', detail)) details.push(detail);
    }
    const files = diff?.files.filter((file) => this.fits('diffs', file)) ?? [];
    this.runs.push({
      report,
      details,
      ...(diff && { diff: { files, moreFiles: diff.moreFiles + diff.files.length - files.length } }),
    });
  }

  get data(): Embedded {
    const { runs, evidence, otherCalls, diffs } = this.missed;
    const omissions = [
      runs > 0 && `${counted(runs, 'run')}, which the totals do not count`,
      evidence > 0 && `the calls of ${counted(evidence, 'turn')} behind findings`,
      otherCalls > 0 && `the calls of ${counted(otherCalls, 'turn')} without findings`,
      diffs > 0 && `the diffs of ${counted(diffs, 'file')}`,
    ].flatMap((what) =>
      what ? `Left out to bound the page's size: ${what}. Name fewer files to see all.` : [],
    );
    const startOf = ({ report }: EmbeddedRun): number => report.summary.startedAt ?? 0;
    return { runs: this.runs.toSorted((a, b) => startOf(b) - startOf(a)), omissions };
  }

  /** `unread` counts damaged input, since the page's reader does not see the terminal. */
  render(unread: number): string {
    const { data } = this;
    for (const omission of data.omissions) this.complain(omission);
    if (unread > 0)
      data.omissions.push(
        `Input could not be read in ${counted(unread, 'place')}, so figures may be too low.`,
      );
    const asset = (name: string): string => readFileSync(join(__dirname, name), 'utf8');
    const [script, style] = [asset('report-page.js'), asset('report-page.css')];
    return pageHtml({
      title: 'Headway report',
      allowed: [`script-src ${hashOf(script)}`, `style-src ${hashOf(style)}`],
      head: `<style>${style}</style>`,
      body: `<noscript>This report is drawn by a script inside the file. Allow scripts, or download the file and open it.</noscript>
<script type="application/json" id="data">${inert(data)}</script>
<script>${script}</script>`,
    });
  }

  private fits(share: Share, value: unknown): boolean {
    const bytes = Buffer.byteLength(`${inert(value)},`);
    const fits = bytes <= this.room[share];
    if (fits) this.room[share] -= bytes;
    else this.missed[share]++;
    return fits;
  }
}
