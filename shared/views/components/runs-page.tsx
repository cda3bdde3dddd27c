import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { figuresOf, filterRuns, NO_FILTER, type RunFilter, shareWithoutProgress } from '../figures';
import { type Counts, findingCount, type RunSummary } from '../summary';
import { counted, dollars, folderName, percent, spoken, tokens } from '../words';
import { Card, dateText, EndingBadge, lookOfEnding, Meter, Tiles } from './parts';
import { LevelBadge } from './proof-card';

const PAGE = 50;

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
            <Meter part={count} whole={most} tone={field === 'ending' ? lookOfEnding(name)[1] : 'live'} />
            <span class="number">{count}</span>
          </button>
        ))}
      </div>
    </Card>
  );
}

function Row({ run, onOpen }: { run: RunSummary; onOpen: (run: RunSummary) => void }): JSX.Element {
  const [part, whole] = shareWithoutProgress(run);
  return (
    <tr onClick={() => onOpen(run)}>
      <td>
        <EndingBadge ending={run.ending} />
      </td>
      <td class="wide">{run.level && <LevelBadge level={run.level} />}</td>
      <td class="task">
        <button class="row name" title={run.task}>
          {run.task || 'Untitled run'}
        </button>
        <div class="dim name">
          {[run.startedAt !== null && dateText(run.startedAt), run.surface, run.model, folderName(run.cwd)]
            .filter(Boolean)
            .join(' · ')}
        </div>
      </td>
      <td class="number">{run.spend.turns}</td>
      <td class="number wide">{run.spend.tokens > 0 ? tokens(run.spend.tokens) : '–'}</td>
      <td class="number wide">{run.spend.cost === null ? '–' : dollars(run.spend.cost)}</td>
      <td class="number wide">{findingCount(run) || '–'}</td>
      <td class="number">
        {percent(part, whole)}
        <Meter part={part} whole={whole} tone="warn" />
      </td>
    </tr>
  );
}

/** Every figure is of the runs that the filter lets through. */
export function RunsPage({
  runs,
  onOpen,
  ...filtered
}: Filtered & { runs: RunSummary[]; onOpen: (run: RunSummary) => void }): JSX.Element {
  const { filter, onFilter } = filtered;
  const [limit, setLimit] = useState(PAGE);
  const listed = filterRuns(runs, filter);
  const figures = figuresOf(listed);
  const surfaces = [...new Set([...runs.map(({ surface }) => surface), filter.surface])]
    .filter(Boolean)
    .sort();
  const chosen = [spoken(filter.ending), spoken(filter.rule), filter.tool].filter(Boolean).join(', ');

  return (
    <>
      <header class="toolbar">
        <h1 class="grow" aria-live="polite">
          {listed.length < runs.length && `${listed.length} of `}
          {counted(runs.length, 'run')} <span class="dim">{chosen}</span>
        </h1>
        {Object.values(filter).some(Boolean) && (
          <button onClick={() => onFilter(NO_FILTER)}>Clear filters</button>
        )}
        <input
          type="search"
          aria-label="Filter runs"
          placeholder="Task, model or folder"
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
      <Tiles totals={figures} />
      <div class="thirds">
        <Bars title="Endings" field="ending" counts={figures.endings} {...filtered} />
        <Bars title="Findings by rule" field="rule" counts={figures.byRule} {...filtered} />
        <Bars title="Findings by tool" field="tool" counts={figures.byTool} {...filtered} />
      </div>
      <table aria-label="Runs">
        <thead>
          <tr>
            <th>Ending</th>
            <th class="wide">Proof</th>
            <th>Task</th>
            <th class="number">Turns</th>
            <th class="number wide">Tokens</th>
            <th class="number wide">Cost</th>
            <th class="number wide">Findings</th>
            <th class="number">No progress</th>
          </tr>
        </thead>
        <tbody>
          {listed.slice(0, limit).map((run) => (
            <Row key={`${run.session} ${run.run}`} run={run} onOpen={onOpen} />
          ))}
        </tbody>
      </table>
      {listed.length === 0 && <p class="dim">No run matches these filters.</p>}
      {listed.length > limit && <button onClick={() => setLimit(limit * 2)}>Show more runs</button>}
    </>
  );
}
