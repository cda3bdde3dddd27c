// What the model is told that it may do.
import type { PermissionMode } from '../protocol/outcome';
import { quoted } from './decision';
import type { Rule, Rules } from './rules';

const MAX_LISTED = 30;

const READS = 'reading in the workspace, also by read-only commands (ls, grep, git log and the like)';
const CHECKS = "the checks, also with a test's path or the runner's name filter added";

export function summaryOf(mode: PermissionMode, { allow, deny }: Rules, checks: string[]): string {
  const denied = deny.length > 0 ? ` Denied: ${listed(deny)}.` : '';
  if (mode === 'bypass') return `Permission mode: bypass. No call needs approval.${denied}`;
  if (mode === 'plan') return `Permission mode: plan. Allowed: ${READS}.${denied}`;
  const allowed = [
    READS,
    mode === 'accept-edits' && 'editing its files',
    checks.length > 0 && CHECKS,
    listed(allow),
  ].filter(Boolean);
  return `Permission mode: ${mode}. Allowed: ${allowed.join('; ')}. Any other edit or command needs the user's approval.${denied}`;
}

function listed(rules: Rule[]): string {
  const texts = [...new Set(rules.map(({ text }) => quoted(text)))];
  const rest = texts.splice(MAX_LISTED).length;
  return texts.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
