import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../shared/protocol/errors';
import { Level } from '../../shared/protocol/proof';
import type { Result } from '../../shared/protocol/result';
import { concernKinds, proofLine, reasonBeside, saysSomething } from '../../shared/views/proof-words';
import { clip } from '../../shared/views/words';
import { ENDINGS } from '../exit-codes';
import { harmless } from '../output/harmless';
import { stderr } from '../output/streams';
import { brief } from '../output/words';
import type { Sink, SinkSetting } from '../run/sink';
import { findingLine, RunSummary } from './summary';

/** GitHub shows ten warnings of a step. */
const MAX_ANNOTATED_RULES = 5;
const MAX_ANNOTATED_CONCERNS = 5;
const MAX_ANNOTATION = 500;
/** Even at three bytes each these fit a variable, which Linux holds to 128 KiB. */
const MAX_RESULT = 40_000;

/** The title is ours. The message becomes one line, where only `%` has a meaning. */
function annotate(level: 'notice' | 'warning' | 'error', title: string, message: string): void {
  stderr.write(`::${level} title=${title}::${brief(message, MAX_ANNOTATION).replaceAll('%', '%25')}\n`);
}

/** Whether a run that met its budget left a change that is good enough to propose. */
function isDraft({ subtype, proof, files_changed }: Result, required: Level = 'passing'): boolean {
  if (subtype !== 'error_budget' || !proof || files_changed.length === 0) return false;
  return Level.options.indexOf(proof.level) <= Level.options.indexOf(required);
}

function outputsOf(result: Result, { config, journalPath, patchPath, summaryPath }: SinkSetting): string {
  const outputs = {
    subtype: result.subtype,
    'is-error': result.is_error,
    draft: isDraft(result, config.require),
    proof: result.proof?.level ?? '',
    concerns: result.proof ? concernKinds(result.proof).join(',') : '',
    cost: result.total_cost_usd ?? '',
    turns: result.num_turns,
    'session-id': result.session_id,
    journal: resolve(journalPath),
    patch: patchPath === undefined ? '' : resolve(patchPath),
    summary: summaryPath === undefined ? '' : resolve(summaryPath),
    result: harmless(clip(result.result, MAX_RESULT)),
  };
  // Drawn after the model's last word, so no value can hold it.
  const delimiter = `headway-${randomUUID()}`;
  return Object.entries(outputs)
    .map(([name, value]) => `${name}<<${delimiter}\n${String(value)}\n${delimiter}\n`)
    .join('');
}

export function openGitHub(setting: SinkSetting): Sink {
  const summary = new RunSummary();

  /** Gives what went wrong, if anything did. */
  function append(variable: string, text: string): string[] {
    const path = setting.env[variable];
    try {
      if (path) appendFileSync(path, text);
      return [];
    } catch (error) {
      return [`Cannot write to ${variable}: ${messageOf(error)}`];
    }
  }

  return {
    add: summary.add,
    finish(result) {
      const lastOfEachRule = new Map(summary.findings.map((finding) => [finding.rule, finding]));
      for (const finding of [...lastOfEachRule.values()].slice(-MAX_ANNOTATED_RULES))
        annotate('warning', 'Headway guard', findingLine(finding));
      const { subtype, proof } = result;
      for (const { kind, message } of proof?.concerns.slice(0, MAX_ANNOTATED_CONCERNS) ?? [])
        annotate('warning', 'Headway proof', `${kind}: ${message}`);
      if (proof && saysSomething(proof, result.files_changed))
        annotate('notice', 'Headway proof', proofLine(proof));
      const ending = `${ENDINGS[subtype].label} (${subtype}): ${reasonBeside(result)}`;
      annotate(result.is_error ? 'error' : 'notice', 'Headway', ending);
      const failures = [
        ...append('GITHUB_OUTPUT', outputsOf(result, setting)),
        ...append('GITHUB_STEP_SUMMARY', `\n${summary.markdown(result)}`),
      ];
      if (failures.length > 0) throw new Error(failures.join('\n'));
    },
  };
}
