import type { Config } from '../config/schema';
import { readTests } from '../guard/runners/read';
import type { TestReport } from '../guard/runners/report';
import { workOf } from '../protocol/changes';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { CheckRun, Proof } from '../protocol/proof';
import type { Result } from '../protocol/result';
import { shorten } from '../workspace/output-clip';
import type { CommandResult, Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';
import type { Baseline } from './baseline';
import { saysTestsPass } from './claims';
import { type Answer, claimsWork, type Objection, type Verifier } from './verifiers';

export interface CheckOptions {
  config: Pick<Config, 'checks' | 'checkTimeout' | 'proof'>;
  workspace: Workspace;
  shell: Shell;
  signal: AbortSignal;
  /** Every event must reach `baseline`. */
  emit: (event: AgentEvent) => void;
  baseline: Baseline;
  /** The most characters of output that the model is shown, for all checks together. */
  outputLimit: () => number;
}

/** One run of a check. */
export interface Reading extends CheckRun {
  report: TestReport;
}

interface Finished extends Reading {
  failure?: Objection;
  /** The files that were there, and that it changed or removed. */
  overwrote: string[];
  /** The model's work that it ran on. */
  fingerprint: string;
  /** The files as it left them, whoever changed them. */
  revision: number;
}

const NOT_FOUND = 127;
/** Tests are counted in this much of an output. Of a longer one, the middle is lost. */
const READ_OUTPUT = 8_000_000;
const KEPT_NAMES = 500;

const runOf = (run?: CheckRun): CheckRun | null => (run ? { passed: run.passed, tests: run.tests } : null);

/** Runs the commands that the user declared as checks. */
export class Checks implements Verifier {
  readonly name = 'checks';
  /** Those that failed and then passed, with nothing done in between. */
  readonly flaky = new Set<string>();
  /** Each one's latest run, and whether it was made for an answer. */
  private readonly latest = new Map<string, Finished & { isJudged: boolean }>();
  /** Those that have run since the last command, and since the last that was not itself a check. */
  private readonly sinceCommand = new Set<string>();
  private readonly sinceWork = new Set<string>();
  /** Such as reports, which checks write over each time. */
  private readonly ownFiles = new Set<string>();
  private hasVerified = false;

  constructor(private readonly options: CheckOptions) {}

  appliesTo(answer: Answer): boolean {
    if (this.options.config.checks.length === 0) return false;
    // To say that the tests pass is to claim work, and other words do not take that back.
    const owesProof = answer.owesProof || this.hasVerified || saysTestsPass(answer.text);
    return claimsWork({ ...answer, owesProof });
  }

  /** A program may mend or break a check without changing a file that is tracked. */
  noteProgram(command?: string): void {
    this.sinceCommand.clear();
    if (!this.options.config.checks.includes(command?.trim() ?? '')) this.sinceWork.clear();
  }

  /** Runs each check that has no baseline yet. Answers with what the model should know of those that fail. */
  async baseline(recalled?: AbortSignal): Promise<string[]> {
    const { config, baseline } = this.options;
    const notices: string[] = [];
    for (const command of config.checks.filter((each) => !baseline.runs.has(each))) {
      const run = await this.runOne(command, true, recalled);
      this.latest.set(command, { ...run, isJudged: false });
      if (run.failure)
        notices.push(
          `${run.failure.what}. That is how things stand at the start.\n${run.failure.detail ?? ''}`.trim(),
        );
    }
    return notices;
  }

  async verify(): Promise<Objection[]> {
    const { config, workspace } = this.options;
    const objections: Objection[] = [];
    let stale: string[] = [];
    this.hasVerified = true;
    for (const [index, command] of config.checks.entries()) {
      const worked = new Set(workspace.modelsChanges().map(({ path }) => path));
      const { failure, overwrote } = await this.judge(command);
      if (failure) objections.push(failure);
      // It may have undone what an earlier check passed on, or the very work that it passed on itself.
      if (overwrote.length > 0)
        stale = config.checks.slice(0, overwrote.some((path) => worked.has(path)) ? index + 1 : index);
    }
    return objections.length > 0 ? objections : this.runAgain(stale, 'after a check changed files');
  }

  /** For an answer that claims no work: finds out whether the checks that were seen to fail still do. */
  async review(): Promise<void> {
    const { config, baseline, workspace } = this.options;
    for (const command of config.checks.filter((each) => baseline.failing.has(each))) {
      const last = this.sinceWork.has(command) ? this.latest.get(command) : undefined;
      if (last && workspace.changesAfter(last.revision).length === 0) last.isJudged = true;
      else await this.judge(command);
    }
  }

  /** `when` ends the sentence of each objection. */
  async runAgain(commands: readonly string[], when: string): Promise<Objection[]> {
    const objections: Objection[] = [];
    for (const command of commands) {
      this.sinceCommand.delete(command);
      const { failure } = await this.judge(command);
      if (failure) objections.push({ ...failure, what: `${failure.what} ${when}` });
    }
    return objections;
  }

  /** Runs them all, with no event and no record of it. */
  async tryAll(recalled?: AbortSignal): Promise<Reading[]> {
    const readings: Reading[] = [];
    for (const command of this.options.config.checks) {
      const started = Date.now();
      readings.push(await this.read(command, await this.execute(command, recalled), [], started));
    }
    return readings;
  }

  /** A check counts only on the files as they are now. */
  reading(command: string): Reading | undefined {
    const run = this.latest.get(command);
    return run?.isJudged && run.fingerprint === this.options.workspace.fingerprint ? run : undefined;
  }

  runs(): Proof['checks'] {
    const { config, baseline } = this.options;
    return config.checks.map((command) => ({
      command,
      before: runOf(baseline.runs.get(command)),
      after: runOf(this.reading(command)),
    }));
  }

  results(): Result['checks'] {
    return this.runs().map(({ command, after }) => ({ command, passed: after?.passed ?? false }));
  }

  private async judge(command: string): Promise<Finished> {
    const { workspace, shell } = this.options;
    const last = this.latest.get(command);
    if (last?.passed && this.sinceCommand.has(command) && !shell.busy) {
      await workspace.look();
      last.isJudged = workspace
        .changesAfter(last.revision)
        .every((each) => workOf(each) === 'check' && this.ownFiles.has(each.path));
      if (last.isJudged) return { ...last, overwrote: [] };
    }
    const isSame = last !== undefined && this.sinceWork.has(command) && !shell.busy;
    const run = await this.runOne(command);
    const isLeftAlone =
      isSame && workspace.changesAfter(last.revision).every((each) => workOf(each) === 'check');
    if (isLeftAlone && !last.passed && run.passed) this.flaky.add(command);
    else if (last?.fingerprint !== run.fingerprint) this.flaky.delete(command);
    this.latest.set(command, { ...run, isJudged: true });
    return run;
  }

  private async execute(command: string, recalled?: AbortSignal): Promise<CommandResult> {
    const { shell, config } = this.options;
    const signal = recalled ? AbortSignal.any([this.options.signal, recalled]) : this.options.signal;
    const result = await shell.run(command, {
      signal,
      timeout: config.checkTimeout,
      outputLimit: READ_OUTPUT,
    });
    signal.throwIfAborted();
    return result;
  }

  private async read(
    command: string,
    { ended, exitCode, output }: CommandResult,
    changed: string[],
    started: number,
  ): Promise<Reading> {
    let report = readTests(output);
    if (!report.counts) {
      const { junitReport } = await import('./junit-files');
      const { root } = this.options.workspace;
      report = (await junitReport({ root, command, output, changed, started })) ?? report;
    }
    return { passed: ended === 'exit' && exitCode === 0, tests: report.counts, report };
  }

  private async runOne(command: string, baseline?: true, recalled?: AbortSignal): Promise<Finished> {
    const { workspace, shell, config, emit } = this.options;
    const started = Date.now();
    emit({ type: 'check_start', command });
    const changes: FileChange[] = [];
    const onChanges = (found: FileChange[]): void => found.forEach((change) => changes.push(change));
    const result = await workspace.during({ actor: 'check', command, onChanges }, () =>
      this.execute(command, recalled),
    );
    for (const { path, before } of changes) if (before === null) this.ownFiles.add(path);
    const changed = changes.map(({ path }) => path);
    const reading = await this.read(command, result, changed, started);
    const { passed, tests, report } = reading;
    const limit = Math.floor(this.options.outputLimit() / config.checks.length);
    // Nobody is shown the output of a check that passes.
    const output = shorten(result.output, limit, passed ? undefined : shell.keep);
    const start = baseline && {
      baseline,
      failing: report.failed.slice(0, KEPT_NAMES),
      outside_tests: report.outsideTests,
      silent_on_success: report.silentOnSuccess,
    };
    emit({ type: 'check', command, passed, output, tests, ...start, duration_ms: Date.now() - started });
    if (baseline && result.exitCode === NOT_FOUND)
      emit({ type: 'warning', message: `The check \`${command}\` names a command that was not found.` });
    const how =
      result.ended === 'timeout'
        ? `did not finish in ${config.checkTimeout} s`
        : `fails with exit code ${String(result.exitCode)}`;
    const withheld = passed ? undefined : shell.withheld.explain(command, result.output);
    if (withheld) emit({ type: 'warning', message: withheld });
    const printed = output.trim() && `Output of \`${command}\`:\n${output.trim()}`;
    const detail = [printed, withheld].filter(Boolean).join('\n\n');
    this.sinceCommand.add(command);
    this.sinceWork.add(command);
    return {
      ...reading,
      failure: passed ? undefined : { what: `The check \`${command}\` ${how}`, detail },
      overwrote: changed.filter((path) => !this.ownFiles.has(path)),
      fingerprint: workspace.fingerprint,
      revision: workspace.revision,
    };
  }
}
