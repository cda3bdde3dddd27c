import type { ComponentChildren, JSX } from 'preact';
import { shareWithoutProgress, type Totals } from '../figures';
import { type Spend, spendText } from '../spend';
import { findingCount } from '../summary';
import { RECOVERY_TURNS } from '../timeline';
import { counted, dollars, percent, spoken, tokens } from '../words';

export type Tone = 'good' | 'warn' | 'bad' | 'live' | 'plain';

const ENDINGS = new Map<string, [glyph: string, tone: Tone]>([
  ['success', ['✓', 'good']],
  ['running', ['●', 'live']],
  ['replay', ['↺', 'plain']],
  ['idle', ['○', 'plain']],
  ['unfinished', ['○', 'plain']],
  ['error_interrupted', ['○', 'plain']],
  ['error_blocked', ['⊘', 'warn']],
  ['error_budget', ['!', 'warn']],
  ['error_unverified', ['?', 'warn']],
]);

export const lookOfEnding = (ending: string): [string, Tone] => ENDINGS.get(ending) ?? ['✕', 'bad'];

export const dateText = (at: number): string => DATE.format(Math.min(Math.abs(at), 8.64e15));
const DATE = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function Badge({
  tone,
  glyph,
  children,
}: {
  tone: Tone;
  glyph?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      {glyph && <span aria-hidden="true">{glyph}</span>}
      {children}
    </span>
  );
}

export function EndingBadge({ ending }: { ending: string }): JSX.Element {
  const [glyph, tone] = lookOfEnding(ending);
  return (
    <Badge tone={tone} glyph={glyph}>
      {spoken(ending)}
    </Badge>
  );
}

export function Card({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {hint && <span class="dim">{hint}</span>}
      </header>
      {children}
    </section>
  );
}

export function Meter({ part, whole, tone }: { part: number; whole: number; tone: Tone }): JSX.Element {
  return (
    <svg class={`meter ${tone}`} aria-hidden="true">
      <rect class="track" width="100%" height="100%" rx="2" />
      <rect width={`${whole > 0 ? (100 * part) / whole : 0}%`} height="100%" rx="2" />
    </svg>
  );
}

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

function headline(spend: Spend): string {
  if (spend.cost !== null) return dollars(spend.cost);
  return spend.tokens > 0 ? `${tokens(spend.tokens)} tokens` : counted(spend.turns, 'turn');
}

const besideHeadline = (spend: Spend): string =>
  spendText({ ...spend, tokens: spend.cost === null ? 0 : spend.tokens, cost: null });

/** The same four figures for one run and for many. A replay has `avoidable` spend in place of recoveries. */
export function Tiles({ totals, avoidable }: { totals: Totals; avoidable?: Spend }): JSX.Element {
  const { spend, withoutProgress, byRule, reminders, recoveries } = totals;
  const [part, whole] = shareWithoutProgress(totals);
  const [commonest] = byRule[0] ?? [];
  const recovery = `by progress or success within ${RECOVERY_TURNS} turns`;
  return (
    <dl class="tiles">
      <Tile name="Spend" value={headline(spend)} note={besideHeadline(spend)} />
      <Tile name="Spend without progress" value={percent(part, whole)} note={spendText(withoutProgress)}>
        <Meter part={part} whole={whole} tone="warn" />
      </Tile>
      <Tile
        name="Findings"
        value={String(findingCount(totals))}
        note={commonest === undefined ? 'The guard had nothing to say' : `Most often: ${spoken(commonest)}`}
      />
      {avoidable ? (
        <Tile
          name="A stop would have saved"
          value={headline(avoidable)}
          note={
            avoidable.turns > 0
              ? `${besideHeadline(avoidable)}, and any work done in them`
              : 'No turn came after a stop'
          }
        />
      ) : (
        <Tile
          name="Recovery after a reminder"
          value={percent(recoveries, reminders)}
          note={
            reminders > 0
              ? `${recoveries} of ${counted(reminders, 'reminder')} followed ${recovery}`
              : 'No reminder to judge'
          }
        >
          <Meter part={recoveries} whole={reminders} tone="good" />
        </Tile>
      )}
    </dl>
  );
}

const MAX_PROBLEMS = 20;

export function Problems({ title, problems }: { title: string; problems: string[] }): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <details class="problems">
      <summary>{title}</summary>
      {problems.slice(0, MAX_PROBLEMS).map((problem) => (
        <p key={problem}>{problem}</p>
      ))}
      {problems.length > MAX_PROBLEMS && <p>And {problems.length - MAX_PROBLEMS} more.</p>}
    </details>
  );
}
