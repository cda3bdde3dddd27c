import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Problems } from '../../../shared/views/components/parts';
import { FIRST_PLACE, type ListPlace, useArrival } from '../../../shared/views/components/place';
import { RunPage } from '../../../shared/views/components/run-page';
import { exportScope, RunsPage } from '../../../shared/views/components/runs-page';
import { counted } from '../../../shared/views/words';
import type { Page } from '../../panel/messages';
import { loadDetails, save, saved, send } from './host';

function RunSwitch({ run, count }: { run: number; count: number }): JSX.Element {
  const turnTo = (other: number): void =>
    send({ type: 'turnTo', run: other === count - 1 ? undefined : other });
  return (
    <>
      <button aria-label="Previous run" disabled={run === 0} onClick={() => turnTo(run - 1)}>
        ‹
      </button>
      <span class="dim">
        Run {run + 1} of {count} in this session
      </span>
      <button aria-label="Next run" disabled={run === count - 1} onClick={() => turnTo(run + 1)}>
        ›
      </button>
    </>
  );
}

function Empty(): JSX.Element {
  return (
    <div class="empty">
      <h1>No runs yet</h1>
      <p class="dim">
        This panel shows whether the agent is getting anywhere: which turns made progress, what the others
        cost, and where the guard stepped in. Give it a task in the chat or with <code>headless-runner</code>,
        or open a journal from CI. Nothing leaves this machine.
      </p>
      <button onClick={() => send({ type: 'openChat' })}>Open the chat</button>
    </div>
  );
}

function Notice({ text }: { text: string }): JSX.Element {
  return (
    <p class="empty" role="status" tabIndex={-1} ref={useArrival<HTMLParagraphElement>()}>
      {text}
    </p>
  );
}

export function App({ page }: { page: Page }): JSX.Element {
  const [place, setPlace] = useState(saved().place ?? FIRST_PLACE);
  const { filter, sort } = place;
  const hasData = page.kind === 'run' || (page.kind === 'runs' && page.runs.length > 0);

  function onPlace(next: ListPlace): void {
    setPlace(next);
    save({ place: next });
  }

  return (
    <main class="report">
      <nav class="toolbar" aria-label="Guard panel">
        {page.kind !== 'runs' && (
          <button onClick={() => send({ type: 'showRuns' })}>
            <span aria-hidden="true">← </span>All runs
          </button>
        )}
        {page.kind === 'run' && page.runCount > 1 && (
          <RunSwitch run={page.report.summary.run} count={page.runCount} />
        )}
        <span class="grow" />
        {page.kind === 'runs' && page.pending === 0 && (
          <span class="dim">{exportScope(page.runs, filter)}</span>
        )}
        <button onClick={() => send({ type: 'openJournal' })}>Open journal or transcript…</button>
        {hasData &&
          (['json', 'csv'] as const).map((format) => (
            <button key={format} onClick={() => send({ type: 'export', format, filter, sort })}>
              Export {format.toUpperCase()}
            </button>
          ))}
      </nav>
      {page.kind === 'notice' && <Notice text={page.text} />}
      {page.kind === 'run' && (
        <>
          <Problems
            title={`${counted(page.problems.length, 'damaged line')} skipped: figures may be too low`}
            problems={page.problems}
          />
          <RunPage
            key={`${page.report.summary.session} ${page.report.summary.run}`}
            report={page.report}
            isFollowed
            loadDetails={loadDetails}
          />
        </>
      )}
      {page.kind === 'runs' && (
        <>
          <Problems
            title={`${counted(page.problems.length, 'journal')} could not be read`}
            problems={page.problems}
          />
          {hasData ? (
            <RunsPage
              runs={page.runs}
              waiting={
                page.pending > 0
                  ? `Reading ${counted(page.pending, 'journal')}. The totals and any earlier runs follow.`
                  : undefined
              }
              place={place}
              onPlace={onPlace}
              onOpen={({ session, run }) => send({ type: 'showRun', session, run })}
            />
          ) : (
            page.pending === 0 && <Empty />
          )}
        </>
      )}
    </main>
  );
}
