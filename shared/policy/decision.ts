import { shellLine } from '../workspace/quote';

/** `rule` says what refused, the same however the call is worded. `reason` is a sentence for the model or a person. */
export type Decision = { verdict: 'allow' } | Ask | Deny;

export interface Ask {
  verdict: 'ask';
  rule: string;
  reason: string;
  /** Narrow allow rules that would cover the call. Empty if none can. */
  rules: string[];
  /** The flags that would allow it. */
  remedy: string;
}

export interface Deny {
  verdict: 'deny';
  source: 'permission' | 'plan_mode';
  rule: string;
  reason: string;
}

export const ALLOW: Decision = { verdict: 'allow' };

export function deny(rule: string, reason: string): Deny {
  return { verdict: 'deny', source: 'permission', rule, reason };
}

export function refuseInPlan(reason: string): Deny {
  return {
    verdict: 'deny',
    source: 'plan_mode',
    rule: 'mode:plan',
    reason: `Plan mode only reads. ${reason}`,
  };
}

export function ask(rule: string, reason: string, rules: string[], remedy = flagsFor(rules)): Ask {
  return { verdict: 'ask', rule, reason, rules, remedy };
}

export function flagsFor(rules: string[]): string {
  if (rules.length === 0) return '--permission-mode bypass';
  return shellLine(
    rules.flatMap((rule) => ['--allow', rule]),
    'posix',
  );
}

/** A command or path, short enough for a sentence. */
export function quoted(text: string): string {
  return `\`${text.length > 120 ? `${text.slice(0, 120)}…` : text}\``;
}
