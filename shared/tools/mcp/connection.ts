import {
  Client,
  SdkError,
  SdkErrorCode,
  type CallToolResult,
  type Tool as Declaration,
  type Transport,
} from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import { messageOf } from '../../protocol/errors';

const START_SECONDS = 30;
const CALL_SECONDS = 120;
const MAX_PAGES = 64;
const MAX_REASON = 2000;

export interface ServerTransport extends Transport {
  /** Why the server is gone, once it is. */
  readonly ending?: string;
  /** The end of its standard error. */
  readonly lastWords?: string;
}

/** One server. Its errors are worded for the model or a person. */
export class Connection {
  declarations: Declaration[] = [];
  // The SDK would log to the console, which carries the run's result.
  private readonly client = new Client({ name: 'headway', version }, { listMaxPages: MAX_PAGES, logger: {} });

  constructor(
    readonly name: string,
    private readonly transport: ServerTransport,
    private readonly timeout: number | undefined,
  ) {}

  async open(cancel: AbortSignal | undefined): Promise<void> {
    const seconds = Math.max(START_SECONDS, this.timeout ?? 0);
    const timeout = Math.ceil(seconds * 1000);
    // Closing also ends what takes no timeout, such as a notification that is never acknowledged.
    let cause: string | undefined;
    const giveUp = (why: string): void => {
      cause ??= why;
      void this.close();
    };
    const onCancel = (): void => giveUp('Its start was cancelled.');
    const deadline = setTimeout(giveUp, timeout, `It was not ready within ${seconds} seconds.`);
    cancel?.addEventListener('abort', onCancel);
    try {
      cancel?.throwIfAborted();
      await this.client.connect(this.transport, { timeout });
      this.declarations = (await this.client.listTools(undefined, { timeout })).tools;
    } catch (error) {
      const reason = cause ?? this.transport.ending ?? reasonOf(error);
      await this.close();
      throw new Error(this.withLastWords(reason), { cause: error });
    } finally {
      clearTimeout(deadline);
      cancel?.removeEventListener('abort', onCancel);
    }
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const seconds = this.timeout ?? CALL_SECONDS;
    try {
      return await this.client.callTool({ name, arguments: args }, { signal, timeout: seconds * 1000 });
    } catch (error) {
      throw new Error(`The MCP server "${this.name}" ${this.explain(error, seconds)}`, { cause: error });
    }
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  private explain(error: unknown, seconds: number): string {
    const { ending } = this.transport;
    if (ending) return this.withLastWords(`has stopped, so none of its tools works any more. ${ending}`);
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return `did not answer within ${seconds} seconds. The call may still have had its effect.`;
    return `failed: ${reasonOf(error)}`;
  }

  private withLastWords(text: string): string {
    const { lastWords } = this.transport;
    return lastWords ? `${text} Its standard error ended with:\n${lastWords}` : text;
  }
}

function reasonOf(error: unknown): string {
  // `fetch` says only that it failed, and keeps the reason in the cause.
  const cause = error instanceof TypeError && error.cause ? ` (${messageOf(error.cause)})` : '';
  const status = error instanceof SdkError && 'status' in error ? `HTTP ${String(error.status)}: ` : '';
  return `${status}${messageOf(error)}${cause}`.slice(0, MAX_REASON);
}
