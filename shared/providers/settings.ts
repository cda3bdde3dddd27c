// Fits the user's settings to what the catalogue says that a model takes.
import { type Effort, isHostedAt, lookUp } from './catalogue';
import { EFFORTS } from './model-quirks';
import type { Endpoint } from './wire';

/** A change to the endpoint, and the sentence that tells the user of it. */
export interface Adjustment {
  change: Partial<Endpoint>;
  warning?: string;
}

/** A tie goes to the cheaper level, but who asked for some reasoning never gets none while there is another. */
export function nearestEffort(wanted: Effort, offered: readonly Effort[]): Effort | undefined {
  const distance = (effort: Effort): number =>
    effort === 'none' && wanted !== 'none'
      ? EFFORTS.length
      : Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted));
  return offered.toSorted((a, b) => distance(a) - distance(b))[0];
}

export function withEffort({ model, reasoningEffort }: Endpoint, effort: Effort | undefined): Adjustment {
  const outcome = effort ? `"${effort}" is used` : 'it is left out';
  return {
    change: { reasoningEffort: effort },
    warning: `${model} does not take the reasoning effort "${String(reasoningEffort)}", so ${outcome}.`,
  };
}

export function without(endpoint: Endpoint, setting: 'temperature' | 'topP', when = ''): Adjustment {
  const name = setting === 'topP' ? 'top-p' : setting;
  return {
    change: { [setting]: undefined },
    warning: `${endpoint.model} does not take a ${name} of ${String(endpoint[setting])}${when}, so it is left out.`,
  };
}

/** None for a model that the catalogue does not know, or that anyone may serve: its server decides. */
export function fitToModel(endpoint: Endpoint): Adjustment[] {
  const { model, reasoningEffort: wanted, temperature, topP, maxOutputTokens } = endpoint;
  const entry = lookUp(model);
  if (!entry || !isHostedAt(entry, endpoint.baseUrl)) return [];
  const adjustments: Adjustment[] = [];

  const effort = wanted && nearestEffort(wanted, entry.efforts);
  // A model that cannot reason already does as `none` asks.
  if (wanted === 'none' && !effort && !entry.reasonsByDefault)
    adjustments.push({ change: { reasoningEffort: undefined } });
  else if (effort !== wanted) adjustments.push(withEffort(endpoint, effort));

  const reasons = effort ? effort !== 'none' : entry.reasonsByDefault;
  if (entry.sampling === 'never' || (entry.sampling === 'without-reasoning' && reasons)) {
    const when = entry.sampling === 'never' ? '' : ' while it reasons';
    if (temperature !== undefined) adjustments.push(without(endpoint, 'temperature', when));
    if (topP !== undefined) adjustments.push(without(endpoint, 'topP', when));
  } else if (entry.vendor === 'anthropic' && temperature !== undefined && topP !== undefined) {
    adjustments.push(without(endpoint, 'topP', ' beside a temperature'));
  }

  const most = entry.maxOutputTokens ?? Infinity;
  if (maxOutputTokens !== undefined && maxOutputTokens > most) {
    adjustments.push({
      change: { maxOutputTokens: most },
      warning: `${model} writes at most ${most} tokens in a reply, so that is the output limit.`,
    });
  }
  return adjustments;
}
