import type { Proof } from '../../shared/protocol/proof';
import type { Result } from '../../shared/protocol/result';
import { ENDINGS } from '../exit-codes';
import type { Line } from './screen';
import { brief, counted, dollars, duration, tokens } from './words';

const MAX_FILES = 10;
const MAX_REASON = 300;

function fileList(paths: string[]): string {
  const more = paths.length > MAX_FILES ? ` and ${paths.length - MAX_FILES} more` : '';
  return paths.length > 0 ? paths.slice(0, MAX_FILES).join(', ') + more : 'none changed';
}

export function proofWords({ level, checks }: Proof): string {
  if (checks.length === 0) return 'unchecked: give a --check, such as your test command';
  const moves = checks.flatMap(({ before, after }) =>
    before?.tests && after?.tests
      ? `${before.tests.failed} failed → ${after.tests.failed}, ${before.tests.passed} passed → ${after.tests.passed}`
      : [],
  );
  return moves.length > 0 ? `${level}: ${moves.join('; ')}` : level;
}

/** How and why a run ended, and what it cost and left. */
export function summaryOf(result: Result, journalPath: string): Line[] {
  const { subtype, usage, total_cost_usd: cost, permission_denials: denials } = result;
  const row = (label: string, value: string): Line => ({ text: `  ${label.padEnd(9)}${value}` });
  const spend = [
    `${counted(result.num_turns, 'turn')} in ${duration(result.duration_ms)}`,
    `${tokens(usage.input_tokens)} tokens in, ${tokens(usage.output_tokens)} out`,
    cost === null ? 'cost unknown' : dollars(cost),
  ];
  return [
    {
      text: `${ENDINGS[subtype].label} (${subtype}): ${result.reason}`,
      tone: result.is_error ? 'red' : 'green',
    },
    row('spent', spend.join('; ')),
    row('files', fileList(result.files_changed)),
    ...result.checks.map(({ command, passed }) =>
      row('check', `${passed ? 'passed' : 'NOT passed'}: ${brief(command, 100)}`),
    ),
    ...(result.proof && (result.checks.length > 0 || !result.is_error)
      ? [row('proof', proofWords(result.proof))]
      : []),
    ...denials
      .slice(-1)
      .map(({ reason }) =>
        row(
          'denied',
          `${counted(denials.length, 'call')}${denials.length > 1 ? ', the last' : ''}: ${brief(reason, MAX_REASON)}`,
        ),
      ),
    row('journal', journalPath),
  ];
}
