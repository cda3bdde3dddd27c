import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { endingOf } from '../endings';
import { filterRuns, NO_FILTER, type RunFilter } from '../figures';
import { mostWasteful, sortRuns } from '../sorting';
import { type Counts, nameOf, type RunSummary } from '../summary';
import { caveatsOf, groupOf, wasteText } from '../trends';
import { counted, folderName, spoken } from '../words';
import { Card, Meter, Notes } from './parts';
import { type ListPlace, useArrival } from './place';
import { RunsTable } from './runs-table';
import { Tiles } from './tiles';
import { TrendCards } from './trend-cards';

interface Filtered {
  filter: RunFilter;
  onFilter: (filter: RunFilter) => void;
}

function Bars({
  title,
  field,
  counts,
  filter,
  onFilter,
}: Filtered & { title: string; field: 'ending' | 'rule' | 'tool'; counts: Counts }): JSX.Element {
  const most = counts[0]?.[1] ?? 0;
  return (
    <Card title={title}>
      {counts.length === 0 && <p class="dim">None.</p>}
      <div class="bars">
        {counts.map(([name, count]) => (
          <button
            key={name}
            class="row bar"
            title="Filter the runs by this"
            aria-pressed={filter[field] === name}
            onClick={() => onFilter({ ...filter, [field]: filter[field] === name ? '' : name })}
          >
            <span class="name">{field === 'tool' ? name : spoken(name)}</span>
            <Meter
              part={count}
              whole={most}
              tone={field === 'ending' ? endingOf({ ending: name }).tone : 'live'}
            />
            <span class="number">{count}</span>
          </button>
        ))}
      </div>
    </Card>
  );
}

/** Says that an export holds only what the list shows. */
export function exportScope(runs: RunSummary[], filter: RunFilter): string {
  const { length } = filterRuns(runs, filter);
  return length < runs.length ? `Exports follow the filter: ${length} of ${counted(runs.length, 'run')}` : '';
}

interface RunsPageProps {
  runs: RunSummary[];
  /** Stands in for the totals while `runs` is incomplete. */
  waiting?: string;
  place: ListPlace;
  onPlace: (place: ListPlace) => void;
  onOpen: (run: RunSummary) => void;
}

/** Every figure is of the runs that the filter lets through. */
export function RunsPage({ runs, waiting, place, onPlace, onOpen }: RunsPageProps): JSX.Element {
  const { filter, sort, rows, groups } = place;
  const onFilter = (next: RunFilter): void => onPlace({ ...place, filter: next });
  const filtered = { filter, onFilter };
  const heading = useArrival<HTMLHeadingElement>(place.left);
  const listed = useMemo(() => filterRuns(runs, filter), [runs, filter]);
  const { figures, unjudged } = groupOf(listed);
  const worst = waiting ? [] : mostWasteful(listed);
  const open = (run: RunSummary, opener: string): void => {
    onPlace({ ...place, left: { scroll: scrollY, opener } });
    onOpen(run);
  };
  const surfaces = [...new Set([...runs.map(({ surface }) => surface), filter.surface])]
    .filter(Boolean)
    .sort();
  const count = `${listed.length < runs.length ? `${listed.length} of ` : ''}${counted(runs.length, 'run')}`;
  const chosen = [spoken(filter.ending), spoken(filter.rule), filter.tool].filter(Boolean).join(', ');

  return (
    <>
      <header class="toolbar">
        <h1 class="grow" aria-live="polite" tabIndex={-1} ref={heading}>
          {waiting ? 'The latest runs' : count} <span class="dim">{chosen}</span>
        </h1>
        {Object.values(filter).some(Boolean) && (
          <button onClick={() => onFilter(NO_FILTER)}>Clear filters</button>
        )}
        <input
          type="search"
          aria-label="Filter runs"
          placeholder="Task, model, folder or file"
          value={filter.text}
          onInput={({ currentTarget }) => onFilter({ ...filter, text: currentTarget.value })}
        />
        <select
          aria-label="Where it ran"
          value={filter.surface}
          onChange={({ currentTarget }) => onFilter({ ...filter, surface: currentTarget.value })}
        >
          <option value="">Anywhere</option>
          {surfaces.map((surface) => (
            <option key={surface} value={surface}>
              {surface}
            </option>
          ))}
        </select>
      </header>
      {waiting && (
        <p class="problems" role="status">
          {waiting}
        </p>
      )}
      {!waiting && listed.length > 0 && (
        <>
          <Tiles
            totals={figures}
            isJudged={unjudged < listed.length}
            hasReplay={listed.some(({ ending }) => ending === 'replay')}
            hasOwn={listed.some(({ ending }) => ending !== 'replay')}
          />
          <Notes notes={caveatsOf(listed)} />
          {worst.map((run, at) => (
            <button
              key={at}
              class="row most"
              data-opener={`most ${at}`}
              onClick={() => open(run, `most ${at}`)}
            >
              <span class="dim">{at === 0 ? 'Wasted most' : 'Wasted most, unpriced'}</span>{' '}
              <b>{wasteText(run, true)}</b>{' '}
              <span class="name">
                {run.task && run.file && `${folderName(run.file)}: `}
                {nameOf(run)}
              </span>
            </button>
          ))}
          <TrendCards runs={listed} limit={groups} onMore={() => onPlace({ ...place, groups: groups * 4 })} />
          <div class="thirds">
            <Bars title="Endings" field="ending" counts={figures.endings} {...filtered} />
            <Bars title="Findings by rule" field="rule" counts={figures.byRule} {...filtered} />
            <Bars title="Findings by tool" field="tool" counts={figures.byTool} {...filtered} />
          </div>
        </>
      )}
      <RunsTable
        runs={sortRuns(listed, sort).slice(0, rows)}
        worst={worst}
        sort={sort}
        onSort={(next) => onPlace({ ...place, sort: next })}
        onOpen={open}
      />
      {listed.length === 0 && !waiting && <p class="dim">No run matches these filters.</p>}
      {listed.length > rows && (
        <button onClick={() => onPlace({ ...place, rows: rows * 2 })}>Show more runs</button>
      )}
    </>
  );
}
