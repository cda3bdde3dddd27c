import type { JSX } from 'preact';
import { shareOf, wastedOf } from '../figures';
import { type Column, COLUMNS, nextSort, type Sort } from '../sorting';
import { costText, tokensText } from '../spend';
import { findingCount, nameOf, type RunSummary } from '../summary';
import { scaleOf, wasteText } from '../trends';
import { folderName, percent } from '../words';
import { dayText, EndingBadge, GoneBackBadge, Meter, timeText } from './parts';
import { LevelBadge } from './proof-card';

const HEADS: Record<Column, [name: string, look?: string]> = {
  ending: ['Ending'],
  proof: ['Proof'],
  task: ['Task'],
  started: ['Started'],
  turns: ['Turns', 'number'],
  tokens: ['Tokens', 'number'],
  cost: ['Cost', 'number'],
  findings: ['Findings', 'number'],
  wasted: ['Wasted', 'number'],
};

const keyOf = ({ session, run }: RunSummary): string => `${session} ${run}`;

interface TableProps {
  /** In their order. */
  runs: RunSummary[];
  /** The runs that wasted most. The bars are scaled by the first. */
  worst: RunSummary[];
  sort: Sort;
  onSort: (sort: Sort) => void;
  onOpen: (run: RunSummary, opener: string) => void;
}

function Row({
  run,
  worst,
  onOpen,
}: { run: RunSummary } & Pick<TableProps, 'worst' | 'onOpen'>): JSX.Element {
  const { task, file, surface, model, cwd, startedAt, spend, level } = run;
  const wasted = wastedOf(run);
  const [part, whole] = shareOf(wasted, spend);
  const size = scaleOf([wastedOf(worst[0] ?? run)])(wasted);
  const facts = [task && folderName(file ?? ''), surface, model, folderName(cwd)];
  return (
    <tr onClick={() => onOpen(run, keyOf(run))}>
      <td>
        <EndingBadge run={run} /> <GoneBackBadge run={run} />
      </td>
      <td>{level && <LevelBadge level={level} />}</td>
      <td class="task">
        <button class="row name" title={nameOf(run)} data-opener={keyOf(run)}>
          {nameOf(run)}
        </button>
        <div class="dim name" title={file}>
          {facts.filter(Boolean).join(' · ')}
        </div>
      </td>
      <td class="when">
        {startedAt !== null && (
          <>
            <div>{dayText(startedAt)}</div> <div class="dim">{timeText(startedAt)}</div>
          </>
        )}
      </td>
      <td class="number" data-name="Turns">
        {spend.turns}
      </td>
      <td class="number" data-name="Tokens">
        {tokensText(spend)}
      </td>
      <td class="number" data-name="Cost">
        {costText(spend)}
      </td>
      <td class="number" data-name="Findings">
        {findingCount(run) || '–'}
      </td>
      <td class={`number wasted ${worst.includes(run) ? 'worst' : ''}`} data-name="Wasted">
        {part > 0 ? (
          <>
            <b>{wasteText(run, true)}</b>{' '}
            <span class="dim" title={`Of its ${spend.tokens > 0 ? 'tokens' : 'turns'}`}>
              {percent(part, whole)}
            </span>
            {size !== null && <Meter part={size} whole={1} tone={worst.includes(run) ? 'bad' : 'warn'} />}
          </>
        ) : (
          <span class="dim">{wasteText(run, run.guardMode !== 'off')}</span>
        )}
      </td>
    </tr>
  );
}

export function RunsTable({ runs, sort, onSort, ...rest }: TableProps): JSX.Element {
  const [direction, arrow] = sort.isDescending
    ? (['descending', '↓'] as const)
    : (['ascending', '↑'] as const);
  return (
    <table class="runs" aria-label="Runs">
      <thead>
        <tr>
          {COLUMNS.map((column) => (
            <th
              key={column}
              scope="col"
              class={HEADS[column][1]}
              aria-sort={column === sort.column ? direction : undefined}
            >
              <button title="Sort by this" onClick={() => onSort(nextSort(sort, column))}>
                {HEADS[column][0]}
                {column === sort.column && <span aria-hidden="true"> {arrow}</span>}
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={keyOf(run)} run={run} {...rest} />
        ))}
      </tbody>
    </table>
  );
}
