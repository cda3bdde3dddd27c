import type { Message } from '../protocol/messages';
import type { Agent } from './agent';
import { CHARACTERS_PER_TOKEN } from './model-limits';

const IMAGE_TOKENS = 1500;
/** What a protocol wraps each message and call in. */
const FRAME_CHARACTERS = 60;

export function tokensOf(messages: readonly Message[]): number {
  let characters = 0;
  let images = 0;
  for (const message of messages) {
    characters += message.text.length + FRAME_CHARACTERS;
    if (message.role !== 'assistant') images += message.images?.length ?? 0;
    else {
      for (const call of message.calls) characters += call.arguments.length + FRAME_CHARACTERS;
      for (const { text } of message.reasoning) characters += text.length;
    }
  }
  return Math.ceil(characters / CHARACTERS_PER_TOKEN) + images * IMAGE_TOKENS;
}

/** What every request of an agent holds besides its history. */
export function fixedTokens({ system, registry }: Agent): number {
  return Math.ceil((system.length + registry.characters) / CHARACTERS_PER_TOKEN);
}

/** The next request's size: by the server's last count where that is higher than our estimate. */
export function requestTokens(agent: Agent): number {
  const { messages, counted } = agent.state.conversation;
  const byCount = counted ? counted.tokens + tokensOf(messages.slice(counted.messages)) : 0;
  return Math.max(byCount, fixedTokens(agent) + tokensOf(messages));
}
