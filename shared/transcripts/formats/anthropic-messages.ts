import * as z from 'zod';
import { Blocks, recordReply, recordResults } from '../blocks';
import { withMessages } from '../chat';
import { fieldOf, Text } from '../fields';
import { type Format, runPerRecord } from '../format';
import { isNudge } from '../harness';
import { demandPaired } from '../legible';
import { Recording } from '../recording';
import { textOf } from '../turns';

const Conversation = z.object({
  id: Text,
  model: Text,
  messages: z.array(z.object({ role: z.string(), content: Blocks })),
});

const listAt = (value: unknown, name: string): unknown[] => [fieldOf(value, name)].flat();

/** A conversation of Anthropic's Messages API. One without a call is read like OpenAI's. */
export const anthropicMessages: Format = {
  name: 'anthropic-messages',
  title: 'Anthropic messages',
  recognises: (value) =>
    listAt(withMessages(value), 'messages').some((message) =>
      listAt(message, 'content').some((block) => fieldOf(block, 'type') === 'tool_use'),
    ),
  open: runPerRecord((value) => {
    const { id, model, messages } = Conversation.parse(withMessages(value));
    const recording = new Recording();
    for (const { role, content } of messages) {
      if (role === 'assistant') recordReply(recording, recording.reply({ model }), content);
      else if (role === 'user' && !recordResults(recording, content) && !isNudge(textOf(content)))
        recording.message(textOf(content));
    }
    const turns = recording.run()?.turns ?? [];
    // A history that was cut may open with the result of a call that is gone.
    const strays = messages
      .slice(1)
      .flatMap(({ content }) => content)
      .filter(({ type, tool_use_id }) => type === 'tool_result' && !recording.find(tool_use_id));
    demandPaired(turns, strays.length);
    return { id, turns };
  }),
};
