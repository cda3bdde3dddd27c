import { messageOf } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { isLiveOnly } from '../../shared/protocol/stream';
import type { Sink, SinkSetting } from './sink';

/** Each is loaded only when asked for. One that cannot work throws a `UsageError`, before any request. */
export async function openSinks(setting: SinkSetting, atifPath: string | undefined): Promise<Sinks> {
  const { env, patchPath, warn } = setting;
  const sinks: Sink[] = [];
  if (patchPath !== undefined) sinks.push((await import('../sinks/patch')).openPatch(setting, patchPath));
  if (atifPath !== undefined) sinks.push((await import('../sinks/atif')).openAtif(setting, atifPath));
  if (env.GITHUB_ACTIONS === 'true') sinks.push((await import('../sinks/github')).openGitHub(setting));
  if ([env.OTEL_EXPORTER_OTLP_ENDPOINT, env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT].some(Boolean))
    sinks.push((await import('../sinks/otel')).openOtel(setting));
  return new Sinks(sinks, warn);
}

export class Sinks {
  constructor(
    private readonly sinks: Sink[],
    private readonly warn: (message: string) => void,
  ) {}

  add(event: AgentEvent, id = 0): void {
    if (!isLiveOnly(event)) for (const sink of this.sinks) sink.add({ id, at: Date.now(), event });
  }

  /** In order, since the job summary looks at the patch. */
  async finish(result: Result): Promise<void> {
    for (const sink of this.sinks)
      await sink.finish(result).catch((error: unknown) => this.warn(messageOf(error)));
  }
}
