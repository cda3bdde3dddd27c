import * as z from 'zod';
import type { RecordedCall } from '../format';
import { Anything, maybe, Text } from '../fields';
import { type Format, runPerRecord, type TranscriptRun } from '../format';
import { recordedCall, textOf, turnOf } from '../turns';

const Entry = z.object({
  action: z.string().nullable(),
  observation: z.string().nullable(),
  thought: Text,
  response: Text,
  // Older versions keep it as JSON text.
  state: Anything,
});
type Entry = z.infer<typeof Entry>;
const Mark = z.union([
  z.object({ trajectory: z.tuple([Entry], z.unknown()) }),
  z.object({ trajectory: z.tuple([]), history: z.array(z.unknown()) }),
]);
const Trajectory = z.object({
  trajectory: z.array(Entry),
  history: maybe(z.array(z.object({ role: Text, content: Anything, is_demo: maybe(z.boolean()) }))),
});
const State = z.object({ open_file: Text, working_dir: Text });

const VIEWS = /^(?:open|goto|scroll_up|scroll_down|find_file|search_dir|search_file|filemap)$/;
const EDITS = /^(?:create|edit|insert|append)$/;
/** These work on the open file, which the action does not name. */
const IN_OPEN_FILE = /^(?:goto|scroll_up|scroll_down|edit|insert|append)$/;
const FAILED_EDIT =
  /^\s*(?:Your proposed edit has introduced|No replacement was performed|Your edit was not applied|No file open)/;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;

export const sweAgent: Format = {
  name: 'swe-agent',
  title: 'SWE-agent',
  recognises: (value) => Mark.safeParse(value).success,
  open: runPerRecord(read),
};

function read(value: unknown): TranscriptRun {
  const { trajectory, history } = Trajectory.parse(value);
  const task = history?.find(({ role, is_demo }) => role === 'user' && !is_demo);
  const turns = trajectory.map((entry, index) =>
    turnOf(entry.thought ?? entry.response ?? '', stepsOf(entry), {
      user: index === 0 && task ? textOf(task.content) : undefined,
    }),
  );
  return { cwd: stateOf(trajectory[0]?.state).working_dir, turns };
}

/** An action is a line for the shell, where SWE-agent's own tools are commands too. */
function stepsOf(entry: Entry): RecordedCall[] {
  const action = entry.action?.trim();
  if (!action) return [];
  const output = entry.observation ?? '';
  const [name = '', first, second] = Array.from(
    action.split('\n', 1).join().matchAll(WORD),
    (word) => word[1] ?? word[2] ?? word[0],
  );
  const result = { output, isError: FAILED_EDIT.test(output) };
  if (name === 'str_replace_editor')
    return [recordedCall(name, { command: first, path: second, action }, result)];
  if (name === 'submit') return [recordedCall(name, { action }, { output })];
  if (!VIEWS.test(name) && !EDITS.test(name)) return [recordedCall('bash', { command: action }, { output })];
  const step = recordedCall(name, { action }, result);
  step.role = EDITS.test(name) ? 'write' : 'read';
  if (IN_OPEN_FILE.test(name)) step.path = stateOf(entry.state).open_file;
  else if (name === 'open' || name === 'create') step.path = first;
  return [step];
}

function stateOf(state: unknown): z.infer<typeof State> {
  try {
    return State.parse(typeof state === 'string' ? JSON.parse(state) : state);
  } catch {
    return {};
  }
}
