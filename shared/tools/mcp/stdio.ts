import { ReadBuffer, serializeMessage, type JSONRPCMessage } from '@modelcontextprotocol/client';
import { once } from 'node:events';
import { Clip } from '../../workspace/output-clip';
import type { Argv, Child, ProcessGroups, SpawnOptions } from '../../workspace/process-groups';
import type { Secrets } from '../../workspace/secrets';
import type { ServerTransport } from './session';

const MAX_MESSAGE_MIB = 10;
const STDERR_QUOTED = 1000;
/** Far more than is quoted, so that a secret is redacted before any cut near the end can split it. */
const STDERR_KEPT = 16_000;
/** How long a server has to leave once its input ends, and its pipes to drain once it has left. */
const LEAVE_MS = 300;

/** Unlike the SDK's own, this one puts the server in a process group that cannot outlive us. */
export class StdioTransport implements ServerTransport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  ending?: string;
  private readonly stdout = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MIB * 2 ** 20 });
  private readonly stderr = new Clip(STDERR_KEPT);
  private child?: Child;
  private closing?: Promise<void>;

  constructor(
    private readonly groups: ProcessGroups,
    private readonly argv: Argv,
    private readonly secrets: Secrets,
    private readonly options: SpawnOptions,
  ) {}

  get lastWords(): string {
    return this.secrets.redact(this.stderr.kept).trim().slice(-STDERR_QUOTED);
  }

  async start(): Promise<void> {
    const child = (this.child = await this.groups.spawn(this.argv, { ...this.options, keepStdin: true }));
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.stderr.add(text));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    // Not `close`: a child of the server may hold the pipes open.
    child.once('exit', (code, signal) => {
      this.ending ??= signal ? `It was ended by ${signal}.` : `It exited with code ${String(code)}.`;
      void this.close();
    });
  }

  /** A write that fails needs no report of its own: the exit that caused it follows. */
  send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin?.write(serializeMessage(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    return (this.closing ??= this.stop());
  }

  private async stop(): Promise<void> {
    const { child } = this;
    if (child) {
      child.stdin?.end();
      await once(child, 'close', { signal: AbortSignal.timeout(LEAVE_MS) }).catch(() => undefined);
      await this.groups.end(child);
      child.stdout.destroy();
      child.stderr.destroy();
    }
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    try {
      this.stdout.append(chunk);
    } catch {
      this.ending ??= `It was stopped for a message of over ${MAX_MESSAGE_MIB} MiB.`;
      void this.close();
    }
    for (;;) {
      try {
        const message = this.stdout.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Servers print logs here by mistake. The line is used up, and the next may be a message.
      }
    }
  }
}
