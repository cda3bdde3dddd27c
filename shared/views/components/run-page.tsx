import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { attemptLines, type Attempts } from '../attempt-words';
import { isUnderWay } from '../endings';
import { reasonBeside, saysSomething } from '../proof-words';
import { spendNotes } from '../spend';
import { nameOf, type RunReport } from '../summary';
import type { Finding } from '../timeline';
import { actionName, duration, folderName, spoken, uncoloured } from '../words';
import { Chart, Mark } from './chart';
import { DiffCard, type RunDiff } from './diff-card';
import { Evidence, type LoadDetails } from './evidence';
import { Badge, Card, dayText, EndingBadge, GoneBackBadge, Notes, timeText } from './parts';
import { useArrival } from './place';
import { ProofCard } from './proof-card';
import { turnName } from './step-words';
import { Tiles } from './tiles';

const PAGE = 200;
const TICK_MS = 1000;

function whyNoFindings({ summary, avoidable }: RunReport): string {
  if (avoidable) return 'The guard would not have had to step in.';
  if (summary.guardMode === 'off') return 'The guard was off, so it did not judge this run.';
  return isUnderWay(summary) ? 'The guard has not had to step in.' : 'The guard did not have to step in.';
}

/** Counts on from `ms` by this page's clock, which need not agree with that of the run's machine. */
function Ticking({ ms }: { ms: number }): JSX.Element {
  const [now, setNow] = useState(ms);
  useEffect(() => {
    const origin = performance.now() - ms;
    const timer = setInterval(() => setNow(performance.now() - origin), TICK_MS);
    return () => clearInterval(timer);
  }, [ms]);
  return <>{duration(Math.max(ms, now))}</>;
}

function Findings(props: {
  findings: Finding[];
  chosen?: Finding;
  isReplay: boolean;
  whyNone: string;
  onChoose: (place: number) => void;
}): JSX.Element {
  const { findings, chosen, isReplay, whyNone, onChoose } = props;
  const [limit, setLimit] = useState(PAGE);
  return (
    <Card title="Findings">
      {findings.length === 0 && <p class="dim">{whyNone}</p>}
      <ol class="findings scroll">
        {findings.slice(0, limit).map((finding, place) => (
          <li key={place}>
            <button class="row" aria-pressed={finding === chosen} onClick={() => onChoose(place)}>
              <span class="finding-head">
                <Mark action={finding.action} />
                <b>{spoken(finding.rule)}</b>
                <span class="dim grow">
                  {actionName(finding.action, isReplay)} · {turnName(finding)}
                </span>
                {finding.recovered && (
                  <Badge tone="good" glyph="✓">
                    recovered
                  </Badge>
                )}
              </span>
              <span class="message dim">{finding.message}</span>
            </button>
          </li>
        ))}
      </ol>
      {findings.length > limit && <button onClick={() => setLimit(limit + PAGE)}>Show more findings</button>}
    </Card>
  );
}

function AttemptsCard({ attempts }: { attempts: Attempts }): JSX.Element {
  return (
    <Card title="Attempts" hint="The run left the files of the one that is kept">
      <div class="proof">
        {attemptLines(attempts).map((line, at) => (
          <div key={at}>
            <p>{attempts[at]?.kept ? <b>{line}</b> : line}</p>
            <p class="message dim">{uncoloured(attempts[at]?.reason ?? '')}</p>
          </div>
        ))}
      </div>
    </Card>
  );
}

/** Give it a new `key` for another run. */
export function RunPage({
  report,
  diff,
  isFollowed,
  loadDetails,
}: {
  report: RunReport;
  diff?: RunDiff;
  /** The report is renewed as the run goes on. */
  isFollowed?: boolean;
  loadDetails: LoadDetails;
}): JSX.Element {
  const { summary, proof, files = [], attempts = [], steps, findings, avoidable } = report;
  const reason = reasonBeside(report);
  // A proof says more of each check.
  const checks = proof ? [] : report.checks;
  const isReplay = avoidable !== undefined;
  const [choice, setChoice] = useState<{ step?: number; finding?: number }>();
  // Until the reader chooses: the latest turn of a live run, else the first finding.
  const finding = findings[choice ? (choice.finding ?? -1) : isUnderWay(summary) ? -1 : 0];
  const selected = Math.min(finding?.step ?? choice?.step ?? Infinity, steps.length - 1);
  const heading = useArrival<HTMLHeadingElement>();
  const { surface, model, cwd, file, session, guardMode, startedAt, durationMs } = summary;
  const facts = [
    surface,
    model,
    guardMode !== '' && guardMode !== 'enforce' && `guard: ${guardMode}`,
    folderName(cwd),
    folderName(file ?? session),
    startedAt !== null && `${dayText(startedAt)}, ${timeText(startedAt)}`,
  ];

  return (
    <>
      <header class="title">
        <div class="headline">
          <span role="status">
            <EndingBadge run={summary} />
          </span>
          <GoneBackBadge run={summary} />
          <h1 title={nameOf(summary)} tabIndex={-1} ref={heading}>
            {nameOf(summary)}
          </h1>
        </div>
        <p class="dim">
          {facts.filter(Boolean).join(' · ')}
          {durationMs !== null && (
            <span class="duration">
              {' · '}
              {isFollowed && isUnderWay(summary) ? <Ticking ms={durationMs} /> : duration(durationMs)}
            </span>
          )}
        </p>
        {reason && summary.ending !== 'success' && <p class="reason">{reason}</p>}
        {checks.map(({ command, passed }) => (
          <p key={command}>
            <Badge tone={passed ? 'good' : 'bad'} glyph={passed ? '✓' : '✕'}>
              {passed ? 'check passed' : 'check not passed'}
            </Badge>{' '}
            <code>{command}</code>
          </p>
        ))}
      </header>
      {proof && saysSomething(proof, files) && <ProofCard proof={proof} files={diff ? [] : files} />}
      {attempts.length > 1 && <AttemptsCard attempts={attempts} />}
      {diff && <DiffCard diff={diff} />}
      <Tiles totals={summary} isJudged={guardMode !== 'off'} hasReplay={isReplay} hasOwn={!isReplay} />
      <Notes notes={spendNotes(summary.spend)} />
      {steps.length === 0 ? (
        <p class="dim">The model has not replied.</p>
      ) : (
        <>
          <Card title="Timeline" hint="Click a turn, or use the arrow keys">
            <Chart
              isReplay={isReplay}
              steps={steps}
              findings={findings}
              selected={selected}
              marked={finding?.steps ?? []}
              onSelect={(step) => setChoice({ step })}
            />
          </Card>
          <div class="split">
            <Findings
              isReplay={isReplay}
              findings={findings}
              whyNone={whyNoFindings(report)}
              chosen={finding}
              onChoose={(place) => setChoice({ finding: place })}
            />
            <Evidence
              isReplay={isReplay}
              steps={steps}
              selected={selected}
              finding={finding}
              loadDetails={loadDetails}
            />
          </div>
        </>
      )}
    </>
  );
}
