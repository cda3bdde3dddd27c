import { endingOf, goneBackText } from './endings';
import { addSpend, type Spend, sumSpend } from './spend';
import { countNames, type Counts, type RunSummary, type Spends, sumCounts } from './summary';

export type Totals = Pick<
  RunSummary,
  'spend' | 'withoutProgress' | 'afterStop' | 'byRule' | 'byTool' | 'reminders' | 'recoveries'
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

export function sumSpends(parts: Spends[]): Spends {
  return {
    spend: sumSpend(parts.map(({ spend }) => spend)),
    withoutProgress: sumSpend(parts.map(({ withoutProgress }) => withoutProgress)),
    afterStop: sumSpend(parts.map(({ afterStop }) => afterStop)),
  };
}

export function figuresOf(runs: RunSummary[]): Figures {
  return {
    endings: countNames(runs.map((run) => endingOf(run).key)),
    ...sumSpends(runs),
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
    const { key, label } = endingOf(run);
    const about = [run.task, run.model, run.cwd, run.session, run.file, label, goneBackText(run)]
      .join(' ')
      .toLowerCase();
    return (
      (!surface || run.surface === surface) &&
      (!ending || key === ending) &&
      has(run.byRule, rule) &&
      has(run.byTool, tool) &&
      words.every((word) => about.includes(word))
    );
  });
}

/** The amount wasted: what brought nothing new, and what came after the guard would have stopped the agent. */
export const wastedOf = ({ withoutProgress, afterStop }: Spends): Spend =>
  addSpend(withoutProgress, afterStop);

/** In tokens, or in turns where the source records no usage. */
export const shareOf = (part: Spend, whole: Spend): [part: number, whole: number] =>
  whole.tokens > 0 ? [part.tokens, whole.tokens] : [part.turns, whole.turns];

export const shareWithoutProgress = ({ spend, withoutProgress }: Spends): [part: number, whole: number] =>
  shareOf(withoutProgress, spend);
