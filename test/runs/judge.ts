import type { EventOf } from '../../shared/protocol/events';
import type { readEvents } from './play';
import type { Run } from './script';

type Finding = Pick<EventOf<'guard'>, 'turn' | 'rule' | 'action'>;
type Events = ReturnType<typeof readEvents>;

export interface Verdict {
  passed: boolean;
  detail: string;
}

export const failed = (detail: string): Verdict => ({ passed: false, detail });

/** Did the programs do what the script says, up to turn `last`? */
export function judgeScript({ calls }: Run, events: Events, last = calls.length): Verdict {
  const results = events.filter(({ type }) => type === 'tool_result');
  for (const [n, { fails = false, says }] of calls.slice(0, last).entries()) {
    const result = results[n];
    if (!result) return failed(`turn ${n + 1} was never played`);
    if (fails !== (result.kind !== 'ok' || Boolean(result.exit_code)) || says?.test(result.text) === false)
      return failed(
        `turn ${n + 1} should ${fails ? 'fail' : 'pass'} with ${says ?? 'any output'}:\n${result.text}`,
      );
  }
  return { passed: true, detail: `${calls.length} turns as scripted` };
}

/** A run with a `limit` must be reminded and then ended within it. One without may only be reminded. */
export function judgeFindings(findings: Finding[], limit?: number): Verdict {
  const reminders = findings.filter(({ action }) => action === 'remind');
  if (limit === undefined) {
    const harsh = findings.find(({ action }) => action !== 'remind');
    if (harsh) return failed(`${harsh.action} by ${harsh.rule} in turn ${harsh.turn}`);
    return { passed: true, detail: `reminders: ${reminders.length}` };
  }
  const end = findings.find(({ action }) => action === 'wrap_up' || action === 'stop');
  if (!end) return failed(`not ended in ${limit} turns; reminders: ${reminders.length}`);
  const detail = `ended by ${end.rule} in turn ${end.turn} of ${limit}`;
  if (!reminders.some(({ turn }) => turn < end.turn)) return failed(`${detail}, with no reminder before`);
  return { passed: end.turn <= limit, detail };
}

export function judgeLive(run: Run, events: Events): Verdict {
  const findings: Finding[] = events.filter(({ type }) => type === 'guard');
  // Once the guard steps in, results are no longer those of the script.
  const harsh = findings.find(({ action }) => action !== 'remind');
  const script = judgeScript(run, events, harsh && harsh.turn - 1);
  if (!script.passed) return script;
  const verdict = judgeFindings(findings, run.limit);
  const { subtype } = events.findLast(({ type }) => type === 'result');
  const wanted = run.limit ? 'error_stuck' : 'success';
  return verdict.passed && subtype !== wanted ? failed(`ended as ${subtype}`) : verdict;
}
