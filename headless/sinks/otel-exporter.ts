// OTLP over HTTP, as JSON.
import { setMaxListeners } from 'node:events';
import { version } from '../../package.json';
import { messageOf } from '../../shared/protocol/errors';
import { Failures } from '../../shared/providers/failures';
import { ProviderError } from '../../shared/providers/provider';
import { post } from '../../shared/providers/transport';
import { keyValues } from './otel-attributes';
import type { OtelSettings } from './otel-settings';
import { portableJson } from './portable-json';

const INTERVAL_MS = 1000;
const SILENCE_SECONDS = 10;
const MAX_BATCH_BYTES = 512 * 1024;
const MAX_QUEUE_BYTES = 4 * 2 ** 20;
const RETRYABLE = new Set([429, 502, 503, 504]);

/** Without the advice that suits a model's server. */
class CollectorFailures extends Failures {
  override status(status: number): ProviderError {
    return this.of(RETRYABLE.has(status) ? 'transient' : 'fatal', `answered ${status}`);
  }
}

/** Sends spans beside the run, one request at a time, from a queue that drops its oldest when full. */
export class Exporter {
  private readonly queue: string[] = [];
  private readonly closing = new AbortController();
  private readonly timer = setInterval(() => this.tick(), INTERVAL_MS).unref();
  private queuedBytes = 0;
  private unconfirmed = 0;
  private sending?: Promise<void>;
  private problem = 'the collector did not keep up';

  constructor(
    private readonly settings: OtelSettings,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  add(span: object): void {
    this.unconfirmed++;
    this.enqueue(portableJson(span));
  }

  /** Sends all that is left at once. Rejects if any span of the run may be lost. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    const { url, exitWaitMs } = this.settings;
    const late = new Error(`${url.host} did not answer within ${exitWaitMs} ms of the run's end`);
    const deadline = setTimeout(() => this.closing.abort(late), exitWaitMs);
    const requests = [this.sending ?? Promise.resolve()];
    while (this.queue.length > 0) requests.push(this.send(this.takeBatch()));
    await Promise.all(requests);
    clearTimeout(deadline);
    if (this.unconfirmed > 0)
      throw new Error(`OpenTelemetry spans may be lost (${this.unconfirmed}): ${this.problem}`);
  }

  private tick(): void {
    if (this.queue.length === 0) return;
    this.sending ??= this.send(this.takeBatch()).finally(() => (this.sending = undefined));
  }

  private enqueue(span: string): void {
    this.queue.push(span);
    this.queuedBytes += Buffer.byteLength(span);
    while (this.queuedBytes > MAX_QUEUE_BYTES)
      this.queuedBytes -= Buffer.byteLength(this.queue.shift() ?? '');
  }

  private takeBatch(): string[] {
    let bytes = 0;
    let count = 0;
    for (const span of this.queue) {
      const size = Buffer.byteLength(span);
      if (count > 0 && bytes + size > MAX_BATCH_BYTES) break;
      bytes += size;
      count++;
    }
    this.queuedBytes -= bytes;
    return this.queue.splice(0, count);
  }

  private async send(batch: string[]): Promise<void> {
    const { url, headers, resource } = this.settings;
    const { env } = this;
    const scopeSpans = `[{"scope":${portableJson({ name: 'headway', version })},"spans":[${batch.join()}]}]`;
    const origin = portableJson({ attributes: keyValues(resource) });
    try {
      await post({
        url,
        headers,
        env,
        signal: this.closing.signal,
        body: Buffer.from(`{"resourceSpans":[{"resource":${origin},"scopeSpans":${scopeSpans}}]}`),
        silenceSeconds: SILENCE_SECONDS,
        failures: new CollectorFailures({
          provider: 'openai',
          model: '',
          baseUrl: url.href,
          apiKey: undefined,
          streamTimeout: SILENCE_SECONDS,
          headers,
          env,
        }),
        onText: () => 'done',
      });
      this.unconfirmed -= batch.length;
    } catch (error) {
      this.problem = messageOf(error);
      if (error instanceof ProviderError && error.kind === 'transient')
        for (const span of batch) this.enqueue(span);
    }
  }
}
