// The last lines of a run in text mode. They end on what a reviewer wants: the change, and its proof.
import type { Level } from '../../shared/protocol/proof';
import type { Result } from '../../shared/protocol/result';
import { attemptLines } from '../../shared/views/attempt-words';
import {
  changedFilesOf,
  fileWords,
  proofLine,
  reasonBeside,
  remarksOf,
  totalWords,
} from '../../shared/views/proof-words';
import { ENDINGS } from '../exit-codes';
import type { Line } from './screen';
import { brief, counted, dollars, duration, tokens } from './words';

const MAX_FILES = 10;
const MAX_LINE = 300;

const TONES: Record<Level, Line['tone']> = {
  proven: 'green',
  passing: 'green',
  doubtful: 'yellow',
  failing: 'red',
  unchecked: 'yellow',
};

export interface RunPlace {
  root: string;
  journalPath: string;
}

const row = (label: string, value: string, tone?: Line['tone']): Line => ({
  text: `  ${label.padEnd(9)}${value}`,
  tone,
});

function fileRows(result: Result): Line[] {
  const files = changedFilesOf(result);
  const lines = files.slice(0, MAX_FILES).map((file) => brief(fileWords(file), MAX_LINE));
  if (files.length > MAX_FILES) lines.push(`and ${files.length - MAX_FILES} more: ${totalWords(files)}`);
  if (files.length === 0) lines.push('none changed');
  return lines.map((line, at) => row(at === 0 ? 'files' : '', line));
}

async function uncheckedRow(root: string): Promise<Line> {
  const command = (await import('../../shared/workspace/test-command')).testCommand(root);
  const advice = command ? `--check "${command}"` : '--check with your test command';
  return row('proof', `unchecked: no check ran on this change. Next time, add ${advice}`, TONES.unchecked);
}

async function proofRows(result: Result, root: string): Promise<Line[]> {
  const { proof, checks } = result;
  if (!proof)
    return checks.map(({ command, passed }) =>
      row('check', `${passed ? 'passed' : 'NOT passed'}: ${brief(command, MAX_LINE)}`),
    );
  const reason = reasonBeside(result);
  const remarks = remarksOf(proof)
    // The reason why an answer was turned down may quote a concern in mid-sentence.
    .filter(({ text }) => !reason.includes(text.replace(/\.$/, '')))
    .map(({ kind, text }) => row(kind, text, kind === 'concern' ? 'yellow' : undefined));
  if (proof.checks.length > 0) return [row('proof', proofLine(proof), TONES[proof.level]), ...remarks];
  return result.is_error || result.files_changed.length === 0
    ? remarks
    : [await uncheckedRow(root), ...remarks];
}

/** How and why a run ended, and what it cost and left. */
export async function summaryOf(result: Result, { root, journalPath }: RunPlace): Promise<Line[]> {
  const { subtype, usage, total_cost_usd: cost, permission_denials: denials } = result;
  const spend = [
    `${counted(result.num_turns, 'turn')} in ${duration(result.duration_ms)}`,
    `${tokens(usage.input_tokens)} tokens in, ${tokens(usage.output_tokens)} out`,
    cost === null ? 'cost unknown' : dollars(cost),
  ];
  return [
    {
      text: [`${ENDINGS[subtype].label} (${subtype})`, reasonBeside(result)].filter(Boolean).join(': '),
      tone: result.is_error ? 'red' : 'green',
    },
    row('spent', spend.join('; ')),
    row('journal', journalPath),
    ...denials
      .slice(-1)
      .map(({ reason }) =>
        row(
          'denied',
          `${counted(denials.length, 'call')}${denials.length > 1 ? ', the last' : ''}: ${brief(reason, MAX_LINE)}`,
        ),
      ),
    ...attemptLines(result.attempts).map((line) => row('attempt', brief(line, MAX_LINE))),
    ...fileRows(result),
    ...(await proofRows(result, root)),
  ];
}
