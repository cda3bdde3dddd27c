import type { AgentEvent } from '../protocol/events';
import type { Message } from '../protocol/messages';

const UNFINISHED = 'The run was interrupted during this call. It may or may not have taken effect.';
/** Some servers reject an assistant message that is empty. */
const EMPTY_REPLY = '(no reply)';

/** What one agent's model sees, folded from events. A live run and a resumed one build it alike. */
export class Conversation {
  readonly messages: Message[] = [];

  apply(event: AgentEvent): void {
    switch (event.type) {
      case 'user':
        this.messages.push({ role: 'user', text: event.text, images: event.images });
        break;
      case 'note':
        this.addNote(event.text);
        break;
      case 'reply': {
        const { text, reasoning, calls } = event;
        this.messages.push({
          role: 'assistant',
          text: text.trim() || calls.length > 0 ? text : EMPTY_REPLY,
          reasoning,
          calls,
        });
        // Each call has its result from the start, so the history is valid wherever the run ends.
        for (const { id, name } of calls)
          this.messages.push({ role: 'tool', callId: id, name, text: UNFINISHED, isError: true });
        break;
      }
      case 'tool_result': {
        const index = this.messages.findLastIndex(
          (message) => message.role === 'tool' && message.callId === event.call_id,
        );
        const waiting = this.messages[index];
        if (waiting?.role === 'tool')
          this.messages[index] = {
            ...waiting,
            text: event.text,
            isError: event.kind !== 'ok',
            images: event.images,
          };
        break;
      }
      default:
    }
  }

  /** A message of its own after tool results would break the role order that some servers demand. */
  private addNote(text: string): void {
    const last = this.messages.at(-1);
    if (!last || last.role === 'assistant') this.messages.push({ role: 'user', text });
    else this.messages[this.messages.length - 1] = { ...last, text: `${last.text}\n\n${text}` };
  }
}
