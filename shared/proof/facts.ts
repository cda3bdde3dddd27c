// What a run has seen since the user's last message, against which its answer is held.
import { changesFiles, onlyLooks, runsTests } from '../guard/commands';
import { endsInError } from '../guard/errors';
import { callOf } from '../guard/roles';
import { tallyTests } from '../guard/runners/read';
import type { EventOf } from '../protocol/events';

/** Unlike the guard's count, this takes in a test file that did not load, and leaves out type errors. */
export const failuresIn = (output: string): number | undefined => tallyTests(output).failures();

export class Facts {
  /** Set while the latest test run is one that failed. It has no count if the runner is unknown. */
  testFailure: { count?: number; command?: string; isStale?: boolean } | undefined;
  private readonly writes = { refused: 0, made: 0 };
  /** The calls under way that mean to write. */
  private readonly writing = new Set<string>();

  constructor(readonly task = '') {}

  /** By permissions or hooks, to any agent. */
  get isEveryWriteRefused(): boolean {
    return this.writes.refused > 0 && this.writes.made === 0;
  }

  takeStart({ tool, subject, call_id }: EventOf<'tool_start'>): void {
    const { role } = callOf(tool, {});
    if (role === 'write' || (role === 'command' && changesFiles(subject))) this.writing.add(call_id);
  }

  /** `failing` is how many failing tests its output shows, if it shows a test run. */
  takeResult(result: EventOf<'tool_result'>, failing: number | undefined): void {
    const { call_id, kind, refusal, changes } = result;
    if (this.writing.delete(call_id)) {
      if (refusal?.source === 'permission' || refusal?.source === 'hook') this.writes.refused++;
      if (kind === 'ok') this.writes.made++;
    }
    if (this.testFailure && changes.length > 0) this.testFailure.isStale = true;
    this.takeTests(result, failing);
  }

  /** A linter that passes on the very files on which the tests failed says nothing of them. */
  takePassedCheck({ command, output }: EventOf<'check'>): void {
    const count = failuresIn(output);
    const failure = this.testFailure;
    if (count) this.testFailure = { count, command };
    else if (count === 0 || runsTests(command) || failure?.isStale || failure?.command?.includes(command))
      this.testFailure = undefined;
  }

  private takeTests({ tool, command, kind, text }: EventOf<'tool_result'>, count: number | undefined): void {
    // An old log that is printed is no test run.
    if (command !== undefined && onlyLooks(callOf(tool, { command }))) return;
    if (count !== undefined) this.testFailure = count > 0 ? { count, command } : undefined;
    else if (command !== undefined && (runsTests(command) || command === this.testFailure?.command)) {
      // Behind a pipe only the last lines tell. What follows a test run in a chain may have failed in its place.
      const failed = command.includes('|') ? endsInError(text) : kind !== 'ok';
      if (!failed) this.testFailure = undefined;
      else if (runsTests(command.replace(/^[^]*(?:&&|[;\n])(?=.*\S)/, ''))) this.testFailure = { command };
    }
  }
}
