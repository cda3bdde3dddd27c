import { Guard } from '../../shared/guard/guard';
import { asJson, callKey, type Key } from '../../shared/guard/keys';
import { callOf } from '../../shared/guard/roles';
import { DEFAULT_GUARD, GUARD_MODES, GUARD_PRESETS } from '../../shared/guard/settings';
import type { GuardState } from '../../shared/guard/state';
import type { Step } from '../../shared/guard/types';
import type { CallResult, GuardOptions, LoopGuard } from './guard-api';

interface Saved {
  turn: number;
  /** The rule under which `check` refused each call of this turn. */
  refused: Record<Key, string>;
  state?: GuardState;
}

function oneOf(name: string, value: string, known: readonly string[]): void {
  if (!known.includes(value))
    throw new RangeError(`${name} must be one of ${known.join(', ')}, not ${JSON.stringify(value)}.`);
}

function stepOf(
  { tool, args, output, isError, exitCode, denied }: CallResult,
  refusedBy: string | undefined,
): Step {
  const text =
    typeof output === 'string' ? output : output instanceof Error ? output.message : asJson(output);
  const step = { ...callOf(tool, args), output: text, exitCode };
  if (refusedBy !== undefined)
    return { ...step, outcome: 'blocked', refusal: { source: 'guard', rule: refusedBy } };
  if (denied) return { ...step, outcome: 'blocked', refusal: { source: 'permission', rule: 'denied' } };
  return { ...step, outcome: (isError ?? (Boolean(exitCode) || output instanceof Error)) ? 'error' : 'ok' };
}

function restored(text: string): Saved {
  try {
    const saved = JSON.parse(text) as Partial<Saved>;
    if (typeof saved.turn === 'number' && saved.refused && saved.state) return saved as Saved;
  } catch {
    // The advice is the same.
  }
  throw new RangeError('saved must be the text that save() returned.');
}

export function createGuard({ mode = 'enforce', preset = 'default', saved }: GuardOptions = {}): LoopGuard {
  oneOf('mode', mode, GUARD_MODES);
  oneOf('preset', preset, GUARD_PRESETS);
  const own: Saved = saved === undefined ? { turn: 0, refused: {} } : restored(saved);
  const guard = new Guard({ ...DEFAULT_GUARD, mode, preset }, { tools: [], watched: false }, own.state);
  return {
    check(tool, args) {
      const refusal = guard.screen(callOf(tool, args));
      if (refusal) own.refused[callKey(tool, args)] = refusal.rule;
      return refusal?.text;
    },
    observe(calls, spend) {
      const steps = calls.map((call) => stepOf(call, own.refused[callKey(call.tool, call.args)]));
      own.refused = {};
      const { progress, findings, note, halt } = guard.observe({ ...spend, turn: ++own.turn, steps });
      return {
        progress,
        findings: findings.map(({ rule, action, message }) => ({
          rule,
          action: action === 'remind' || action === 'refuse' ? action : 'stop',
          message,
        })),
        note,
        stop: halt?.reason,
      };
    },
    reset: () => guard.reset(),
    save: () => JSON.stringify({ ...own, state: guard.state }),
  };
}
