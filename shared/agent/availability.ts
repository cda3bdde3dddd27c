// Gets a request through an outage: by waiting, or by moving the run to its fallback model.
import { ProviderError } from '../providers/provider';
import { isBusy, PATIENCE, type Patience, Unavailable, withRetries } from '../providers/retry';
import type { Agent } from './agent';
import type { Model } from './run';

/** Calls `attempt` with the run's model until it succeeds or no model is left to wait for. */
export async function whenAvailable<T>(agent: Agent, attempt: (model: Model) => Promise<T>): Promise<T> {
  const { run, name } = agent;
  const { model: first, fallback, signal, emit } = run;
  const full = run.person ? PATIENCE.watched : PATIENCE.unattended;

  async function ask(model: Model, patience: Patience): Promise<T> {
    const answer = await withRetries(() => attempt(model), {
      signal,
      patience,
      hasAnswered: first.hasAnswered || model.hasAnswered,
      onRetry: (retry) => {
        model.failure = retry.reason;
        emit({ type: 'retry', agent: name, ...retry });
      },
    });
    Object.assign(model, { hasAnswered: true, failure: undefined });
    return answer;
  }

  function moveTo(model: Model, { message }: ProviderError): void {
    // Subagents meet the same outage side by side.
    if (run.model === model) return;
    run.model = model;
    emit({ type: 'model_change', model: model.provider.model });
    emit({ type: 'warning', message: `Going on with ${model.provider.model}, since ${message}` });
    void model.limits.discover(signal);
  }

  if (!fallback || fallback === first) return ask(first, full);
  try {
    return await ask(first, PATIENCE.brief);
  } catch (error) {
    if (!(error instanceof Unavailable || (error instanceof ProviderError && isBusy(error)))) throw error;
    moveTo(fallback, error);
  }
  try {
    return await ask(fallback, full);
  } catch (error) {
    // A misspelt fallback must not end a run that could have waited for its first model.
    if (!(error instanceof ProviderError) || error.kind !== 'fatal' || error instanceof Unavailable)
      throw error;
    run.fallback = undefined;
    moveTo(first, error);
    return ask(first, full);
  }
}
