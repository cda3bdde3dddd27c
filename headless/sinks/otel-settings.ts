// The standard OpenTelemetry variables. A blank one counts as unset.
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { unescape } from 'node:querystring';
import { version } from '../../package.json';
import type { SinkSetting } from '../run/sink';

export interface OtelSettings {
  url: URL;
  headers: Record<string, string>;
  resource: Record<string, string>;
  content: boolean;
  /** How long the run's end waits for the collector. */
  exitWaitMs: number;
  parent?: { traceId: string; spanId: string };
}

/** Far below the standard's ten seconds, which a collector that is down would add to every run. */
const EXIT_WAIT_MS = 750;
const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}(?:-|$)/;

/** `a=1,b=2`, percent-encoded. */
function pairsOf(text = ''): [string, string][] {
  return text.split(',').flatMap((pair): [string, string][] => {
    const cut = pair.indexOf('=');
    const key = pair.slice(0, Math.max(cut, 0)).trim();
    return key ? [[unescape(key), unescape(pair.slice(cut + 1).trim())]] : [];
  });
}

function isHeader([name, value]: [string, string]): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}

/** Undefined if nothing is to be sent. Warnings quote no value, since one may hold a key. */
export function otelSettings({ env, warn }: SinkSetting): OtelSettings | undefined {
  const read = (name: string): string | undefined => {
    const value = env[name]?.trim();
    return value === '' ? undefined : value;
  };
  const isTrue = (name: string): boolean => read(name)?.toLowerCase() === 'true';
  const variable = (option: string): string =>
    `OTEL_EXPORTER_OTLP_${read(`OTEL_EXPORTER_OTLP_TRACES_${option}`) ? 'TRACES_' : ''}${option}`;

  const exporters = (read('OTEL_TRACES_EXPORTER') ?? 'otlp').toLowerCase().split(/\s*,\s*/);
  const source = variable('ENDPOINT');
  const endpoint = read(source);
  if (!endpoint || isTrue('OTEL_SDK_DISABLED') || !exporters.includes('otlp')) return undefined;
  if (read(variable('PROTOCOL'))?.toLowerCase() === 'grpc') {
    warn(`No spans are sent: ${variable('PROTOCOL')} is grpc. Use http/json and the collector's HTTP port.`);
    return undefined;
  }
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    warn(`No spans are sent: ${source} is not an http:// or https:// URL.`);
    return undefined;
  }
  const url = new URL(endpoint);
  if (!source.includes('TRACES')) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/traces`;

  const headers = pairsOf(read(variable('HEADERS')));
  if (!headers.every(isHeader))
    warn(`A header in ${variable('HEADERS')} is not valid HTTP, and is left out.`);
  const timeout = read(variable('TIMEOUT'));
  const isTimeout = /^[1-9]\d{0,6}$/.test(timeout ?? '');
  if (timeout && !isTimeout)
    warn(`${variable('TIMEOUT')} is not from 1 to 9999999 milliseconds, and is ignored.`);
  const service = read('OTEL_SERVICE_NAME');
  const [, traceId, spanId] = TRACEPARENT.exec(read('TRACEPARENT') ?? '') ?? [];
  return {
    url,
    headers: { ...Object.fromEntries(headers.filter(isHeader)), 'content-type': 'application/json' },
    resource: {
      'service.name': 'headway',
      'service.version': version,
      ...Object.fromEntries(pairsOf(read('OTEL_RESOURCE_ATTRIBUTES'))),
      ...(service && { 'service.name': service }),
    },
    content: isTrue('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT'),
    exitWaitMs: isTimeout ? Number(timeout) : EXIT_WAIT_MS,
    parent: traceId && spanId ? { traceId, spanId } : undefined,
  };
}
