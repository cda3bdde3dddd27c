import type { Result } from '../protocol/result';
import { counted, dollars, spoken, tokens } from './words';

export type Attempts = NonNullable<Result['attempts']>;

/** A line for each, such as `1: stuck, failing (2 failing tests); 9 turns, $0.0410`. None where only one was made. */
export function attemptLines(attempts: Attempts = []): string[] {
  if (attempts.length < 2) return [];
  const namesModel = new Set(attempts.map(({ model }) => model)).size > 1;
  return attempts.map((each) => {
    const { attempt, kept, subtype, level, failing_tests: failing, cost_usd: cost } = each;
    const flaws = [failing && counted(failing, 'failing test'), each.dodged && 'dodged'].filter(Boolean);
    const spend = [
      counted(each.num_turns, 'turn'),
      cost === null ? `${tokens(each.tokens)} tokens` : dollars(cost),
      ...(namesModel ? [each.model] : []),
    ];
    const proof = flaws.length > 0 ? `${level} (${flaws.join(', ')})` : level;
    return `${attempt}${kept ? ' (kept)' : ''}: ${spoken(subtype)}, ${proof}; ${spend.join(', ')}`;
  });
}
