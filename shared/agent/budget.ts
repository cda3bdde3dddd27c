import type { Config, Price } from '../config/schema';
import type { Usage } from '../protocol/messages';
import { addUsage, NO_USAGE } from '../protocol/stream';
import { costOf } from '../providers/prices';

/** What a run has spent, over all its agents. */
export class Budget {
  turns = 0;
  usage = NO_USAGE;
  /** Counted when a turn is asked for, so that parallel subagents cannot overshoot together. */
  turnsAsked = 0;

  constructor(
    private readonly limits: Config['budget'],
    private readonly price: Price | undefined,
  ) {}

  /** Null when the price is unknown. */
  cost(usage = this.usage): number | null {
    return this.price ? costOf(usage, this.price) : null;
  }

  spend(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
  }

  /** Why no request of any kind may be made, if so. */
  spent(): string | undefined {
    const { maxTotalTokens = Infinity, maxCost = Infinity } = this.limits;
    const tokens = this.usage.input_tokens + this.usage.output_tokens;
    const cost = this.cost() ?? 0;
    if (tokens >= maxTotalTokens) return `The budget of ${maxTotalTokens} tokens ran out (${tokens} used).`;
    return cost >= maxCost ? `The budget of $${maxCost} ran out ($${cost.toFixed(4)} spent).` : undefined;
  }

  /** Why no further turn may start, if so. */
  exhausted(): string | undefined {
    const { maxTurns = Infinity } = this.limits;
    return this.turnsAsked >= maxTurns ? `The budget of ${maxTurns} turns ran out.` : this.spent();
  }
}
