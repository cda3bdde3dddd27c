// What follows from the checks' report: for the journal, the model and the person.
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import type { Report } from './check-worker';
import type { Fields, Signal } from './signal';

export interface Checked {
  events: AgentEvent[];
  /** For the person. */
  message: string;
  /** The answer does not stand. `note` is for the model. */
  sendBack?: { reason: string; note: string };
  /** What the run's result says, if it ends here. */
  ending?: Pick<Result, 'subtype' | 'reason'> & Partial<Result>;
}

export function checkedBy({ events, judged, summary, failure }: Report, { kind, subagent }: Signal): Checked {
  const warnings = events.flatMap((event) => (event.type === 'warning' ? `Headway: ${event.message}` : []));
  const trouble = failure && `Headway could not finish the checks: ${failure}`;
  const checked = { events, message: [...warnings, trouble, summary].filter(Boolean).join('\n') };
  if (trouble && kind === 'stop' && subagent === undefined)
    return { ...checked, ending: { subtype: 'error_unverified', reason: trouble } };
  if (!judged) return checked;
  const { judgement, result } = judged;
  const isAccepted = judgement.verdict === 'accept';
  const first = isAccepted ? 'The agent answered and every check passed.' : judgement.reason;
  const remarks = [...result.proof.concerns.map(({ message }) => message), ...result.proof.notes];
  const reason = [first, ...remarks.filter((text) => !first.includes(text))].join(' ');
  return {
    ...checked,
    sendBack: judgement.verdict === 'send_back' ? judgement : undefined,
    ending: { ...result, subtype: isAccepted ? 'success' : 'error_unverified', reason },
  };
}

/** All hosts take the same words to reject an answer, but Copilot in VS Code wants them one level down. */
export function rejection(reason: string, agent: string, { hook_event_name: hookEventName }: Fields): Fields {
  const block = { decision: 'block', reason };
  return agent === 'copilot' && hookEventName
    ? { ...block, hookSpecificOutput: { hookEventName, ...block } }
    : block;
}
