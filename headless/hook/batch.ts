// Hosts report calls one at a time. This tells which of them belong to one reply of the model.
import type { CallResult } from '../../shared/transcripts/turns';
import type { HostCall, Signal } from './signal';

/** So that no missing event holds a batch open for ever. */
const MAX_CALLS = 32;
/** How many calls may start after a result, while another call has none, until that one counts as lost. */
const MAX_OVERTAKES = 3;
/** Within this a host starts the next call of a reply. */
const SIBLING_MS = 1000;

export interface OpenCall extends HostCall {
  result?: CallResult;
  startedAt: number;
  seconds?: number;
}

export interface OpenBatch {
  calls: OpenCall[];
  /** When its latest event was answered. */
  answeredAt: number;
  overtakes: number;
  /** The model has had the guard's words on it. */
  told: boolean;
}

export const emptyBatch = (): OpenBatch => ({ calls: [], answeredAt: 0, overtakes: 0, told: false });

export const isSameCall = (a: HostCall, b: HostCall): boolean =>
  a.tool === b.tool && JSON.stringify(a.args) === JSON.stringify(b.args);

export interface Evidence {
  /** When this process started. */
  startedAt: number;
  /** The host has been seen to announce each new turn. */
  hasBoundaries: boolean;
  sameReply: Signal['sameReply'];
}

/** Whether a call that is new to us belongs to the open batch. The best evidence comes first. */
export function joins(batch: OpenBatch, call: HostCall, evidence: Evidence): boolean {
  const last = batch.calls.at(-1);
  if (!last) return true;
  const script = batch.calls.find((other) => other.script)?.script ?? last.script;
  if (call.script !== undefined && script !== undefined)
    return (call.script === '' || call.script === script) && batch.calls.length < 4 * MAX_CALLS;
  if (evidence.hasBoundaries && batch.calls.length < 4 * MAX_CALLS) return true;
  if (batch.calls.length >= MAX_CALLS) return false;
  const recorded = last.id && call.id ? evidence.sameReply?.(last.id, call.id) : undefined;
  if (typeof recorded === 'boolean') return recorded;

  const silence = evidence.startedAt - batch.answeredAt;
  // It began before we had answered the last one, so the model cannot have spoken in between.
  if (silence < 0 && silence > -60_000) return true;
  if (Math.abs(silence) > SIBLING_MS) return false;
  if (recorded === 'lagging') return true;
  if (batch.calls.some(({ result }) => !result)) return !last.result || batch.overtakes++ < MAX_OVERTAKES;
  // A refused call ends at once, so its siblings cannot overlap with it.
  return last.result?.refusal?.source === 'guard' && !batch.calls.some((other) => isSameCall(other, call));
}
