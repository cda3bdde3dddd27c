import type { Key } from './keys';

/** A map of bounded size in plain JSON. It forgets the keys that were set longest ago. */
export interface Memory<Value> {
  young: Record<Key, Value>;
  old: Record<Key, Value>;
  size: number;
}

export function emptyMemory<Value>(): Memory<Value> {
  return { young: {}, old: {}, size: 0 };
}

/** At least the last `capacity` keys set are held, and at most twice as many. */
export function remember<Value>(memory: Memory<Value>, key: Key, value: Value, capacity: number): void {
  if (memory.young[key] === undefined && memory.size++ >= capacity) {
    Object.assign(memory, { old: memory.young, young: {}, size: 1 });
  }
  memory.young[key] = value;
}

export function recall<Value>(memory: Memory<Value>, key: Key): Value | undefined {
  return memory.young[key] ?? memory.old[key];
}

const LISTED_TURNS = 12;

/** How often something happened, and the latest turns in which it did. */
export interface Tally {
  count: number;
  turns: number[];
}

export const NONE: Tally = { count: 0, turns: [] };

export const withTurn = (turns: number[], turn: number): number[] => [...turns.slice(1 - LISTED_TURNS), turn];

export function tally({ count, turns }: Tally, turn: number): Tally {
  return { count: count + 1, turns: withTurn(turns, turn) };
}
