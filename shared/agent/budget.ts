// What a run has spent over all its agents, and what it may still spend.
import type { Config, Price } from '../config/schema';
import type { Usage } from '../protocol/messages';
import { addUsage, NO_USAGE } from '../protocol/stream';
import { costOf } from '../providers/prices';

/** An agent is warned when about this many turns are left. */
const WARNING_TURNS = 3;
/** Or this share of the time, which checks and slow commands take too. */
const WARNING_TIME_SHARE = 0.1;

const tokensIn = ({ input_tokens, output_tokens }: Usage): number => input_tokens + output_tokens;

export class Budget {
  turns = 0;
  usage = NO_USAGE;
  /** Null when the price is unknown. */
  cost: number | null;
  private turnsTaken = 0;
  private latest = { tokens: 0, cost: 0 };
  private readonly started = Date.now();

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
    this.latest = { tokens: tokensIn(usage), cost: cost ?? 0 };
    return cost;
  }

  /** Why no request of any kind may be made, if so. */
  spent(): string | undefined {
    const { maxTotalTokens = Infinity, maxCost = Infinity } = this.limits;
    const tokens = tokensIn(this.usage);
    const cost = this.cost ?? 0;
    if (tokens >= maxTotalTokens) return `The budget of ${maxTotalTokens} tokens ran out (${tokens} used).`;
    return cost >= maxCost ? `The budget of $${maxCost} ran out ($${cost.toFixed(4)} spent).` : undefined;
  }

  /** Why no further turn may be taken, if so. */
  exhausted(): string | undefined {
    const { maxTurns = Infinity } = this.limits;
    return this.turnsTaken >= maxTurns ? `The budget of ${maxTurns} turns ran out.` : this.spent();
  }

  /** Takes a turn before it is asked for, so that parallel subagents cannot overshoot. Or says why not. */
  takeTurn(): string | undefined {
    const exhausted = this.exhausted();
    this.turnsTaken++;
    return exhausted;
  }

  /** How many more requests like the latest one the tokens and dollars would pay for. */
  requestsLeft(): number {
    const { maxTotalTokens = Infinity, maxCost = Infinity } = this.limits;
    const { tokens, cost } = this.latest;
    return Math.min((maxTotalTokens - tokensIn(this.usage)) / tokens, (maxCost - (this.cost ?? 0)) / cost);
  }

  /** What is left, with the turn just taken, once the end is near. Nothing is said before the first reply. */
  nearEnd(): string | undefined {
    const { maxTurns = Infinity, timeout = Infinity } = this.limits;
    if (this.turns === 0) return undefined;
    const turnsLeft = Math.min(maxTurns - this.turnsTaken + 1, Math.ceil(this.requestsLeft()));
    if (turnsLeft <= WARNING_TURNS)
      return turnsLeft > 1 ? `${turnsLeft} turns are left` : 'This is the last turn';
    const elapsed = (Date.now() - this.started) / 1000;
    const margin = Math.max((WARNING_TURNS * elapsed) / this.turns, WARNING_TIME_SHARE * timeout);
    const secondsLeft = Math.max(1, Math.floor(timeout - elapsed));
    return Number.isFinite(timeout) && secondsLeft <= margin
      ? `About ${secondsLeft} seconds are left`
      : undefined;
  }
}
