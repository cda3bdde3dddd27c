import { messageOf } from '../../shared/protocol/errors';
import type { Sink, SinkSetting } from '../run/sink';
import { Exporter } from './otel-exporter';
import { otelSettings } from './otel-settings';
import { Spans } from './otel-spans';

/** Exports the run as OpenTelemetry spans. No setting and no collector can fail the run. */
export function openOtel(setting: SinkSetting): Sink {
  const settings = otelSettings(setting);
  if (!settings) return { add: () => undefined };
  const exporter = new Exporter(settings, setting.env);
  const spans = new Spans(settings, (span) => exporter.add(span));
  return {
    add: (entry) => spans.add(entry),
    finish(result) {
      spans.finish(result);
      return exporter.close().catch((error: unknown) => setting.warn(messageOf(error)));
    },
  };
}
