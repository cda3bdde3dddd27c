import { addSpend, NO_SPEND } from './spend';
import { countNames, type Counts, type RunSummary, sumCounts } from './summary';
import { spoken } from './words';

export type Totals = Pick<
  RunSummary,
  'spend' | 'withoutProgress' | 'byRule' | 'byTool' | 'reminders' | 'recoveries'
>;

export interface Figures extends Totals {
  endings: Counts;
}

/** An empty field matches every run. */
export interface RunFilter {
  text: string;
  surface: string;
  ending: string;
  rule: string;
  tool: string;
}

export const NO_FILTER: RunFilter = { text: '', surface: '', ending: '', rule: '', tool: '' };

export function figuresOf(runs: RunSummary[]): Figures {
  return {
    endings: countNames(runs.map(({ ending }) => ending)),
    spend: runs.reduce((sum, run) => addSpend(sum, run.spend), NO_SPEND),
    withoutProgress: runs.reduce((sum, run) => addSpend(sum, run.withoutProgress), NO_SPEND),
    byRule: sumCounts(runs.flatMap(({ byRule }) => byRule)),
    byTool: sumCounts(runs.flatMap(({ byTool }) => byTool)),
    reminders: runs.reduce((sum, run) => sum + run.reminders, 0),
    recoveries: runs.reduce((sum, run) => sum + run.recoveries, 0),
  };
}

export function filterRuns(
  runs: RunSummary[],
  { text, surface, ending, rule, tool }: RunFilter,
): RunSummary[] {
  const words = text.toLowerCase().split(/\s+/);
  const has = (counts: Counts, wanted: string): boolean =>
    !wanted || counts.some(([name]) => name === wanted);
  return runs.filter((run) => {
    const about = [run.task, run.model, run.cwd, run.session, spoken(run.ending)].join(' ').toLowerCase();
    return (
      (!surface || run.surface === surface) &&
      (!ending || run.ending === ending) &&
      has(run.byRule, rule) &&
      has(run.byTool, tool) &&
      words.every((word) => about.includes(word))
    );
  });
}

/** In tokens, or in turns where the source records no usage. */
export function shareWithoutProgress({ spend, withoutProgress }: Totals): [part: number, whole: number] {
  return spend.tokens > 0 ? [withoutProgress.tokens, spend.tokens] : [withoutProgress.turns, spend.turns];
}
