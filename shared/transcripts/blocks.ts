// The content blocks of Anthropic's Messages API.
import * as z from 'zod';
import { Anything, Flag, Text } from './fields';
import { type OpenReply, type Recording, say } from './recording';
import { textOf } from './turns';
import { claudeResult } from './wrappers';

const Block = z.object({
  type: z.string(),
  text: Text,
  id: Text,
  name: Text,
  input: Anything,
  tool_use_id: Text,
  content: Anything,
  is_error: Flag,
});
type Block = z.infer<typeof Block>;

export const Blocks = z.union([
  z.array(Block),
  z.string().transform((text) => [Block.parse({ type: 'text', text })]),
]);

export function recordReply(recording: Recording, reply: OpenReply, blocks: Block[]): void {
  for (const { type, text, id, name, input } of blocks) {
    if (type === 'text') say(reply, text ?? '');
    if (type === 'tool_use') recording.call(reply, id, name ?? '', input);
  }
}

/** Returns whether there were any results. */
export function recordResults(recording: Recording, blocks: Block[]): boolean {
  const results = blocks.filter(({ type }) => type === 'tool_result');
  for (const { tool_use_id, content, is_error } of results) {
    const call = recording.find(tool_use_id);
    if (call) call.result = claudeResult(textOf(content), is_error);
  }
  return results.length > 0;
}
