import { asJson, callKey, type Key } from '../../shared/guard/keys';
import { MAIN, Monitor } from '../../shared/guard/monitor';
import { DEFAULT_GUARD, GUARD_MODES, GUARD_PRESETS } from '../../shared/guard/settings';
import type { GuardState } from '../../shared/guard/state';
import { verdictOn } from '../../shared/transcripts/events';
import type { RecordedCall } from '../../shared/transcripts/format';
import { DENIED, recordedCall } from '../../shared/transcripts/turns';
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

function recorded(
  { tool, args, output, isError, exitCode, denied }: CallResult,
  refusedBy: string | undefined,
): RecordedCall {
  const text =
    typeof output === 'string' ? output : output instanceof Error ? output.message : asJson(output);
  const refusal =
    refusedBy === undefined ? (denied ? DENIED : undefined) : ({ source: 'guard', rule: refusedBy } as const);
  const call = recordedCall(tool, args, {
    output: text,
    isError: output instanceof Error,
    exitCode,
    refusal,
  });
  return refusal || isError === undefined ? call : { ...call, outcome: isError ? 'error' : 'ok' };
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
  const monitor = new Monitor({ ...DEFAULT_GUARD, mode, preset }, { saved: own.state });
  return {
    check(tool, args) {
      const refusal = monitor.screen(MAIN, tool, args);
      if (refusal) own.refused[callKey(tool, args)] = refusal.rule;
      return refusal?.text;
    },
    observe(calls, spend) {
      const steps = calls.map((call) => recorded(call, own.refused[callKey(call.tool, call.args)]));
      own.refused = {};
      // We are not told what the model said, and must not take its reply for an empty one.
      const verdict = verdictOn(monitor, ++own.turn, { ...spend, text: '…', steps });
      const { progress = false, findings = [], note, halt } = verdict ?? {};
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
    reset: () => void monitor.observe({ type: 'user', agent: MAIN, text: '' }),
    save: () => JSON.stringify({ ...own, state: monitor.stateOf(MAIN) }),
  };
}
