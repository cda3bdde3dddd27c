import { messageOf } from '../protocol/errors';
import type { Result } from '../protocol/result';
import { MAIN_AGENT } from '../protocol/stream';
import { ProviderError } from '../providers/provider';
import type { End, Run } from './run';

const LISTED_FILES = 10;

function lossIn(paths: string[], sessionId: string): string {
  if (paths.length === 0) return '';
  const more = paths.length > LISTED_FILES ? ` and ${paths.length - LISTED_FILES} more` : '';
  const named = paths.slice(0, LISTED_FILES).join(', ') + more;
  return `A command discarded uncommitted work in ${named}; \`headless-runner sessions undo ${sessionId}\` brings it back.`;
}

/** How a run ended that was cut off by `error`. */
export function endByError(error: unknown, { config, signal, model }: Run, interrupt: AbortSignal): End {
  if (interrupt.aborted)
    return { ending: 'error_interrupted', reason: `Interrupted: ${messageOf(interrupt.reason)}` };
  if (signal.aborted)
    return {
      ending: 'error_budget',
      reason: `The budget of ${String(config.budget.timeout)} seconds ran out${model.failure ? ` while waiting for the model: ${model.failure}` : '.'}`,
    };
  return {
    ending: error instanceof ProviderError ? 'error_provider' : 'error_internal',
    reason: messageOf(error),
  };
}

/** Ends every process of the run, and says truthfully how it went. */
export async function finish(run: Run, end: End, started: number): Promise<Result> {
  const { budget, workspace } = run;
  // Read first: a server that writes a last log line as it is stopped does not undo a check.
  const checks = run.checks.results(workspace.fingerprint);
  const notes = [end.reason, ...run.caveats];
  try {
    await Promise.all([run.shell.close(), run.hooks?.close()]);
    await workspace.settle();
    const lost = lossIn(await workspace.discarded(), run.sessionId);
    if (lost) run.emit({ type: 'warning', message: lost });
    notes.push(lost);
  } catch (error) {
    run.emit({ type: 'warning', message: `Could not tidy up after the run: ${messageOf(error)}` });
  }
  const { lastText } = run.state.of(MAIN_AGENT);
  const read = end.ending === 'success' ? run.answerFormat?.read(lastText) : undefined;
  const answer =
    read && 'value' in read
      ? { result: JSON.stringify(read.value), structured_output: read.value }
      : { result: lastText };
  return {
    type: 'result',
    subtype: end.ending,
    is_error: end.ending !== 'success',
    ...answer,
    reason: notes.filter(Boolean).join(' '),
    session_id: run.sessionId,
    num_turns: budget.turns,
    duration_ms: Date.now() - started,
    usage: budget.usage,
    total_cost_usd: budget.cost,
    files_changed: workspace.changedFiles(),
    checks,
    permission_denials: run.denials,
  };
}
