// What the model is told that it may do.
import type { PermissionMode } from '../protocol/outcome';
import { quoted } from './decision';
import type { Rule, Rules } from './rules';

const MAX_LISTED = 30;

const READS = 'reading in the workspace, also by read-only commands (ls, grep, git log and the like)';
const CHECKS = "the checks, also with test paths or the runner's name filter added, but no other option";

export function summaryOf(
  mode: PermissionMode,
  { allow, deny }: Rules,
  checks: string[],
  canAsk: boolean,
): string {
  const denied = deny.length > 0 ? ` Denied: ${listed(deny)}.` : '';
  if (mode === 'bypass') return `Permission mode: bypass. No call needs approval.${denied}`;
  if (mode === 'plan') return `Permission mode: plan. Allowed: ${READS}.${denied}`;
  const allowed = [
    READS,
    mode === 'accept-edits' && 'editing its files',
    checks.length > 0 && CHECKS,
    listed(allow),
  ].filter(Boolean);
  const rest = canAsk ? "needs the user's approval" : 'is refused';
  return `Permission mode: ${mode}. Allowed: ${allowed.join('; ')}. Any other edit, command or fetch ${rest}.${denied}`;
}

function listed(rules: Rule[]): string {
  const texts = [...new Set(rules.map(({ text }) => quoted(text)))];
  const rest = texts.splice(MAX_LISTED).length;
  return texts.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
