import {
  Client,
  isJSONRPCResultResponse,
  SdkHttpError,
  type CallToolRequestParams,
  type CallToolResult,
  type Tool as Declaration,
  type RequestOptions,
  type Transport,
} from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { version } from '../../../package.json';
import { usable } from './declarations';
import { resultOfTask } from './tasks';

const MAX_PAGES = 64;
const TASKS = 'io.modelcontextprotocol/tasks';

export interface ServerTransport extends Transport {
  /** Why the server is gone, once it is. */
  readonly ending?: string;
  /** The end of its standard error. */
  readonly lastWords?: string;
}

/** Up to 2025-11-25 the protocol begins with `initialize`. From 2026-07-28 on it has no handshake. */
export type Era = 'legacy' | 'modern';

/** The protocol, spoken over one transport from its start to its end. */
export class Session {
  declarations: Declaration[] = [];
  readonly warnings = new Set<string>();
  private readonly client: Client;
  private readonly tasks?: TasksClientExtension;
  private readonly warn = (text: unknown): void => void this.warnings.add(String(text));

  constructor(
    readonly transport: ServerTransport,
    era: Era,
  ) {
    if (era === 'modern') this.tasks = new TasksClientExtension();
    this.client = new Client(
      { name: 'headway', version },
      {
        listMaxPages: MAX_PAGES,
        // The SDK would log to the console, which carries the run's result.
        logger: { warn: this.warn },
        ...(this.tasks && { versionNegotiation: { mode: 'auto' }, extensions: [this.tasks] }),
      },
    );
  }

  connect(timeout: number): Promise<void> {
    return this.client.connect(this.transport, { timeout });
  }

  /** Whether the server has tasks, which it serves only without the handshake that this session began with. */
  get missesTasks(): boolean {
    return !this.tasks && this.client.getServerCapabilities()?.extensions?.[TASKS] !== undefined;
  }

  async list(timeout: number): Promise<void> {
    const deliver = this.transport.onmessage;
    this.transport.onmessage = (message, extra) => {
      if (isJSONRPCResultResponse(message) && Array.isArray(message.result.tools) && !message.result.content)
        message.result.tools = usable(message.result.tools, this.warn);
      deliver?.(message, extra);
    };
    this.declarations = (await this.client.listTools(undefined, { timeout })).tools;
  }

  async call(params: CallToolRequestParams, options: RequestOptions): Promise<CallToolResult> {
    if (!this.tasks || this.client.getProtocolEra() !== 'modern')
      return this.client.callTool(params, options);
    const outcome = await this.tasks.callTool(params, options);
    if (outcome.kind === 'result') return outcome.result;
    return resultOfTask(this.tasks, outcome.task.taskId, options.signal);
  }

  /** Whether `error` shows that the server has forgotten this session, and so turned the request away unread. */
  async hasExpired(error: unknown, options: RequestOptions): Promise<boolean> {
    if (this.transport.sessionId === undefined || !(error instanceof SdkHttpError)) return false;
    if (error.status === 404) return true;
    // The specification says 404, but many servers say 400, its own reference server among them.
    if (error.status !== 400 || !/session|initiali[sz]/i.test(error.message)) return false;
    return this.client.ping(options).then(
      () => false,
      (again: unknown) => again instanceof SdkHttpError && again.status === 400,
    );
  }
}
