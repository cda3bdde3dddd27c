import { type JSX, render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Problems } from '../../../shared/views/components/parts';
import { FIRST_PLACE } from '../../../shared/views/components/place';
import { RunPage } from '../../../shared/views/components/run-page';
import { exportScope, RunsPage } from '../../../shared/views/components/runs-page';
import { type ExportFormat, exportRun, exportRuns } from '../../../shared/views/export';
import { sortRuns } from '../../../shared/views/sorting';
import type { StepDetail } from '../../../shared/views/timeline';
import type { Embedded, EmbeddedRun } from '../data';
import './page.css';

const LEFT_OUT = "This turn's calls were left out to bound the page's size.";

const { runs, omissions } = JSON.parse(document.getElementById('data')?.textContent ?? '') as Embedded;
const summaries = runs.map(({ report }) => report.summary);

/** The address holds the run, so that the back button and links work. */
const runInAddress = (): EmbeddedRun | undefined =>
  runs.length === 1 ? runs[0] : runs[Number(/^#run-(\d+)$/.exec(location.hash)?.[1]) - 1];

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

const detailsOf =
  (run: EmbeddedRun | undefined) =>
  (steps: number[]): Promise<StepDetail[]> =>
    Promise.resolve(
      steps.map(
        (step) =>
          run?.details.find((detail) => detail.step === step) ?? {
            step,
            text: LEFT_OUT,
            calls: [],
            notes: [],
          },
      ),
    );

function App(): JSX.Element {
  const [run, setRun] = useState(runInAddress);
  const [place, setPlace] = useState(FIRST_PLACE);
  const loadDetails = useMemo(() => detailsOf(run), [run]);
  useEffect(() => {
    // Each page puts itself back where it was.
    history.scrollRestoration = 'manual';
    addEventListener('hashchange', () => setRun(runInAddress()));
  }, []);

  function save(format: ExportFormat): void {
    if (run) download(`headway-run.${format}`, exportRun(run.report, format));
    else
      download(`headway-runs.${format}`, exportRuns(sortRuns(summaries, place.sort), format, place.filter));
  }

  return (
    <main class="report">
      <nav class="toolbar" aria-label="Report">
        {run && runs.length > 1 && (
          <button onClick={() => (location.hash = 'runs')}>
            <span aria-hidden="true">← </span>All runs
          </button>
        )}
        <span class="grow dim">Headway report</span>
        {!run && <span class="dim">{exportScope(summaries, place.filter)}</span>}
        {(['json', 'csv'] as const).map((format) => (
          <button key={format} onClick={() => save(format)}>
            Export {format.toUpperCase()}
          </button>
        ))}
      </nav>
      <Problems title="This report is incomplete" problems={omissions} />
      {run ? (
        <RunPage key={runs.indexOf(run)} report={run.report} diff={run.diff} loadDetails={loadDetails} />
      ) : (
        <RunsPage
          runs={summaries}
          place={place}
          onPlace={setPlace}
          onOpen={(summary) => (location.hash = `run-${summaries.indexOf(summary) + 1}`)}
        />
      )}
    </main>
  );
}

render(<App />, document.getElementById('root') ?? document.body);
