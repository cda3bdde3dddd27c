// Builders of the entries that the folds take.
import { summarise } from '../../shared/views/summary';
import { Timelines } from '../../shared/views/timeline';

const usage = { input_tokens: 90, output_tokens: 10, cache_read_tokens: 0, cache_write_tokens: 0 };

export const begin = (text = 'Fix it') => [
  {
    type: 'run_start',
    session_id: 's',
    cwd: '/w',
    surface: 'headless',
    provider: 'p',
    model: 'm',
    permission_mode: 'default',
    guard_mode: 'enforce',
  },
  { type: 'user', agent: 'main', text },
];

export const reply = (turn, more = {}) => ({
  type: 'reply',
  agent: 'main',
  turn,
  purpose: 'turn',
  text: '',
  reasoning: [],
  calls: [],
  stop: 'end',
  usage,
  cost_usd: 0.5,
  ...more,
});

export const batch = (turn, progress, { agent = 'main', kind = 'ok', text = 'out', counters = [] } = {}) => [
  reply(turn, { agent, calls: [{ id: 'c', name: 'bash', arguments: `{"n":${turn}}` }] }),
  { type: 'tool_result', agent, turn, call_id: 'c', tool: 'bash', kind, text, changes: [], duration_ms: 1 },
  { type: 'progress', agent, turn, progress, counters },
];

export const finding = (turn, more = {}) => ({
  type: 'guard',
  agent: 'main',
  turn,
  rule: 'repeat',
  action: 'remind',
  message: 'Again',
  turns: [turn],
  ...more,
});
export const result = (subtype) => ({
  type: 'result',
  subtype,
  is_error: subtype !== 'success',
  reason: '',
  checks: [],
  duration_ms: 0,
  result: '',
  session_id: 's',
  num_turns: 0,
  files_changed: [],
  permission_denials: [],
  total_cost_usd: null,
  usage,
});
export const entriesOf = (...events) =>
  events.flat().map((event, index) => ({ id: index + 1, at: 0, event }));
export const timelineOf = (...events) => new Timelines().follow(entriesOf(...events)).runs[0];
export const summaryOf = (...events) => summarise(timelineOf(...events), 's', 0);
