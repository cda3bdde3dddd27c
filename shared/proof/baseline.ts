// The state that a session's work is judged against, folded from its events.
// It holds from the first change until a success, over resumes too, so that a new run hides nothing.
import { changesIn, isModelsWork, NetChanges } from '../protocol/changes';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { CheckRun } from '../protocol/proof';
import type { Result } from '../protocol/result';

/** How a check ran before the work. */
export interface StartingRun extends CheckRun {
  /** The names of the tests that failed, as far as the output gave them. */
  failing: string[];
  output: string;
  /** Failures of a file or a hook, which become no passing test once they are mended. */
  outsideTests?: number;
  silentOnSuccess?: boolean;
}

export class Baseline {
  readonly runs = new Map<string, StartingRun>();
  private net = new NetChanges();
  private readonly modelsPaths = new Set<string>();
  private isWatched = false;

  /** Whether the model has changed files that no success has covered. */
  get isOpen(): boolean {
    return this.modelsPaths.size > 0;
  }

  /** Those changes, as the record has them. */
  changes(): FileChange[] {
    return this.net.list().filter(({ path }) => this.modelsPaths.has(path));
  }

  observe(event: AgentEvent): void {
    if (event.type === 'run_start') {
      this.isWatched = event.surface === 'interactive';
      if (this.isOpen) return;
      this.runs.clear();
      this.net = new NetChanges();
    }
    if (event.type === 'check' && event.baseline) {
      const { command, passed, tests = null, failing = [], output } = event;
      const { outside_tests: outsideTests, silent_on_success: silentOnSuccess } = event;
      this.runs.set(command, { passed, tests, failing, output, outsideTests, silentOnSuccess });
    }
    for (const change of changesIn(event)) {
      this.net.add(change);
      if (isModelsWork(change)) this.modelsPaths.add(change.path);
    }
    if (event.type === 'result' && this.settles(event)) this.modelsPaths.clear();
  }

  /** A person who has been shown a concern is not shown it again with every answer. */
  private settles({ subtype, proof }: Result): boolean {
    if (subtype !== 'success') return false;
    return proof?.level === 'doubtful'
      ? this.isWatched
      : proof?.level === 'proven' || proof?.level === 'passing';
  }
}
