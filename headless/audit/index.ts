// A bundle of its own, so that no other command parses the readers. It has its own copy of every module that it
// imports, so the streams and the errors of the command stay outside.
import type { Config } from '../../shared/config/schema';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { NotATranscript, readRuns } from '../../shared/transcripts/read';
import { reportLine, reportOn } from './report';
import { findSources, type Source } from './sources';
import { Totals } from './totals';

export { historyFolders } from './sources';
export { summaryOf } from './text';

export interface AuditHost {
  complain: (message: string) => void;
  /** Takes each run's line of JSON, and resolves to whether more are wanted. */
  onLine?: (line: string) => Promise<boolean>;
}

export class Audit {
  readonly totals = new Totals();
  readonly sources: Source[];
  /** Unknown when one of the sources is a pipe. */
  readonly size: number | undefined;
  bytesRead = 0;
  /** Files in folders that are no transcripts. */
  skipped = 0;
  /** Something that the user named could not be read. */
  hasFailed = false;

  constructor(
    paths: string[],
    private readonly host: AuditHost,
  ) {
    this.sources = findSources(paths, (message) => {
      host.complain(message);
      this.hasFailed ||= paths.length > 0;
    });
    const isSized = this.sources.every(({ bytes }) => bytes !== undefined);
    this.size = isSized ? this.sources.reduce((sum, { bytes = 0 }) => sum + bytes, 0) : undefined;
  }

  async run(config: Config): Promise<void> {
    const { complain, onLine } = this.host;
    const listener = {
      onProblem: complain,
      onBytes: (count: number): void => void (this.bytesRead += count),
    };
    for (const { path, bytes = 0, isNamed } of this.sources) {
      const end = this.bytesRead + bytes;
      try {
        for await (const run of readRuns(path, listener)) {
          const report = reportOn(run, path, config);
          this.totals.add(report);
          if (onLine && !(await onLine(reportLine(report)))) return;
        }
      } catch (error) {
        if (!(error instanceof UsageError || error instanceof RangeError)) throw error;
        if (error instanceof NotATranscript && !isNamed) this.skipped++;
        // Arguments that are nested thousands deep overflow the stack.
        else
          complain(
            error instanceof UsageError ? error.message : `Cannot judge ${path}: ${messageOf(error)}.`,
          );
        this.hasFailed ||= isNamed;
      }
      this.bytesRead = Math.max(this.bytesRead, end);
    }
  }
}
