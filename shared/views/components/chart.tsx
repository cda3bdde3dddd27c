import type { JSX } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { MAIN_AGENT } from '../../protocol/stream';
import type { Finding, Step } from '../timeline';
import { actionName, spoken, tokens } from '../words';
import { stepFacts, turnName } from './step-words';

const LEFT = 92;
const LANE = 20;
const SPEND = 84;
const GAP = 14;
const AXIS = 20;
const MAX_COLUMN = 56;
const MIN_TICK_GAP = 44;
const MIN_MARK = 1.5;

/** Each has a lane of its own, so that nothing is told by colour alone. */
const LANES: { name: string; tone: string; has: (step: Step) => boolean; isOptional?: true }[] = [
  { name: 'Progress', tone: 'good', has: (step) => step.progress === true },
  { name: 'Nothing new', tone: 'warn', has: (step) => step.progress === false },
  { name: 'Failure', tone: 'bad', has: (step) => step.failed },
  { name: 'Refusal', tone: 'refusal', has: (step) => step.refused },
  {
    name: 'Answer',
    tone: 'plain',
    has: (step) => step.kind === 'answer' || step.kind === 'wrap_up',
    isOptional: true,
  },
  { name: 'Subagent', tone: 'live', has: (step) => step.agent !== MAIN_AGENT, isOptional: true },
  { name: 'Compaction', tone: 'plain', has: (step) => step.kind === 'compaction', isOptional: true },
  { name: 'After stop', tone: 'bad', has: (step) => step.avoidable === true, isOptional: true },
  { name: 'Gone back on', tone: 'plain', has: (step) => step.goneBack === true, isOptional: true },
];

/** Paths from a mark's centre, mildest first. */
const MARKS = {
  remind: { tone: 'warn', shape: 'm0 -5l5.5 10h-11z' },
  refuse: { tone: 'refusal', shape: 'm0 -6l6 6l-6 6l-6 -6z' },
  pause: { tone: 'bad', shape: 'm-5 -5h4v10h-4zm6 0h4v10h-4z' },
  rescue: { tone: 'live', shape: 'm-4 -6l10 6l-10 6z' },
  wrap_up: { tone: 'bad', shape: 'm-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0z' },
  stop: { tone: 'bad', shape: 'm-5 -5h10v10h-10z' },
} satisfies Record<Finding['action'], unknown>;

export function Mark({ action }: Pick<Finding, 'action'>): JSX.Element {
  return (
    <svg class={`mark ${MARKS[action].tone}`} aria-hidden="true">
      <path d={`M7 7${MARKS[action].shape}`} />
    </svg>
  );
}

interface Run {
  steps: Step[];
  findings: Finding[];
}

/** One path for each lane, however many turns there are. */
function draw(
  { steps, findings }: Run,
  width: number,
  hatch: string,
): { column: number; height: number; picture: JSX.Element } {
  const column = Math.min(MAX_COLUMN, (width - LEFT - 8) / steps.length);
  const bar = Math.max(MIN_MARK, column > 5 ? column - 2 : column);
  const middle = (place: number): number => LEFT + (place + 0.5) * column;
  const box = (place: number, top: number, height: number): string =>
    `M${middle(place) - bar / 2} ${top}h${bar}v${height}h${-bar}z`;
  const lanes = LANES.filter(({ has, isOptional }) => !isOptional || steps.some(has));
  const guardY = (lanes.length + 0.5) * LANE;
  const peak = steps.reduce((most, { spend }) => Math.max(most, spend.tokens), 0);
  const top = (lanes.length + 1) * LANE + GAP;
  const floor = peak > 0 ? top + SPEND : top - GAP;
  const bars = (isFruitless: boolean): string =>
    steps
      .map(({ progress, spend }, place) =>
        (progress === false) === isFruitless ? box(place, floor, (-SPEND * spend.tokens) / peak) : '',
      )
      .join('');
  const every =
    [1, 2, 5]
      .flatMap((unit) => [1, 10, 100, 1000].map((scale) => unit * scale))
      .sort((a, b) => a - b)
      .find((size) => size * column >= MIN_TICK_GAP) ?? steps.length;
  const gravest = new Map(
    Object.keys(MARKS).flatMap((action) =>
      findings
        .filter((other) => other.action === action)
        .map((finding) => [finding.step, finding.action] as const),
    ),
  );
  const label = (text: string, y: number): JSX.Element => (
    <text x={LEFT - 10} y={y + 4} text-anchor="end">
      {text}
    </text>
  );
  const rule = (y: number): JSX.Element => <path class="rule" d={`M${LEFT} ${y}H${width}`} />;

  const picture = (
    <g>
      <pattern id={hatch} width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect class="warn faint" width="5" height="5" />
        <rect class="warn" width="2.5" height="5" />
      </pattern>
      {lanes.map(({ name, tone, has }, lane) => (
        <g key={name}>
          {label(name, (lane + 0.5) * LANE)}
          {rule((lane + 0.5) * LANE)}
          <path
            class={tone}
            d={steps.map((step, place) => (has(step) ? box(place, lane * LANE + 4, LANE - 8) : '')).join('')}
          />
        </g>
      ))}
      {label('Guard', guardY)}
      {rule(guardY)}
      {Object.entries(MARKS).map(([action, { tone, shape }]) => (
        <path
          key={action}
          class={tone}
          d={[...gravest]
            .map(([place, other]) => (other === action ? `M${middle(place)} ${guardY}${shape}` : ''))
            .join('')}
        />
      ))}
      {peak > 0 && (
        <g>
          {label(`${steps.some(({ spend }) => spend.estimated) ? '~' : ''}${tokens(peak)}`, top)}
          {label('Tokens', top + SPEND / 2)}
          {label('0', floor)}
          {rule(top)}
          {rule(floor)}
          <path class="spend" d={bars(false)} />
          <path fill={`url(#${hatch})`} d={bars(true)} />
        </g>
      )}
      {steps.map(
        ({ agent, kind, turn }, place) =>
          agent === MAIN_AGENT &&
          (kind === 'calls' || kind === 'answer') &&
          turn % every === 0 && (
            <text key={place} x={Math.min(middle(place), width - 14)} y={floor + 15} text-anchor="middle">
              {turn}
            </text>
          ),
      )}
    </g>
  );
  return { column, height: floor + AXIS, picture };
}

