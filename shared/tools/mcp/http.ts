import {
  isJSONRPCRequest,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a server has to acknowledge the end of its session. */
const FAREWELL_MS = 1000;
const LOST = {
  code: ProtocolErrorCode.InternalError,
  message: 'The connection was lost before the answer. The call may still have had its effect.',
};

export class HttpTransport extends StreamableHTTPClientTransport {
  constructor(url: string, headers: Record<string, string>) {
    super(new URL(url), { requestInit: { headers } });
  }

  /** The SDK would wait out the timeout for a stream that is gone. It ignores this error after a real answer. */
  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    return super.send(message, {
      ...options,
      onRequestStreamEnd: () => {
        options?.onRequestStreamEnd?.();
        if (isJSONRPCRequest(message)) this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: LOST });
      },
    });
  }

  override async close(): Promise<void> {
    const farewell = this.terminateSession().catch(() => undefined);
    await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
    await super.close();
  }
}
