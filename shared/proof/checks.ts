import type { Config } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { CheckRun, Proof } from '../protocol/proof';
import type { Result } from '../protocol/result';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';
import { testCounts } from './counts';
import { type Answer, claimsWork, type Objection, type Verifier } from './verifiers';

export interface CheckOptions {
  config: Pick<Config, 'checks' | 'checkTimeout'>;
  workspace: Workspace;
  shell: Shell;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
  /** The most characters of output, for all checks together. */
  outputLimit: () => number;
  /** How many calls have ended. One may have mended a check without changing a file. */
  callCount: () => number;
}

interface Finished extends CheckRun {
  failure?: Objection;
  /** It changed or removed a file that was there. */
  overwrote: boolean;
  /** The workspace that it ran on, and the calls before it. */
  fingerprint: string;
  callCount: number;
}

const NOT_FOUND = 127;
const runOf = (run?: Finished): CheckRun | null => (run ? { passed: run.passed, tests: run.tests } : null);

/** Runs the commands that the user declared as checks. */
export class Checks implements Verifier {
  readonly name = 'checks';
  /** Those that failed and then passed, with nothing done in between. */
  readonly flaky = new Set<string>();
  private readonly before = new Map<string, Finished>();
  private readonly latest = new Map<string, Finished>();

  constructor(private readonly options: CheckOptions) {}

  appliesTo(answer: Answer): boolean {
    return this.options.config.checks.length > 0 && claimsWork(answer);
  }

  /** Runs each check before the work. Answers with what the model should know of those that fail. */
  async baseline(): Promise<string[]> {
    for (const command of this.options.config.checks)
      this.before.set(command, await this.runOne(command, true));
    return [...this.before.values()].flatMap(({ failure }) =>
      failure ? `[before your work] ${failure.what}.\n${failure.detail ?? ''}`.trim() : [],
    );
  }

  async verify(): Promise<Objection[]> {
    const { checks } = this.options.config;
    const objections: Objection[] = [];
    let stale: string[] = [];
    for (const [index, command] of checks.entries()) {
      const { failure, overwrote } = await this.judge(command);
      if (failure) objections.push(failure);
      if (overwrote) stale = checks.slice(0, index);
    }
    // A later check may have undone what an earlier one passed on.
    for (const command of objections.length === 0 ? stale : []) {
      const { failure } = await this.judge(command);
      if (failure) objections.push({ ...failure, what: `${failure.what} after a later check changed files` });
    }
    return objections;
  }

  /** Whether all pass, with no event and no record of it. */
  async tryAll(): Promise<boolean> {
    const { config, shell, signal } = this.options;
    for (const command of config.checks) {
      const { exitCode } = await shell.run(command, {
        signal,
        timeout: config.checkTimeout,
        outputLimit: 1000,
      });
      signal.throwIfAborted();
      if (exitCode !== 0) return false;
    }
    return true;
  }

  /** A check counts only on the files as they are now. */
  runs(): Proof['checks'] {
    const { config, workspace } = this.options;
    return config.checks.map((command) => {
      const latest = this.latest.get(command);
      const after = latest?.fingerprint === workspace.fingerprint ? latest : undefined;
      return { command, before: runOf(this.before.get(command)), after: runOf(after) };
    });
  }

  results(): Result['checks'] {
    return this.runs().map(({ command, after }) => ({ command, passed: after?.passed ?? false }));
  }

  private async judge(command: string): Promise<Finished> {
    const last = this.latest.get(command) ?? this.before.get(command);
    const run = await this.runOne(command);
    if (last && (last.fingerprint !== run.fingerprint || last.callCount !== run.callCount))
      this.flaky.delete(command);
    else if (last?.passed === false && run.passed) this.flaky.add(command);
    this.latest.set(command, run);
    return run;
  }

  private async runOne(command: string, baseline?: true): Promise<Finished> {
    const { workspace, shell, signal, config, emit } = this.options;
    const outputLimit = Math.floor(this.options.outputLimit() / config.checks.length);
    const started = Date.now();
    emit({ type: 'check_start', command });
    let overwrote = false;
    const onChanges = (changes: FileChange[]): void => {
      overwrote ||= changes.some(({ before }) => before !== null);
    };
    const { ended, exitCode, output } = await workspace.during({ actor: 'check', command, onChanges }, () =>
      shell.run(command, { signal, timeout: config.checkTimeout, outputLimit }),
    );
    signal.throwIfAborted();
    const passed = ended === 'exit' && exitCode === 0;
    emit({ type: 'check', command, passed, output, baseline, duration_ms: Date.now() - started });
    if (baseline && exitCode === NOT_FOUND)
      emit({ type: 'warning', message: `The check \`${command}\` names a command that was not found.` });
    const how =
      ended === 'timeout'
        ? `did not finish in ${config.checkTimeout} s`
        : `fails with exit code ${String(exitCode)}`;
    const detail = output.trim() && `Output of \`${command}\`:\n${output.trim()}`;
    return {
      passed,
      tests: testCounts(output),
      failure: passed ? undefined : { what: `The check \`${command}\` ${how}`, detail },
      overwrote,
      fingerprint: workspace.fingerprint,
      callCount: this.options.callCount(),
    };
  }
}
