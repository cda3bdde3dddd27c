import type { Message, Reply, ToolSpec } from '../protocol/messages';

export interface ModelRequest {
  /** Who asks: `main` or a subagent's name. */
  agent: string;
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  /** Forbid calls. The tools are still listed where that keeps the prompt cache. */
  toolsOff: boolean;
}

export interface Delta {
  kind: 'text' | 'reasoning';
  text: string;
}

export interface ReplyOptions {
  signal: AbortSignal;
  /** Answering `cut` ends the stream: the reply is what came so far, without calls. */
  onDelta: (delta: Delta) => 'cut' | undefined;
}

/** One wire protocol. */
export interface Provider {
  readonly name: string;
  readonly model: string;
  /**
   * One attempt at one whole reply. Rejects with a `ProviderError`, or with the signal's reason.
   * Call ids are as the server gave them, so possibly empty or repeated.
   */
  reply(request: ModelRequest, options: ReplyOptions): Promise<Reply>;
}

export class ProviderError extends Error {
  constructor(
    message: string,
    /** `transient` is worth another try; `overflow` needs a smaller request. */
    readonly kind: 'transient' | 'overflow' | 'fatal',
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
