import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { attemptLines, type Attempts } from '../attempt-words';
import { reasonBeside, saysSomething } from '../proof-words';
import type { RunReport } from '../summary';
import type { Finding } from '../timeline';
import { actionName, duration, folderName, spoken } from '../words';
import { Chart, Mark } from './chart';
import { DiffCard, type RunDiff } from './diff-card';
import { Evidence, type LoadDetails } from './evidence';
import { Badge, Card, dateText, EndingBadge, Tiles } from './parts';
import { ProofCard } from './proof-card';
import { turnName } from './step-words';

const PAGE = 200;

function Findings(props: {
  findings: Finding[];
  chosen?: Finding;
  isReplay: boolean;
  onChoose: (place: number) => void;
}): JSX.Element {
  const { findings, chosen, isReplay, onChoose } = props;
  const [limit, setLimit] = useState(PAGE);
  return (
    <Card title="Findings">
      {findings.length === 0 && (
        <p class="dim">The guard {isReplay ? 'would not have' : 'has not'} had to step in.</p>
      )}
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
            <p class="message dim">{attempts[at]?.reason}</p>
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
  loadDetails,
}: {
  report: RunReport;
  diff?: RunDiff;
  loadDetails: LoadDetails;
}): JSX.Element {
  const { summary, proof, files = [], attempts = [], steps, findings, avoidable } = report;
  const reason = reasonBeside(report);
  // A proof says more of each check.
  const checks = proof ? [] : report.checks;
  const isReplay = avoidable !== undefined;
  const [choice, setChoice] = useState<{ step?: number; finding?: number }>();
  // Until the reader chooses: the latest turn of a live run, else the first finding.
  const finding = findings[choice ? (choice.finding ?? -1) : summary.ending === 'running' ? -1 : 0];
  const selected = Math.min(finding?.step ?? choice?.step ?? Infinity, steps.length - 1);
  const { surface, model, cwd, startedAt, durationMs } = summary;
  const facts = [
    surface,
    model,
    startedAt !== null && dateText(startedAt),
    durationMs !== null && duration(durationMs),
    folderName(cwd),
  ];

  return (
    <>
      <header class="title">
        <div class="headline">
          <span role="status">
            <EndingBadge ending={summary.ending} />
          </span>
          <h1 title={summary.task}>{summary.task || 'Untitled run'}</h1>
        </div>
        <p class="dim">{facts.filter(Boolean).join(' · ')}</p>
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
      <Tiles totals={summary} avoidable={avoidable} />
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
