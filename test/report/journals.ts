import { begin, batch, finding, result } from '../views/entries';

const journalOf = (...events) =>
  [
    { type: 'journal', version: 1 },
    ...events.flat().map((event, at) => ({ ...event, id: at + 1, parent: at, at: 1.7e12 + at })),
  ]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');

export const stuck = (task = 'Fix it') =>
  journalOf(
    begin(task),
    batch(1, true),
    batch(2, false, { kind: 'error', text: task }),
    finding(2),
    result('error_stuck'),
  );

const usage = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };

export function hooked(cwd, ...more) {
  const [start, user] = begin();
  const [reply, ...rest] = batch(1, false, { counters: [{ rule: 'repeat', count: 3, threshold: 5 }] });
  return journalOf(
    { ...start, cwd, surface: 'hooked', provider: 'claude' },
    user,
    { ...reply, usage, cost_usd: null },
    rest,
    finding(1),
    ...more,
  );
}
