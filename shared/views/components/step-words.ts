import { MAIN_AGENT } from '../../protocol/stream';
import { spendText } from '../spend';
import type { Step } from '../timeline';
import { spoken } from '../words';

export function turnName({
  agent,
  turn,
  kind,
}: Pick<Step, 'agent' | 'turn'> & { kind?: Step['kind'] }): string {
  const name = kind === 'wrap_up' ? 'Wrap-up' : kind === 'compaction' ? 'Compaction' : `Turn ${turn}`;
  return agent === MAIN_AGENT ? name : `${name} of ${agent}`;
}

/** What came of a step, and its price. */
export function stepFacts({ kind, progress, failed, refused, avoidable, goneBack, spend }: Step): string {
  return [
    kind === 'answer' && spoken(kind),
    progress !== null && (progress ? 'progress' : 'nothing new'),
    failed && 'failure',
    refused && 'refusal',
    avoidable && 'after the stop',
    goneBack && 'gone back on',
    spend.tokens > 0 && spendText({ ...spend, turns: 0 }),
  ]
    .filter(Boolean)
    .join(' · ');
}
