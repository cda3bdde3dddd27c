// Trying a task again from the files that the run found, and leaving those of the best try.
import { type Agent, type End, note } from '../agent/agent';
import { clipped, restart } from '../agent/history';
import { runAgent } from '../agent/loop';
import type { Baseline } from '../proof/baseline';
import { bestOf, standingOf } from '../proof/ranking';
import { listed } from '../proof/verifiers';
import { messageOf } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import type { Attempt, Ending, Result } from '../protocol/result';
import type { RunProof } from './run-proof';
import { comeToRest, takeBack, type TakeBackOptions } from './take-back';

const WORTH_ANOTHER: Ending[] = ['error_stuck', 'error_unverified'];
const NOTE_CHARACTERS = 800;
/** So many of the latest are described to the next. */
const TOLD_ATTEMPTS = 4;
const NEW_ATTEMPT =
  'An earlier attempt at this task failed, and its changes to the files were taken back. ' +
  'Start afresh, and take another approach.';

type Findings = Required<Pick<Result, 'checks' | 'proof'>>;

interface Tried extends Attempt {
  end: End;
  findings: Findings;
  /** How many batches the record held when it ended. */
  batches: number;
  /** For the attempts after it. */
  lesson: string;
}

export class Attempts {
  /** Those of an earlier attempt, once its files are back. */
  findings: Findings | undefined;
  private readonly tried: Tried[] = [];
  private kept: Tried | undefined;
  /** Whether one is under way that `tried` does not hold yet. */
  private isOpen = true;

  constructor(
    private readonly options: TakeBackOptions,
    private readonly proof: RunProof,
    private readonly baseline: Baseline,
  ) {}

  /** For the result. Undefined for a run that was only ever to have one. */
  list(): Result['attempts'] {
    if (this.tried.length === 0) return undefined;
    return this.tried.map((tried) => ({ ...shown(tried), kept: tried === this.kept }));
  }

  /** Runs the main agent until it succeeds, or another attempt is not allowed or would not help. */
  async run(agent: Agent): Promise<End> {
    const { config, person, workspace, models } = agent.run;
    for (;;) {
      const end = await runAgent(agent);
      if (person) return end;
      // Small models often finish the work and then fail to stop. The ending stands, but the result shows the checks.
      const wasCutShort = end.ending === 'error_stuck' || end.ending === 'error_budget';
      const needsRanking = config.attempts > 1 && (wasCutShort || this.tried.length > 0);
      const hasWork = this.baseline.isOpen || workspace.changedFiles().length > 0;
      const isJudged = end.ending === 'success' || end.ending === 'error_unverified';
      if (!isJudged && (needsRanking || (wasCutShort && hasWork))) await this.proof.judge();
      if (!WORTH_ANOTHER.includes(end.ending) || this.tried.length + 1 >= config.attempts) return end;
      await this.close(agent, end);
      const exhausted = models.budget.exhausted();
      if (exhausted) return { ending: 'error_budget', reason: exhausted };
      await this.startAgain(agent);
    }
  }

  /** For a person who has asked for it. */
  async tryAgain(agent: Agent, end: End): Promise<void> {
    await this.close(agent, end);
    await this.startAgain(agent);
  }

  /** Brings the best attempt's files back, unless a person chose each step. Gives the run's ending. Never rejects. */
  async conclude(agent: Agent, end: End): Promise<End> {
    const { run } = agent;
    if (this.tried.length === 0 && (run.person || run.config.attempts === 1)) return end;
    try {
      if (this.isOpen) await this.close(agent, end);
      this.kept = this.tried.at(-1);
      const best = run.person ? undefined : bestOf(this.tried);
      if (!best || this.options.batches.length === best.batches) return this.endWith(end);
      const left = await this.goBack(agent, best.batches);
      this.kept = best;
      if (left.length === 0) this.findings = best.findings;
      if (best !== this.tried.at(-1))
        note(agent, 'host', `[The files are now those of attempt ${best.attempt}, which did better.]`);
      return this.endWith(end);
    } catch (error) {
      const reason = `${end.reason} Could not bring back the best attempt: ${messageOf(error)}`;
      return { ...end, reason };
    }
  }

