import { wastedOf } from '../../shared/views/figures';
import type { Spend } from '../../shared/views/spend';
import type { Spends } from '../../shared/views/summary';

const amountJson = ({ turns, tokens, cost, unpriced }: Spend): object => ({
  turns,
  tokens,
  cost_usd: unpriced ? null : Number((cost ?? 0).toFixed(6)),
});

/** The `spend` field of `audit` and of `report`. */
export function spendJson(spends: Spends): object {
  const { spend, withoutProgress, afterStop } = spends;
  return {
    estimated: spend.estimated !== undefined,
    unpriced_requests: spend.unpriced ?? 0,
    unmetered_requests: spend.unmetered ?? 0,
    total: amountJson(spend),
    without_progress: amountJson(withoutProgress),
    after_stop: amountJson(afterStop),
    wasted: amountJson(wastedOf(spends)),
  };
}
