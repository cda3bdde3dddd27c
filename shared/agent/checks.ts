import type { Result } from '../protocol/result';
import type { End, Run } from './run';

export interface Unmet {
  /** One sentence without its full stop. */
  what: string;
  /** What the model needs to see, such as the check's output. */
  detail?: string;
}

const LISTED_FILES = 10;

/** The user's declared checks and protected files. The host runs them itself and takes nobody's word. */
export class Checks {
  /** For each check that passed when it last ran, the workspace that it passed on. */
  private readonly passedOn = new Map<string, string>();

  constructor(private readonly commands: readonly string[]) {}

  includes(command: string): boolean {
    return this.commands.includes(command.trim());
  }

  results(workspace: string): Result['checks'] {
    return this.commands.map((command) => ({ command, passed: this.passedOn.get(command) === workspace }));
  }

  async unmet(run: Run): Promise<Unmet[]> {
    const unmet: Unmet[] = [];
    for (const command of this.commands) {
      const failure = await this.runOne(
        run,
        command,
        Math.floor(run.model.limits.outputLimit() / this.commands.length),
      );
      if (failure) unmet.push(failure);
    }
    // Last, since a check can run code that the model wrote.
    const tampered = await run.workspace.tampered();
    if (tampered.length > 0) {
      const more = tampered.length > LISTED_FILES ? ` and ${tampered.length - LISTED_FILES} more` : '';
      unmet.unshift({
        what: `Protected files must be put back as they were: ${tampered.slice(0, LISTED_FILES).join(', ')}${more}`,
      });
    }
    return unmet;
  }

  private async runOne(run: Run, command: string, outputLimit: number): Promise<Unmet | undefined> {
    const { workspace, shell, signal, config, emit } = run;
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

/** Small models often finish the work and then fail to stop. The ending stands, but the result shows it. */
export async function checkWhatWasLeft(run: Run, { ending }: End): Promise<void> {
  const wasCutShort = ending === 'error_stuck' || ending === 'error_budget';
  if (wasCutShort && !run.person && run.workspace.changedFiles().length > 0) await run.checks.unmet(run);
}
