import type { EventOf } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { actionName, clip } from '../../shared/views/words';
import { ENDINGS } from '../exit-codes';
import { harmless } from '../output/harmless';
import { brief, counted, dollars, duration, tokens } from '../output/words';

/** With these a summary stays far below the 1 MiB at which GitHub drops it. */
const MAX_ANSWER = 20_000;
const MAX_LINES = 50;
const MAX_LINE = 500;

/** In a fence that it cannot close, text makes no link, image, mention or markup. */
function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function list(title: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const shown = lines.slice(0, MAX_LINES).map((line) => brief(line, MAX_LINE));
  if (lines.length > MAX_LINES) shown.push(`and ${lines.length - MAX_LINES} more`);
  return [`### ${title}`, fenced(shown.join('\n'))];
}

export const findingLine = ({ turn, rule, action, message }: EventOf<'guard'>): string =>
  `Turn ${turn}, ${rule} (${actionName(action)}): ${message}`;

export function jobSummary(result: Result, findings: EventOf<'guard'>[]): string {
  const { subtype, usage, total_cost_usd: cost } = result;
  const answer = harmless(clip(result.result, MAX_ANSWER)).trim();
  const spend = [
    result.num_turns,
    duration(result.duration_ms),
    tokens(usage.input_tokens),
    tokens(usage.output_tokens),
    cost === null ? 'unknown' : dollars(cost),
  ];
  const blocks = [
    `## Headway: ${ENDINGS[subtype].label} (\`${subtype}\`)`,
    fenced(brief(result.reason, MAX_LINE)),
    `| Turns | Time | Tokens in | Tokens out | Cost |\n|---|---|---|---|---|\n| ${spend.join(' | ')} |`,
    ...(answer ? ['### Answer', fenced(answer)] : []),
    ...list(
      'Checks',
      result.checks.map(({ command, passed }) => `${passed ? 'passed' : 'NOT passed'}: ${command}`),
    ),
    ...list(`${counted(result.files_changed.length, 'file')} changed`, result.files_changed),
    ...list('Guard findings', findings.map(findingLine)),
  ];
  return `\n${blocks.join('\n\n')}\n`;
}
