import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { shareOf, wastedOf } from '../figures';
import { amountText, costText } from '../spend';
import type { RunSummary } from '../summary';
import { byDay, byModel, type Day, type Group, type ModelFigures, scaleOf, wasteText } from '../trends';
import { percent } from '../words';
import { Card, dayText, Stack } from './parts';

function Waste({ group: { figures, runs, unjudged } }: { group: Group }): JSX.Element {
  const [part, whole] = shareOf(wastedOf(figures), figures.spend);
  return (
    <td class="number">
      {wasteText(figures, unjudged < runs)} {part > 0 && <span class="dim">{percent(part, whole)}</span>}
    </td>
  );
}

function Days({ days, hasLevels }: { days: Day[]; hasLevels: boolean }): JSX.Element {
  const sizeOf = scaleOf(days.map(({ figures }) => figures.spend));
  return (
    <table class="days" aria-label="Days">
      <thead>
        <tr>
          <th>Day</th>
          <th class="number">Runs</th>
          <th class="number">Spend</th>
          <td class="wide" />
          <th class="number">Wasted</th>
          {hasLevels && <th class="wide">Proof</th>}
        </tr>
      </thead>
      <tbody>
        {days.map((group) => {
          const { day, runs, figures, levels } = group;
          const [spent, wasted] = [sizeOf(figures.spend), sizeOf(wastedOf(figures)) ?? 0];
          return (
            <tr key={day}>
              <th scope="row">{day === null ? 'No date' : dayText(Date.parse(`${day}T12:00`))}</th>
              <td class="number">{runs}</td>
              <td class="number">{amountText(figures.spend)}</td>
              <td class="gauge wide">
                {spent !== null && (
                  <Stack
                    whole={1}
                    parts={[
                      ['warn', wasted],
                      ['live', spent - wasted],
                    ]}
                  />
                )}
              </td>
              <Waste group={group} />
              {hasLevels && (
                <td class="levels">
                  {levels.length > 0 && <Stack whole={runs} parts={levels} />}
                  <span class="dim">
                    {levels.map(([level, count]) => `${count}\xa0${level}`).join(', ') || '–'}
                  </span>
                </td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function PerGood({ of: { costPerGood, good, levels, figures } }: { of: ModelFigures }): JSX.Element {
  if (costPerGood !== null) return <b>{costText({ ...figures.spend, cost: costPerGood })}</b>;
  return <span class="dim">{good > 0 ? 'no price' : levels.length > 0 ? 'no good run' : 'no proof'}</span>;
}

function Models({ models, hasLevels }: { models: ModelFigures[]; hasLevels: boolean }): JSX.Element {
  return (
    <table aria-label="Models">
      <thead>
        <tr>
          <th>Model</th>
          <th class="number">{hasLevels ? 'Good runs' : 'Runs'}</th>
          <th class="number">Spend</th>
          <th class="number">{hasLevels ? 'Per good run' : 'Wasted'}</th>
        </tr>
      </thead>
      <tbody>
        {models.map((group) => (
          <tr key={group.model}>
            <th scope="row" class="model">
              {group.model || 'Not recorded'}
            </th>
            <td class="number">
              {hasLevels && `${group.levels.length > 0 ? group.good : '–'} of `}
              {group.runs}
            </td>
            <td class="number">{amountText(group.figures.spend)}</td>
            {hasLevels ? (
              <td class="number">
                <PerGood of={group} />
              </td>
            ) : (
              <Waste group={group} />
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Each card draws its first `limit` rows. */
export function TrendCards(props: { runs: RunSummary[]; limit: number; onMore: () => void }): JSX.Element {
  const { runs, limit, onMore } = props;
  const [days, models] = useMemo(() => [byDay(runs), byModel(runs)] as const, [runs]);
  const hasLevels = runs.some(({ level }) => level);
  return (
    <div class="trends">
      <Card title="By day" hint="Shares are of tokens">
        <Days days={days.slice(0, limit)} hasLevels={hasLevels} />
        {days.length > limit && <button onClick={onMore}>Show more days</button>}
      </Card>
      <Card title="By model" hint={hasLevels ? 'A good run is proven or passing' : 'No run has a proof'}>
        <Models models={models.slice(0, limit)} hasLevels={hasLevels} />
        {models.length > limit && <button onClick={onMore}>Show more models</button>}
      </Card>
    </div>
  );
}
