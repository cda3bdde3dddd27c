import * as z from 'zod';
import { Amount, Anything, fieldOf, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenReply, Recording, type Result, say, spend } from '../recording';
import { DENIED, textOf } from '../turns';
import { CodexUsage } from './codex-usage';

const Item = z.object({
  id: z.string(),
  type: Text,
  /** The first versions' name for `type`. */
  item_type: Text,
  status: Text,
  text: Text,
  command: Text,
  aggregated_output: Text,
  exit_code: Amount,
  changes: z.array(z.object({ path: z.string(), kind: Anything })).optional(),
  server: Text,
  tool: Text,
  arguments: Anything,
  result: z.object({ content: Anything }).nullish().catch(undefined),
  error: z.object({ message: Text }).nullish().catch(undefined),
  query: Text,
});
type Item = z.infer<typeof Item>;
const ItemEvent = z.object({ item: Item });
const Event = z.object({ thread_id: Text, usage: CodexUsage.nullish() });

/** Codex logs a script as the command line of the shell that ran it. */
function scriptOf(command = ''): string {
  const [, quoted, bare] = /^(?:\S*\/)?(?:ba|z)?sh -l?c (?:(["'][^]*["'])|(\S+))$/.exec(command) ?? [];
  if (quoted === undefined) return bare ?? command;
  return quoted.replace(
    /'([^']*)'|"((?:[^"\\]|\\[^])*)"/g,
    (_, single?: string, double?: string) => single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
  );
}

function callOfItem(type: string | undefined, item: Item): [tool: string, args: unknown] | undefined {
  switch (type) {
    case 'command_execution':
      return [type, { command: scriptOf(item.command) }];
    case 'file_change':
      // The patch is not logged: without the id, two edits of one file would look like the same edit.
      return [type, { path: item.changes?.[0]?.path, changes: item.changes, id: item.id }];
    case 'mcp_tool_call':
      return [`mcp__${item.server}__${item.tool}`, item.arguments ?? {}];
    case 'web_search':
      return [type, { query: item.query }];
    default:
      return undefined;
  }
}

function resultOf(item: Item): Result {
  const output = item.aggregated_output ?? item.error?.message ?? textOf(item.result?.content ?? '');
  if (item.status === 'declined') return { output, refusal: DENIED };
  const isError = item.status === 'failed' || Boolean(item.exit_code);
  const changed = isError ? undefined : item.changes?.map(({ path }) => path);
  return { output, isError, exitCode: item.exit_code, changed };
}

class Reader implements RunReader {
  private recording = new Recording();
  /** The stream does not mark replies: one is taken to end when all its calls have. */
  private current: OpenReply | undefined;
  private readonly running = new Set<string>();

  add({ value }: JsonRecord): TranscriptRun | undefined {
    const type = fieldOf(value, 'type');
    if (type === 'item.started' || type === 'item.completed') {
      this.item(ItemEvent.parse(value).item, type === 'item.completed');
    } else if (type === 'turn.completed' || type === 'turn.started') {
      // Codex's turn is all the work on one prompt, so its usage falls on the last reply.
      const { usage } = Event.parse(value);
      if (usage && this.recording.last) spend(this.recording.last, usage);
      if (type === 'turn.started') this.recording.message(undefined);
      this.current = undefined;
      this.running.clear();
    } else if (type === 'thread.started') {
      const { thread_id } = Event.parse(value);
      const finished = thread_id === this.recording.id ? undefined : this.end();
      this.recording.id = thread_id;
      return finished;
    }
    return undefined;
  }

  end(): TranscriptRun | undefined {
    const run = this.recording.run();
    this.recording = new Recording();
    this.current = undefined;
    this.running.clear();
    return run;
  }

  private item(item: Item, completed: boolean): void {
    const type = item.type ?? item.item_type;
    if (completed && (type === 'agent_message' || type === 'assistant_message')) {
      // A command left running does not hold the model's next words back.
      if (this.current?.calls.length) this.current = undefined;
      say((this.current ??= this.recording.reply()), item.text ?? '');
    }
    const made = callOfItem(type, item);
    if (!made) return;
    const call =
      (this.running.delete(item.id) ? this.recording.find(item.id) : undefined) ??
      this.recording.call((this.current ??= this.recording.reply()), item.id, ...made);
    call.args = made[1];
    if (!completed) return void this.running.add(item.id);
    call.result = resultOf(item);
    if (this.current?.calls.length && this.current.calls.every(({ result }) => result))
      this.current = undefined;
  }
}

/** The events of `codex exec --json`. */
export const codexExec: Format = {
  name: 'codex-exec',
  title: 'Codex exec',
  recognises: (value) =>
    /^(?:thread\.started|item\.(?:started|completed))$/.test(String(fieldOf(value, 'type'))),
  open: () => new Reader(),
};
