// What a run took, and how much of that went nowhere.
import type { Config } from '../../shared/config/schema';
import { costOf, priceOf } from '../../shared/providers/prices';
import type { TranscriptTurn } from '../../shared/transcripts/format';
import { isNeutral, type JudgedRun } from '../../shared/transcripts/judge';

const CHARS_PER_TOKEN = 4;

export interface Amount {
  turns: number;
  tokens: number;
  /** US dollars, of the turns whose cost is known. */
  cost: number;
  /** Turns whose tokens are estimated from their characters. */
  estimated: number;
  /** Turns whose cost is unknown. */
  unpriced: number;
}

export interface RunSpend {
  total: Amount;
  /** Turns that the guard judged and that brought nothing new. */
  idle: Amount;
  /** Turns after the guard would have stopped their agent, up to the person's next message. */
  afterStop: Amount;
}

const nothing = (): Amount => ({ turns: 0, tokens: 0, cost: 0, estimated: 0, unpriced: 0 });
export const noSpend = (): RunSpend => ({ total: nothing(), idle: nothing(), afterStop: nothing() });

export function addTo(sum: Amount, more: Amount): void {
  sum.turns += more.turns;
  sum.tokens += more.tokens;
  sum.cost += more.cost;
  sum.estimated += more.estimated;
  sum.unpriced += more.unpriced;
}

const recordedTokens = ({ usage, tokens }: TranscriptTurn): number | undefined =>
  usage ? usage.input_tokens + usage.output_tokens : tokens;

/** Every request sends the agent's history again. */
function estimator(): (turn: TranscriptTurn) => number {
  const histories = new Map<string | undefined, number>();
  return ({ agent, afterCompaction, user = '', text, steps }) => {
    let sent = (afterCompaction ? 0 : (histories.get(agent) ?? 0)) + user.length + text.length;
    let results = 0;
    for (const { args, output } of steps) {
      sent += JSON.stringify(args ?? '').length;
      results += output.length;
    }
    histories.set(agent, sent + results);
    return Math.ceil(sent / CHARS_PER_TOKEN);
  };
}

function listCost(
  { model, usage, hourWrites }: TranscriptTurn,
  prices: Config['prices'],
): number | undefined {
  const price = usage && model !== undefined ? priceOf(model, prices) : undefined;
  return usage && price && costOf(usage, price, hourWrites);
}

/** The turns at list prices, unless the transcript has costs of its own. */
export function withCosts(turns: TranscriptTurn[], prices: Config['prices']): TranscriptTurn[] {
  if (turns.some(({ cost }) => cost !== undefined)) return turns;
  return turns.map((turn) => ({ ...turn, cost: listCost(turn, prices) }));
}

export function spendOf(
  turns: TranscriptTurn[],
  { verdicts, stoppedAt }: JudgedRun,
  prices: Config['prices'],
): RunSpend {
  const spend = noSpend();
  // Some agents record one sum for many turns, so a turn without a figure is estimated only if none has one.
  const estimate = turns.some(recordedTokens) ? undefined : estimator();
  const hasCosts = turns.some(({ cost }) => cost !== undefined);
  let hasMovedOn = false;
  turns.forEach((turn, index) => {
    const tokens = estimate?.(turn) ?? recordedTokens(turn) ?? 0;
    if (turn.isCopy) return;
    const cost = hasCosts ? (turn.cost ?? 0) : estimate ? undefined : listCost(turn, prices);
    const unpriced = cost === undefined && (tokens > 0 || estimate) ? 1 : 0;
    const amount: Amount = { turns: 1, tokens, cost: cost ?? 0, estimated: estimate ? 1 : 0, unpriced };
    const verdict = verdicts[index];
    hasMovedOn ||= index >= (stoppedAt ?? Infinity) && turn.agent === undefined && turn.afterMessage === true;
    addTo(spend.total, amount);
    if (verdict && !verdict.progress && !isNeutral(verdict)) addTo(spend.idle, amount);
    if (!verdict && !hasMovedOn) addTo(spend.afterStop, amount);
  });
  return spend;
}
