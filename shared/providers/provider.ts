import type { Message, Reply, ToolSpec } from '../protocol/messages';
import type { Fault } from '../protocol/result';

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
  /** Told when a setting is changed or left out because the model does not take it. */
  onWarning?: (message: string) => void;
}

export interface Capabilities {
  /** In tokens. */
  contextWindow?: number;
  images?: boolean;
  /** The server's chat template shows the model only the text of its earlier turns, not their calls. */
  dropsCalls?: boolean;
}

/** One wire protocol. */
export interface Provider {
  readonly name: string;
  readonly model: string;
  /** For a model whose price depends on who serves it. */
  readonly baseUrl?: string;
  /** Keys and tokens that it has fetched so far, which must never be shown or stored. */
  readonly secrets?: readonly string[];
  /**
   * One attempt at one whole reply. Rejects with a `ProviderError`, or with the signal's reason.
   * Call ids are as the server gave them, so possibly empty or repeated.
   */
  reply(request: ModelRequest, options: ReplyOptions): Promise<Reply>;
  /** What the server or a table says of the model. Asked once, beside the first request. Never rejects. */
  capabilities?(signal: AbortSignal): Promise<Capabilities>;
}

export const hostOf = ({ baseUrl }: Provider): string | undefined =>
  baseUrl ? new URL(baseUrl).host : undefined;

export type FailureDetails = Omit<ProviderError, keyof Error | 'kind'>;

export class ProviderError extends Error {
  /** The HTTP status, or the one that an error inside a stream stands for. */
  readonly status?: number;
  /** The server's own sentence, without secrets. */
  readonly words?: string;
  /** The error's machine-readable type, code and parameter. */
  readonly labels?: string;
  readonly fault?: Fault;
  readonly retryAfterMs?: number;
  /** For `overflow`: the window in tokens, if the server named it. */
  readonly contextWindow?: number;

  constructor(
    message: string,
    /** `transient` is worth another try; `overflow` needs a smaller request. */
    readonly kind: 'transient' | 'overflow' | 'fatal',
    details: FailureDetails = {},
  ) {
    super(message);
    Object.assign(this, details);
  }
}