  private endWith(last: End): End {
    const { kept, tried } = this;
    if (!kept || tried.length === 1) return last;
    // Where attempts simply ran out, the ending is that of the one whose files stay.
    const end = WORTH_ANOTHER.includes(last.ending) ? kept.end : last;
    return {
      ...end,
      reason: `${end.reason} The files are those of attempt ${kept.attempt} of ${tried.length}.`,
    };
  }

  private async close(agent: Agent, end: End): Promise<void> {
    const { run, state } = agent;
    const { checks, prover } = this.proof;
    const findings = { checks: checks.results(), proof: prover.proof() };
    await comeToRest(this.options);
    const { turns, usage, cost } = run.models.budget;
    const own = (total: number, part: (attempt: Attempt) => number): number =>
      this.tried.reduce((rest, attempt) => rest - part(attempt), total);
    const files = run.workspace.modelsChanges().map(({ path }) => path);
    const answer = end.answer ?? state.lastText;
    const tried: Tried = {
      attempt: this.tried.length + 1,
      subtype: end.ending,
      reason: end.reason,
      model: run.models.current.provider.model,
      ...standingOf(findings.proof, prover.isDodge),
      files_changed: files,
      num_turns: own(turns, ({ num_turns }) => num_turns),
      tokens: own(usage.input_tokens + usage.output_tokens, ({ tokens }) => tokens),
      cost_usd: cost === null ? null : own(cost, ({ cost_usd }) => cost_usd ?? 0),
      end: { ...end, answer },
      findings,
      batches: this.options.batches.length,
      // Not its answer, which the next attempt would take for a fact.
      lesson: [clipped(end.reason, NOTE_CHARACTERS), files.length > 0 && `It changed ${listed(files)}.`]
        .filter(Boolean)
        .join(' '),
    };
    this.tried.push(tried);
    this.isOpen = false;
    run.emit({ type: 'attempt', ...shown(tried) });
  }

  private async startAgain(agent: Agent): Promise<void> {
    const left = await this.goBack(agent, 0);
    const limit = agent.run.models.current.limits.outputLimit(this.baseline.runs.size);
    const failing = [...this.baseline.runs].filter(([, { passed }]) => !passed);
    this.isOpen = true;
    await restart(agent, this.tried.length + 1, NEW_ATTEMPT, {
      'What was tried in vain': this.tried
        .slice(-TOLD_ATTEMPTS)
        .map(({ attempt, lesson }) => `- Attempt ${attempt}: ${lesson}`)
        .join('\n'),
      'Files that could not be put back': listed(left),
      'Checks that failed before any work': failing
        .map(([command, { output }]) => `\`${command}\`\n${clipped(output.trim(), limit)}`)
        .join('\n'),
    });
  }

  private async goBack({ run }: Agent, from: number): Promise<string[]> {
    const left = await takeBack(this.options, from);
    if (left.length > 0)
      run.emit({ type: 'warning', message: `These could not be put back, or are yours: ${listed(left)}.` });
    return left;
  }
}

/** For the person who resumes a session that was killed with attempts set aside. */
export function attemptsSetAside(history: readonly AgentEvent[]): string | undefined {
  const last = history.findLast(({ type }) => ['attempt', 'result', 'run_start'].includes(type));
  if (last?.type !== 'attempt') return undefined;
  return `The last run was cut off after attempt ${last.attempt}. This one starts from the files as they are; \`headless-runner sessions undo --to-attempt best\` brings the best attempt's back.`;
}

function shown(tried: Tried): Attempt {
  const { attempt, subtype, reason, model, level, failing_tests, dodged } = tried;
  const { files_changed, num_turns, tokens, cost_usd } = tried;
  return {
    ...{ attempt, subtype, reason, model, level, failing_tests, dodged },
    ...{ files_changed, num_turns, tokens, cost_usd },
  };
}
