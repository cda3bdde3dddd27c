// What each turn of a transcript took, where the transcript itself leaves gaps.
import type { Config } from '../config/schema';
import type { Usage } from '../protocol/messages';
import { costOf, priceOf } from '../providers/prices';
import type { TranscriptTurn } from '../transcripts/format';

const CHARS_PER_TOKEN = 4;

const tokensOf = ({ usage, tokens }: TranscriptTurn): number | undefined =>
  usage ? usage.input_tokens + usage.output_tokens : tokens;

/** Every request sends the agent's history again. */
function fromCharacters(turns: TranscriptTurn[]): TranscriptTurn[] {
  const histories = new Map<string | undefined, number>();
  return turns.map((turn) => {
    const { agent, afterCompaction, user = '', text, steps } = turn;
    let sent = (afterCompaction ? 0 : (histories.get(agent) ?? 0)) + user.length + text.length;
    let results = 0;
    for (const { args, output } of steps) {
      sent += JSON.stringify(args ?? '').length;
      results += output.length;
    }
    histories.set(agent, sent + results);
    return { ...turn, usage: undefined, tokens: Math.ceil(sent / CHARS_PER_TOKEN), metering: 'estimate' };
  });
}

/** The turns that follow each message of the person's. */
function byMessage(turns: TranscriptTurn[]): TranscriptTurn[][] {
  const groups: TranscriptTurn[][] = [];
  for (const turn of turns) {
    if (groups.length === 0 || (turn.afterMessage && turn.agent === undefined)) groups.push([]);
    groups.at(-1)?.push(turn);
  }
  return groups;
}

/** Some agents record one sum when they have answered a message. It is shared evenly among the turns. */
function sharedOut(turns: TranscriptTurn[]): TranscriptTurn[] {
  const { length } = turns;
  const last = turns.at(-1);
  if (!last || length < 2 || turns.findIndex(tokensOf) !== length - 1) return turns;
  const { usage, tokens, cost, model } = last;
  const isCostSummed =
    cost !== undefined && turns.findIndex((turn) => turn.cost !== undefined) === length - 1;
  return turns.map((turn, place) => {
    const share = (sum: number): number =>
      Math.floor((sum * (place + 1)) / length) - Math.floor((sum * place) / length);
    return {
      ...turn,
      model: turn.model ?? model,
      tokens: tokens && share(tokens),
      usage: usage && {
        input_tokens: share(usage.input_tokens),
        output_tokens: share(usage.output_tokens),
        cache_read_tokens: share(usage.cache_read_tokens),
        cache_write_tokens: share(usage.cache_write_tokens),
      },
      hourWrites: share(last.hourWrites ?? 0),
      cost: isCostSummed ? cost / length : turn.cost,
      metering: 'estimate',
    };
  });
}

function fromRecords(turns: TranscriptTurn[]): TranscriptTurn[] {
  const groups = byMessage(turns);
  return groups.flatMap((group) => {
    // The log ends before the agent told what this work took.
    const isCutOff = group === groups.at(-1) && group.every((turn) => tokensOf(turn) === undefined);
    if (isCutOff && group.some(({ steps }) => steps.length > 0)) return group;
    return sharedOut(group).map((turn) => (tokensOf(turn) ? turn : { ...turn, metering: 'elsewhere' }));
  });
}

export function listCost(
  { model, usage, hourWrites }: { model?: string; usage?: Usage; hourWrites?: number },
  prices: Config['prices'],
): number | undefined {
  const price = usage && model !== undefined ? priceOf(model, prices) : undefined;
  return usage && price && costOf(usage, price, hourWrites);
}

/** The turns with tokens, estimated if need be, and at list prices unless the transcript has costs of its own. */
export function metered(turns: TranscriptTurn[], prices: Config['prices']): TranscriptTurn[] {
  const hasCosts = turns.some(({ cost }) => cost !== undefined);
  return (turns.some(tokensOf) ? fromRecords(turns) : fromCharacters(turns)).map((turn) => ({
    ...turn,
    // Some agents record one cost for several turns.
    cost: hasCosts ? (turn.cost ?? 0) : listCost(turn, prices),
  }));
}
