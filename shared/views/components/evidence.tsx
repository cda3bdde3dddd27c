import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CallDetail, Finding, Step, StepDetail } from '../timeline';
import { actionName, spoken } from '../words';
import { Badge, Card } from './parts';
import { stepFacts, turnName } from './step-words';

export type LoadDetails = (steps: number[]) => Promise<StepDetail[]>;

const OUTCOMES = {
  ok: ['good', '✓', 'ok'],
  error: ['bad', '✕', 'failed'],
  blocked: ['warn', '⊘', 'refused'],
  cancelled: ['plain', '○', 'cancelled'],
  none: ['plain', '…', 'no result'],
} as const;

function Call({ call }: { call: CallDetail }): JSX.Element {
  const [tone, glyph, word] = OUTCOMES[call.outcome ?? 'none'];
  return (
    <div class="call">
      <div class="call-head">
        <b>{call.tool}</b>
        <code>{call.arguments}</code>
        <Badge tone={tone} glyph={glyph}>
          {word}
        </Badge>
      </div>
      {call.result && <pre>{call.result}</pre>}
    </div>
  );
}

interface EvidenceProps {
  steps: Step[];
  selected: number;
  finding?: Finding;
  isReplay: boolean;
  loadDetails: LoadDetails;
}

/** The calls behind a finding, or those of one turn. */
export function Evidence({ steps, selected, finding, isReplay, loadDetails }: EvidenceProps): JSX.Element {
  const places = finding?.steps ?? [selected];
  const [details, setDetails] = useState<StepDetail[]>([]);
  useEffect(() => {
    let isWanted = true;
    void loadDetails(places).then((loaded) => isWanted && setDetails(loaded));
    return () => {
      isWanted = false;
    };
    // New steps may bring the results of calls that were still running.
  }, [places.join(), steps]);
  const notes = details.find(({ step }) => step === selected)?.notes ?? [];

  return (
    <Card
      title={finding ? 'Behind this finding' : 'This turn'}
      hint={finding && `${spoken(finding.rule)} · ${actionName(finding.action, isReplay)}`}
    >
      <div class="scroll" tabIndex={0} role="group" aria-label="Calls and results">
        {finding && <p>{finding.message}</p>}
        {notes.length > 0 && (
          <div class="told">
            <h3>What the model was told</h3>
            {notes.map((note, index) => (
              <p key={index}>{note}</p>
            ))}
          </div>
        )}
        {details.map(({ step: place, text, calls }) => {
          const step = steps[place];
          return (
            step && (
              <article key={place}>
                <h3>
                  {turnName(step)} <span class="dim">{stepFacts(step)}</span>
                </h3>
                {text && <p class="said">{text}</p>}
                {calls.map((call, index) => (
                  <Call key={index} call={call} />
                ))}
              </article>
            )
          );
        })}
      </div>
    </Card>
  );
}
