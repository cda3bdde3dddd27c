import type { Config } from '../config/schema';
import type { AgentEvent } from '../protocol/events';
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
    const objections: Objection[] = [];
    for (const command of config.checks) {
      const failure = await this.runOne(command, Math.floor(outputLimit() / config.checks.length));
      if (failure) objections.push(failure);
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

  private async runOne(command: string, outputLimit: number): Promise<Objection | undefined> {
    const { workspace, shell, signal, config, emit } = this.options;
    const started = Date.now();
    emit({ type: 'check_start', command });
    const { ended, exitCode, output } = await workspace.during({ actor: 'check', command }, () =>
      shell.run(command, { signal, timeout: config.checkTimeout, outputLimit }),
    );
    signal.throwIfAborted();
    const passed = ended === 'exit' && exitCode === 0;
    emit({ type: 'check', command, passed, output, duration_ms: Date.now() - started });
    if (passed) {
      this.passedOn.set(command, workspace.fingerprint);
      return undefined;
    }
    this.passedOn.delete(command);
    const how =
      ended === 'timeout'
        ? `did not finish in ${config.checkTimeout} s`
        : `fails with exit code ${String(exitCode)}`;
    return {
      what: `The check \`${command}\` ${how}`,
      detail: output.trim() && `Output of \`${command}\`:\n${output.trim()}`,
    };
  }
}
