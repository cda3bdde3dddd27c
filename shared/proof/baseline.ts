// The state that a session's work is judged against, folded from its events.
// It holds from the first change until a success, over resumes too, so that a new run hides nothing.
import { callOf } from '../guard/roles';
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
  /** The checks that failed when they last ran, unless an answer has been accepted since. */
  readonly failing = new Set<string>();
  private net = new NetChanges();
  private readonly modelsPaths = new Set<string>();
  private isWatched = false;
  private isUnfinished = false;

  /** Whether the model has changed files that no success has covered. */
  get isOpen(): boolean {
    return this.modelsPaths.size > 0;
  }

  /** Whether each answer must be judged: also after a write that came to nothing, or a run that failed its checks. */
  get isOwed(): boolean {
    return this.isOpen || this.isUnfinished;
  }

  /** The model's changes, as the record has them. */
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
    if (event.type === 'check') this.failing[event.passed ? 'delete' : 'add'](event.command);
    if (event.type === 'tool_result' && event.kind !== 'blocked')
      this.isUnfinished ||= callOf(event.tool, {}).role === 'write';
    if (event.type === 'result') this.conclude(event);
  }

  private conclude(result: Result): void {
    if (result.subtype === 'success') this.failing.clear();
    else this.isUnfinished ||= result.proof?.level === 'failing';
    if (!this.settles(result)) return;
    this.modelsPaths.clear();
    this.isUnfinished = false;
  }

  /** A person who has been shown a concern is not shown it again with every answer. */
  private settles({ subtype, proof }: Result): boolean {
    if (subtype !== 'success') return false;
    return proof?.level === 'doubtful'
      ? this.isWatched
      : proof?.level === 'proven' || proof?.level === 'passing';
  }
}
