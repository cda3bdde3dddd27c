import * as z from 'zod';
import { Amount, Anything, Count, fieldOf, Flag, maybe, Text } from '../fields';
import type { Format, JsonRecord, RunReader, TranscriptRun } from '../format';
import { type OpenReply, Recording, type Result, spend } from '../recording';
import { textOf } from '../turns';

const Usage = z.object({
  input: Count,
  output: Count,
  cacheRead: Count,
  cacheWrite: Count,
  cost: maybe(z.object({ total: Amount })),
});
const Message = z.object({
  role: z.string(),
  content: Anything,
  model: Text,
  usage: maybe(Usage),
  stopReason: Text,
  timestamp: Amount,
  toolCallId: Text,
  isError: Flag,
});
const Call = z.object({ id: Text, name: z.string(), arguments: Anything });
const Header = z.object({
  type: z.literal('session'),
  id: z.string(),
  timestamp: z.string(),
  cwd: z.string(),
});
const Entry = z.object({
  type: z.string(),
  id: Text,
  parentId: Text,
  message: Anything,
  usage: maybe(Usage),
});

const EXIT = /\s*Command exited with code (-?\d+)$/;

function resultOf(output: string, isError: boolean): Result {
  if (!isError) return { output };
  if (/(?:^|\n)(?:Command|Operation) aborted$/.test(output)) return { output, cancelled: true };
  const exit = EXIT.exec(output);
  return exit ? { output: output.slice(0, exit.index), exitCode: Number(exit[1]) } : { output, isError };
}

function charge(
  reply: OpenReply,
  { input, output, cacheRead, cacheWrite, cost }: z.infer<typeof Usage>,
): void {
  spend(reply, {
    input_tokens: input + cacheRead + cacheWrite,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  });
  // A model whose price pi does not know costs 0.
  if (cost?.total) reply.cost = (reply.cost ?? 0) + cost.total;
}

/** A session is a tree, written as it grew. Every branch was paid for, so all are read, in that order. */
class Reader implements RunReader {
  private recording = new Recording();
  private leaf: string | undefined;

  add({ value }: JsonRecord): TranscriptRun | undefined {
    if (fieldOf(value, 'type') === 'session') {
      const { id, cwd } = Header.parse(value);
      const finished = this.end();
      Object.assign(this.recording, { id, cwd });
      return finished;
    }
    const { type, id, parentId, message, usage } = Entry.parse(value);
    // The person went back, so what follows repeats nothing that the model remembers.
    if (parentId && this.leaf && parentId !== this.leaf) this.recording.message(undefined);
    this.leaf = id ?? this.leaf;
    if (type === 'message' || type === 'message_end') this.message(Message.parse(message), id);
    if (type === 'compaction' || type === 'compaction_end') this.recording.compacted();
    if (usage && this.recording.last) charge(this.recording.last, usage);
    return undefined;
  }

  end(): TranscriptRun | undefined {
    const run = this.recording.run();
    this.recording = new Recording();
    this.leaf = undefined;
    return run;
  }

  private message(message: z.infer<typeof Message>, id?: string): void {
    const { role, content, model, usage, stopReason, timestamp: at } = message;
    if (role === 'user') this.recording.message(textOf(content));
    else if (role === 'bashExecution') this.recording.message(undefined);
    else if (role === 'toolResult') {
      const call = this.recording.find(message.toolCallId);
      if (call) call.result = resultOf(textOf(content), message.isError);
    } else if (role === 'assistant') {
      const calls = [content].flat().filter((part) => fieldOf(part, 'type') === 'toolCall');
      const text = textOf(content);
      // A request that failed is stored as an empty reply, which the model never gave.
      const hasFailed = (stopReason === 'error' || stopReason === 'aborted') && !text && calls.length === 0;
      const reply = hasFailed
        ? this.recording.last
        : Object.assign(this.recording.reply({ model }), { text, at, origin: id && `${id} ${at}` });
      if (!reply) return;
      if (usage) charge(reply, usage);
      for (const call of z.array(Call).parse(calls))
        this.recording.call(reply, call.id, call.name, call.arguments);
    }
  }
}

/** pi's stored sessions, and its `--mode json`. */
export const pi: Format = {
  name: 'pi',
  title: 'pi',
  recognises: (value) => Header.safeParse(value).success,
  open: () => new Reader(),
};
