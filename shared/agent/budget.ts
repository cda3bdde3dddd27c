import type { Config, Price } from '../config/schema';
import type { Usage } from '../protocol/messages';
import { addUsage, NO_USAGE } from '../protocol/stream';
import { costOf } from '../providers/prices';

/** What a run has spent, over all its agents. */
export class Budget {
  turns = 0;
  usage = NO_USAGE;
  /** Null when the price is unknown. */
  cost: number | null;
  private turnsTaken = 0;

  constructor(
    private readonly limits: Config['budget'],
    isPriced: boolean,
  ) {
    this.cost = isPriced ? 0 : null;
  }

  /** Answers the request's cost. Each is priced alone, since a long one can have another rate. */
  spend(usage: Usage, price: Price | undefined): number | null {
    this.usage = addUsage(this.usage, usage);
    const cost = price ? costOf(usage, price) : null;
    this.cost = cost === null || this.cost === null ? null : this.cost + cost;
    return cost;
  }

  /** Why no request of any kind may be made, if so. */
  spent(): string | undefined {
    const { maxTotalTokens = Infinity, maxCost = Infinity } = this.limits;
    const tokens = this.usage.input_tokens + this.usage.output_tokens;
    const cost = this.cost ?? 0;
    if (tokens >= maxTotalTokens) return `The budget of ${maxTotalTokens} tokens ran out (${tokens} used).`;
    return cost >= maxCost ? `The budget of $${maxCost} ran out ($${cost.toFixed(4)} spent).` : undefined;
  }

  /** Takes a turn before it is asked for, so that parallel subagents cannot overshoot. Or says why not. */
  takeTurn(): string | undefined {
    const { maxTurns = Infinity } = this.limits;
    return this.turnsTaken++ >= maxTurns ? `The budget of ${maxTurns} turns ran out.` : this.spent();
  }
}
