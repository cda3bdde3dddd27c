import type { Config } from '../../shared/config/schema';
import { Copies } from '../../shared/runs/copies';
import { readRuns } from '../../shared/transcripts/read';
import type { Inputs } from './inputs';
import { reportOn, type RunReport } from './report';
import type { Source } from './sources';
import { Totals } from './totals';

/** Judges every run of the inputs, and knows how far it has come. */
export class Audit {
  readonly totals = new Totals();
  /** Unknown when one of the sources is a pipe. */
  readonly size: number | undefined;
  bytesRead = 0;
  private readonly copies = new Copies();

  constructor(
    private readonly inputs: Inputs,
    private readonly config: Config,
    private readonly home: string,
  ) {
    const { sources } = inputs;
    const isSized = sources.every(({ bytes }) => bytes !== undefined);
    this.size = isSized ? sources.reduce((sum, { bytes = 0 }) => sum + bytes, 0) : undefined;
  }

  reports(): AsyncGenerator<RunReport> {
    return this.inputs.read((source) => this.reportsOn(source));
  }

  private async *reportsOn({ path, parts, bytes = 0 }: Source): AsyncGenerator<RunReport> {
    const end = this.bytesRead + bytes;
    try {
      for await (const run of readRuns(
        path,
        {
          onProblem: (message) => this.inputs.complain(message),
          onBytes: (count) => (this.bytesRead += count),
        },
        parts,
      )) {
        this.copies.mark(run);
        const report = reportOn(run, path, this.config, this.home);
        this.totals.add(report);
        yield report;
      }
    } finally {
      this.bytesRead = Math.max(this.bytesRead, end);
    }
  }
}
