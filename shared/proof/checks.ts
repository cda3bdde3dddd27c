import type { Config } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';
import { type Answer, claimsWork, type Objection, type Verifier } from './verifiers';

interface CheckOptions {
  config: Pick<Config, 'checks' | 'checkTimeout'>;
  workspace: Workspace;
  shell: Shell;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
  /** The most characters of output, for all checks together. */
  outputLimit: () => number;
}

/** Runs the commands that the user declared as checks. */
export class Checks implements Verifier {
  readonly name = 'checks';
  /** For each check that passed when it last ran, the workspace that it passed on. */
  private readonly passedOn = new Map<string, string>();

  constructor(private readonly options: CheckOptions) {}

  appliesTo(answer: Answer): boolean {
    return this.options.config.checks.length > 0 && claimsWork(answer);
  }

  async verify(): Promise<Objection[]> {
    const { config, outputLimit } = this.options;
    const limit = Math.floor(outputLimit() / config.checks.length);
    const objections: Objection[] = [];
    let stale: string[] = [];
    for (const [index, command] of config.checks.entries()) {
      const { failure, overwrote } = await this.runOne(command, limit);
      if (failure) objections.push(failure);
      if (overwrote) stale = config.checks.slice(0, index);
    }
    // A later check may have undone what an earlier one passed on.
    for (const command of objections.length === 0 ? stale : []) {
      const { failure } = await this.runOne(command, limit);
      if (failure) objections.push({ ...failure, what: `${failure.what} after a later check changed files` });
    }
    return objections;
  }

  /** A check counts as passed only on the files as they are now. */
  results(): Result['checks'] {
    const { config, workspace } = this.options;
    return config.checks.map((command) => ({
      command,
      passed: this.passedOn.get(command) === workspace.fingerprint,
    }));
  }

  private async runOne(
    command: string,
    outputLimit: number,
  ): Promise<{ failure?: Objection; overwrote: boolean }> {
    const { workspace, shell, signal, config, emit } = this.options;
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
    emit({ type: 'check', command, passed, output, duration_ms: Date.now() - started });
    if (passed) {
      this.passedOn.set(command, workspace.fingerprint);
      return { overwrote };
    }
    this.passedOn.delete(command);
    const how =
      ended === 'timeout'
        ? `did not finish in ${config.checkTimeout} s`
        : `fails with exit code ${String(exitCode)}`;
    const failure = {
      what: `The check \`${command}\` ${how}`,
      detail: output.trim() && `Output of \`${command}\`:\n${output.trim()}`,
    };
    return { failure, overwrote };
  }
}
