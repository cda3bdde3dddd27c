import type { ComponentChildren, JSX } from 'preact';
import { shareOf, type Totals, wastedOf } from '../figures';
import { amountText, hasCost, type Spend, spendText } from '../spend';
import { findingCount } from '../summary';
import { RECOVERY_TURNS } from '../timeline';
import { wasteText } from '../trends';
import { counted, percent, spoken } from '../words';
import { Meter } from './parts';

function Tile(props: {
  name: string;
  value: string;
  note: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="tile">
      <dt>{props.name}</dt>
      <dd class="value">
        {props.value}
        {props.children}
      </dd>
      <dd class="dim">{props.note}</dd>
    </div>
  );
}

/** The units that `amountText` leaves out. */
function besideAmount(spend: Spend): string {
  if (hasCost(spend)) return spendText({ ...spend, cost: null });
  return spend.tokens > 0 ? counted(spend.turns, 'turn') : 'No tokens or cost recorded';
}

interface TilesProps {
  totals: Totals;
  /** False if the guard was off throughout. */
  isJudged: boolean;
  /** Whether any run is a replay, and whether any is not. */
  hasReplay: boolean;
  hasOwn: boolean;
}

/** The same figures for one run and for many. */
export function Tiles({ totals, isJudged, hasReplay, hasOwn }: TilesProps): JSX.Element {
  const { spend, withoutProgress, afterStop, byRule, reminders, recoveries } = totals;
  const wasted = wastedOf(totals);
  const [part, whole] = shareOf(wasted, spend);
  const [commonest] = byRule[0] ?? [];
  const waste = [
    `${percent(part, whole)} of the ${spend.tokens > 0 ? 'tokens' : 'turns'}: `,
    `${counted(withoutProgress.turns, 'turn')} without progress`,
    afterStop.turns > 0 ? `, and ${afterStop.turns} after a stop` : '',
  ];
  const unlessOff = (note: string): string => (isJudged ? note : 'The guard was off');
  return (
    <dl class="tiles">
      <Tile name="Spend" value={amountText(spend)} note={besideAmount(spend)} />
      <Tile
        name="Wasted"
        value={wasteText(totals, isJudged)}
        note={unlessOff(part > 0 ? waste.join('') : 'No turn was without progress')}
      >
        {isJudged && <Meter part={part} whole={whole} tone="warn" />}
      </Tile>
      <Tile
        name="Findings"
        value={String(findingCount(totals))}
        note={
          commonest === undefined
            ? unlessOff('The guard had nothing to say')
            : `Most often: ${spoken(commonest)}`
        }
      />
      {hasReplay && (
        <Tile
          name="A stop would have saved"
          value={amountText(afterStop)}
          note={
            afterStop.turns > 0
              ? `${counted(afterStop.turns, 'turn')}, and any work done in them`
              : 'No turn came after a stop'
          }
        />
      )}
      {hasOwn && (
        <Tile
          name="Recovery after a reminder"
          value={percent(recoveries, reminders)}
          note={
            reminders > 0
              ? `${recoveries} of ${counted(reminders, 'reminder')} followed by progress or success within ${RECOVERY_TURNS} turns`
              : 'No reminder to judge'
          }
        >
          {reminders > 0 && <Meter part={recoveries} whole={reminders} tone="good" />}
        </Tile>
      )}
    </dl>
  );
}
