import {
  SdkError,
  SdkErrorCode,
  type CallToolRequestParams,
  type CallToolResult,
  type Tool as Declaration,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../protocol/errors';
import { Session, type Era, type ServerTransport } from './session';

const START_SECONDS = 30;
const CALL_SECONDS = 120;
/** Progress extends a call to at most this many times its timeout. */
const MAX_EXTENSION = 30;
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_REASON = 2000;
const UNCERTAIN = 'The call may still have had its effect.';

/** One server, over as many sessions as it takes. Its errors are worded for the model or a person. */
export class Connection {
  /** Those of the first session, since the model's tools do not change in a run. */
  readonly declarations: Declaration[];
  readonly warnings: string[];
  private renewing?: Promise<void>;
  /** Expired sessions stay open while a call of theirs may yet be answered. */
  private readonly expired: Session[] = [];
  private running = 0;
  private readonly closing = new AbortController();

  private constructor(
    readonly name: string,
    private readonly newTransport: () => ServerTransport,
    private readonly timeout: number | undefined,
    private session: Session,
  ) {
    this.declarations = session.declarations;
    this.warnings = [...session.warnings].map((text) => `The MCP server "${name}": ${text}`);
  }

  static async open(
    name: string,
    newTransport: () => ServerTransport,
    timeout: number | undefined,
    cancel: AbortSignal | undefined,
  ): Promise<Connection> {
    return new Connection(name, newTransport, timeout, await start(newTransport, timeout, cancel));
  }

  async call(name: string, args: Record<string, unknown>, cancel: AbortSignal): Promise<CallToolResult> {
    const seconds = this.timeout ?? CALL_SECONDS;
    const { signal, clear } = deadline(seconds * MAX_EXTENSION, cancel);
    // A server reports progress only to a caller that listens for it.
    const options = { signal, timeout: seconds * 1000, resetTimeoutOnProgress: true, onprogress() {} };
    this.running++;
    try {
      return await this.send({ name, arguments: args }, options);
    } catch (error) {
      const what =
        signal.aborted && !cancel.aborted
          ? `did not finish within ${seconds * MAX_EXTENSION} seconds. ${UNCERTAIN}`
          : this.explain(error, seconds);
      throw new Error(`The MCP server "${this.name}" ${what}`, { cause: error });
    } finally {
      clear();
      if (--this.running === 0) for (const { transport } of this.expired.splice(0)) void transport.close();
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.renewing?.catch(() => undefined);
    await Promise.all([this.session, ...this.expired].map(({ transport }) => transport.close()));
  }

  /** Sends a call again only if it is sure not to have run, and only once. */
  private async send(
    params: CallToolRequestParams,
    options: RequestOptions & { signal: AbortSignal },
  ): Promise<CallToolResult> {
    const { session } = this;
    try {
      return await session.call(params, options);
    } catch (error) {
      if (!(await session.hasExpired(error, options))) throw error;
    }
    // Calls that ran side by side share one new session.
    if (session === this.session) await (this.renewing ??= this.renew(options.signal));
    return this.session.call(params, options);
  }

  private async renew(cancel: AbortSignal): Promise<void> {
    try {
      const fresh = await start(
        this.newTransport,
        this.timeout,
        AbortSignal.any([cancel, this.closing.signal]),
      );
      this.expired.push(this.session);
      this.session = fresh;
    } catch (error) {
      const message = `Its session ended, so the call did not run, and no new one began. ${messageOf(error)}`;
      throw new Error(message, { cause: error });
    } finally {
      this.renewing = undefined;
    }
  }

  private explain(error: unknown, seconds: number): string {
    const { transport } = this.session;
    if (transport.ending)
      return withLastWords(
        `has stopped, so none of its tools works any more. ${transport.ending}`,
        transport,
      );
    if (isTimeout(error)) return `did not answer within ${seconds} seconds. ${UNCERTAIN}`;
    return `failed: ${reasonOf(error)}`;
  }
}

/**
 * The handshake goes first, since a newer server must refuse it with an error, whereas older ones may hang or exit
 * on a request that comes before it.
 */
async function start(
  newTransport: () => ServerTransport,
  callSeconds: number | undefined,
  cancel: AbortSignal | undefined,
): Promise<Session> {
  const seconds = Math.max(START_SECONDS, callSeconds ?? 0);
  const timeout = Math.ceil(seconds * 1000);
  const { signal, clear } = deadline(seconds, cancel);
  let failure: Error | undefined;
  for (const era of ['legacy', 'modern'] satisfies Era[]) {
    const session = new Session(newTransport(), era);
    const { transport } = session;
    // Closing also ends what takes no timeout, such as a notification that is never acknowledged.
    const giveUp = (): void => void transport.close();
    signal.addEventListener('abort', giveUp);
    let connected = false;
    try {
      signal.throwIfAborted();
      await session.connect(timeout);
      if (session.missesTasks) {
        await transport.close();
        continue;
      }
      connected = true;
      await session.list(timeout);
      clear();
      return session;
    } catch (error) {
      const stopped = cancel?.aborted
        ? 'Its start was cancelled.'
        : `It was not ready within ${seconds} seconds.`;
      const ending = signal.aborted || isTimeout(error) ? stopped : transport.ending;
      await transport.close();
      const worded = new Error(withLastWords(ending ?? reasonOf(error), transport), { cause: error });
      // Of a server that speaks neither era, the first refusal says the most.
      failure = connected || signal.aborted ? worded : (failure ?? worded);
      if (connected || ending) break;
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
  }
  clear();
  throw failure as Error;
}

/** Not `AbortSignal.timeout`, which Node 20 may collect before it fires once it is combined with another. */
function deadline(
  seconds: number,
  cancel: AbortSignal | undefined,
): { signal: AbortSignal; clear: () => void } {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), Math.min(seconds * 1000, MAX_TIMER_MS)).unref();
  return {
    signal: AbortSignal.any([late.signal, ...(cancel ? [cancel] : [])]),
    clear: () => clearTimeout(timer),
  };
}

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

function withLastWords(text: string, { lastWords }: ServerTransport): string {
  return lastWords ? `${text} Its standard error ended with:\n${lastWords}` : text;
}

function reasonOf(error: unknown): string {
  // `fetch` says only that it failed, and keeps the reason in the cause.
  const cause = error instanceof TypeError && error.cause ? ` (${messageOf(error.cause)})` : '';
  const status = error instanceof SdkError && 'status' in error ? `HTTP ${String(error.status)}: ` : '';
  return `${status}${messageOf(error)}${cause}`.slice(0, MAX_REASON);
}