interface ChartProps extends Run {
  isReplay: boolean;
  selected: number;
  /** The steps behind the chosen finding. */
  marked: number[];
  onSelect: (step: number) => void;
}

/** To the keyboard and a screen reader it is a slider over the turns. */
export function Chart({ steps, findings, isReplay, selected, marked, onSelect }: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const hatch = useId();
  const [width, setWidth] = useState(800);
  const [hovered, setHovered] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setWidth(Math.max(entry?.contentRect.width ?? 0, 2 * LEFT)),
    );
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const { column, height, picture } = useMemo(
    () => draw({ steps, findings }, width, hatch),
    [steps, findings, width, hatch],
  );

  const within = (place: number): number => Math.max(0, Math.min(steps.length - 1, place));
  const placeOf = ({ clientX }: MouseEvent): number =>
    within(Math.floor((clientX - (frame.current?.getBoundingClientRect().left ?? 0) - LEFT) / column));
  const band = (place: number, name: string): JSX.Element => (
    <rect
      key={`${name}${place}`}
      class={name}
      x={LEFT + place * column}
      y="0.5"
      width={Math.max(column, 2)}
      height={height - AXIS + 2}
      rx="2"
    />
  );

  function describe(place: number): string {
    const step = steps[place];
    const acts = findings
      .filter((finding) => finding.step === place)
      .map(({ action, rule }) => `guard: ${actionName(action, isReplay)} (${spoken(rule)})`);
    return step ? [turnName(step), step.label, stepFacts(step), ...acts].filter(Boolean).join(' · ') : '';
  }

  function onKeyDown(event: KeyboardEvent): void {
    const page = Math.ceil(steps.length / 10);
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      PageDown: -page,
      PageUp: page,
      Home: -Infinity,
      End: Infinity,
    };
    const move = moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    onSelect(within(selected + move));
  }

  return (
    <>
      <div
        ref={frame}
        class="chart"
        role="slider"
        tabIndex={0}
        aria-label="Turn"
        aria-valuemin={1}
        aria-valuemax={steps.length}
        aria-valuenow={selected + 1}
        aria-valuetext={describe(selected)}
        onKeyDown={onKeyDown}
        onClick={(event) => onSelect(placeOf(event))}
        onMouseMove={(event) => setHovered(placeOf(event))}
        onMouseLeave={() => setHovered(undefined)}
      >
        <svg width="100%" height={height} aria-hidden="true">
          <g>{marked.map((place) => band(place, 'band'))}</g>
          <g>{hovered !== undefined && band(hovered, 'band')}</g>
          {picture}
          {band(selected, 'cursor')}
        </svg>
      </div>
      <div class="legend dim" aria-hidden="true">
        <span class="readout">{describe(hovered ?? selected)}</span>
        {[...new Set(findings.map(({ action }) => action))].map((action) => (
          <span key={action}>
            <Mark action={action} /> {actionName(action, isReplay)}
          </span>
        ))}
        {steps.some(({ progress, spend }) => progress === false && spend.tokens > 0) && (
          <span>
            <svg class="mark">
              <rect y="2" width="14" height="10" fill={`url(#${hatch})`} />
            </svg>{' '}
            spend without progress
          </span>
        )}
      </div>
    </>
  );
}
