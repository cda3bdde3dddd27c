import type { RunDiff } from '../../shared/views/components/diff-card';
import type { RunReport } from '../../shared/views/summary';
import type { StepDetail } from '../../shared/views/timeline';

export interface EmbeddedRun {
  report: RunReport;
  details: StepDetail[];
  diff?: RunDiff;
}

/** What a page carries, in the element with the id `data`. */
export interface Embedded {
  runs: EmbeddedRun[];
  /** What was left out to keep to the size, or could not be read. */
  omissions: string[];
}
