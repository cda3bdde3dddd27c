import type { Spend } from './types';

export const GUARD_TAG = '[loop guard]';

/** Text of the model's own, on one line and of bounded length. */
export function preview(text: string, limit = 60): string {
  const line = text.slice(0, limit * 4).replace(/\s+/g, ' ');
  return line.length > limit ? `${line.slice(0, limit)}…` : line;
}

export function toolList(steps: readonly { tool: string }[]): string {
  return preview([...new Set(steps.map(({ tool }) => tool))].join(', '));
}

/** "turns 3-5, 8" */
export function turnList(turns: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const turn of turns) {
    const last = ranges.at(-1);
    if (last && turn <= last[1] + 1) last[1] = turn;
    else ranges.push([turn, turn]);
  }
  const listed = ranges.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(', ');
  return `${new Set(turns).size === 1 ? 'turn' : 'turns'} ${listed}`;
}

/** A sentence to append, or nothing after a turn with progress. */
export function spendWords({ turns, tokens, cost }: Spend): string {
  if (turns === 0) return '';
  const parts = [
    `${turns} ${turns === 1 ? 'turn' : 'turns'}`,
    tokens && `${tokens} tokens`,
    cost && `$${cost.toFixed(cost < 1 ? 4 : 2)}`,
  ];
  return ` Spent since the last progress: ${parts.filter(Boolean).join(', ')}.`;
}
