import { countOf, type GuardStatus } from '../../shared/views/guard-status';
import { spendText } from '../../shared/views/spend';
import { clip, spoken } from '../../shared/views/words';
import type { ChatState } from '../chat/live';

const MAX_MESSAGE = 300;

interface Look {
  icon: string;
  label: string;
  attention?: 'warning' | 'error';
}

export function lookOf(
  { running, mode, prompts }: Pick<ChatState, 'running' | 'mode' | 'prompts'>,
  { finding, counters, result, tests }: GuardStatus,
): Look {
  if (prompts.some(({ kind }) => kind === 'pause'))
    return { icon: 'debug-pause', label: 'paused', attention: 'error' };
  if (prompts.length > 0) return { icon: 'bell-dot', label: 'waiting for you', attention: 'warning' };
  // A run that goes on after a pause has had its counters reset.
  if (running && finding && finding.action !== 'pause') {
    const counter = counters.find(({ rule, count }) => rule === finding.rule && count > 0);
    return {
      icon: 'warning',
      label: spoken(counter ? countOf(counter) : finding.rule),
      attention: finding.action === 'remind' ? 'warning' : 'error',
    };
  }
  if (mode === 'plan') return { icon: running ? 'sync~spin' : 'checklist', label: 'plan mode' };
  if (running) return { icon: 'sync~spin', label: tests ?? 'working' };
  return { icon: result?.is_error ? 'circle-slash' : 'pulse', label: 'idle' };
}

/** Another agent's session, which was written to lately. */
export function hookedLook(agent: string, guard: GuardStatus): Look {
  const { result } = guard;
  if (result?.subtype === 'error_stuck')
    return { icon: 'circle-slash', label: `${agent} stuck`, attention: 'error' };
  const look = lookOf({ running: !result, mode: 'default', prompts: [] }, guard);
  return { ...look, label: `${agent} ${look.label}` };
}

/** As Markdown that shows exactly this text. The editor links bare addresses, except in code. */
function literal(text: string): string {
  return `\`${
    clip(
      text
        .replace(/[\s|]+/g, ' ')
        .replaceAll('`', "'")
        .trim(),
      MAX_MESSAGE,
    ) || ' '
  }\``;
}

function meter(count: number, threshold: number): string {
  const size = Math.max(0, Math.min(threshold, 10));
  const filled = Math.min(size, Math.ceil((size * count) / threshold));
  return '●'.repeat(filled) + '○'.repeat(size - filled);
}

/** Markdown. */
export function tooltipOf(
  label: string,
  { isOff, finding, counters, sinceProgress, result, tests }: GuardStatus,
): string {
  const rows = counters.map(
    ({ rule, count, threshold }) =>
      `| ${literal(spoken(rule))} | ${count}/${threshold} | ${meter(count, threshold)} |`,
  );
  return [
    `**Headway: ${label.replace(/[^\w /→]/g, '')}**`,
    result?.is_error && `Last run: ${spoken(result.subtype)}`,
    isOff && 'The guard is off.',
    tests && `Tests: ${tests}`,
    finding && literal(finding.message),
    rows.length > 0 && ['| Counter | Count | |', '|:--|--:|:--|', ...rows].join('\n'),
    (rows.length > 0 || sinceProgress.turns > 0) && `Since the last progress: ${spendText(sinceProgress)}`,
    'Click to open the guard panel.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
