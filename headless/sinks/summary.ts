// A run or a proof in Markdown, for a pull request or a job's page. All words that are not ours stand in fences.
import type { EventOf } from '../../shared/protocol/events';
import type { Proof } from '../../shared/protocol/proof';
import type { Result } from '../../shared/protocol/result';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { attemptLines } from '../../shared/views/attempt-words';
import { fenced } from '../../shared/views/fence';
import {
  type ChangedFile,
  changedFilesOf,
  checkWords,
  fileWords,
  LEVEL_MEANINGS,
  reasonBeside,
  remarksOf,
  totalWords,
} from '../../shared/views/proof-words';
import { actionName, clip } from '../../shared/views/words';
import { ENDINGS } from '../exit-codes';
import { harmless } from '../output/harmless';
import { brief, dollars, duration, tokens } from '../output/words';
import type { Sink } from '../run/sink';
import type { OutputFile } from './output-file';

/** With these a summary stays far below the 1 MiB at which GitHub drops it. */
const MAX_TASK = 4000;
const MAX_ANSWER = 20_000;
const MAX_REASON = 2000;
const MAX_LINES = 50;
const MAX_LINE = 500;

const asText = (text: string): string => fenced(text, 'text');

function passage(title: string, text: string, limit: number): string[] {
  const shown = harmless(clip(text, limit)).trim();
  return shown ? [`### ${title}`, asText(shown)] : [];
}

function list(title: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const shown = lines.slice(0, MAX_LINES).map((line) => brief(line, MAX_LINE));
  if (lines.length > MAX_LINES) shown.push(`and ${lines.length - MAX_LINES} more`);
  return [`### ${title}`, asText(shown.join('\n'))];
}

function proofBlocks(proof: Proof): string[] {
  const said = (wanted: string): string[] =>
    remarksOf(proof).flatMap(({ kind, text }) => (kind === wanted ? text : []));
  return [
    ...list(
      'Checks',
      proof.checks.map((check) => `${brief(check.command, MAX_LINE / 2)}: ${checkWords(check)}`),
    ),
    ...list('Concerns', said('concern')),
    ...list('Notes', said('note')),
  ];
}

function fileBlocks(files: ChangedFile[], proof: Proof | undefined): string[] {
  if (files.length === 0) return ['### No file changed'];
  const { tests = [], recipes = [] } = proof?.changed ?? {};
  const [isTest, isRecipe] = [new Set(tests), new Set(recipes)];
  const role = (path: string): string =>
    isTest.has(path) ? ' [test]' : isRecipe.has(path) ? ' [recipe]' : '';
  return list(
    totalWords(files),
    files.map((file) => fileWords(file) + role(file.path)),
  );
}

const page = (blocks: string[]): string => `${blocks.join('\n\n')}\n`;

/** `objections` say why the change is not accepted, if it is not. */
export function proofMarkdown(proof: Proof, files: ChangedFile[], objections: string[] = []): string {
  const said = new Set(remarksOf(proof).map(({ text }) => text));
  return page([
    `## Headway proof: \`${proof.level}\``,
    LEVEL_MEANINGS[proof.level],
    ...list(
      'Not accepted',
      objections.filter((text) => !said.has(text)),
    ),
    ...proofBlocks(proof),
    ...fileBlocks(files, proof),
  ]);
}

export const findingLine = ({ turn, rule, action, message }: EventOf<'guard'>): string =>
  `Turn ${turn}, ${rule} (${actionName(action)}): ${message}`;

/** Gathers what a summary needs besides the result. */
export class RunSummary {
  readonly findings: EventOf<'guard'>[] = [];
  private task: string | undefined;

  readonly add: Sink['add'] = ({ event }) => {
    if (event.type === 'guard') this.findings.push(event);
    if (event.type === 'user' && event.agent === MAIN_AGENT) this.task ??= event.text;
  };

  markdown(result: Result): string {
    const { subtype, proof, usage, total_cost_usd: cost } = result;
    const reason = brief(reasonBeside(result), MAX_REASON);
    const spend = [
      result.num_turns,
      duration(result.duration_ms),
      tokens(usage.input_tokens),
      tokens(usage.output_tokens),
      cost === null ? 'unknown' : dollars(cost),
    ];
    return page([
      `## Headway: ${ENDINGS[subtype].label} (\`${subtype}\`)`,
      ...(reason ? [asText(reason)] : []),
      ...(proof ? [`**Proof: \`${proof.level}\`.** ${LEVEL_MEANINGS[proof.level]}`] : []),
      ...passage('Task', this.task ?? '', MAX_TASK),
      ...passage('Answer', result.result, MAX_ANSWER),
      ...fileBlocks(changedFilesOf(result), proof),
      ...(proof
        ? proofBlocks(proof)
        : list(
            'Checks',
            result.checks.map(({ command, passed }) => `${command}: ${passed ? 'passed' : 'NOT passed'}`),
          )),
      ...list('Attempts', attemptLines(result.attempts)),
      ...(this.findings.length > 0
        ? list('Guard findings', this.findings.map(findingLine))
        : ['### The guard did not step in']),
      '### Cost',
      `| Turns | Time | Tokens in | Tokens out | Cost |\n|---|---|---|---|---|\n| ${spend.join(' | ')} |`,
    ]);
  }
}

export function openSummary(file: OutputFile): Sink {
  const summary = new RunSummary();
  return {
    add: summary.add,
    write(result) {
      file.write(summary.markdown(result));
      return result;
    },
  };
}
