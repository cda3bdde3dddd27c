import { readFileSync } from 'node:fs';
import { messageOf } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { isLiveOnly } from '../../shared/protocol/stream';
import type { OutputFile } from '../sinks/output-file';
import type { Sink, SinkSetting } from './sink';

export type OutputFlag = 'journal' | 'patch' | 'atif' | 'summary';
type Files = Partial<Record<OutputFlag, OutputFile>>;

/**
 * Each is loaded only when asked for. One that cannot work throws a `UsageError`, before any request.
 * `inputs` are the files that the run reads, by what names them. Only `--journal` may name the file `resumed`.
 */
export async function openSinks(
  setting: SinkSetting,
  paths: Partial<Record<OutputFlag, string>>,
  inputs: [name: string, path: string][],
  resumed?: string,
): Promise<Sinks> {
  const { env } = setting;
  const files: Files = {};
  const taken = inputs.map(([name, path]): [string, string] => [`that would overwrite ${name}`, path]);
  for (const flag of ['journal', 'patch', 'atif', 'summary'] as const) {
    if (flag === 'patch' && resumed) taken.push(['that would overwrite the journal of --resume', resumed]);
    const path = paths[flag];
    if (path === undefined) continue;
    files[flag] = new (await import('../sinks/output-file')).OutputFile(`--${flag}`, path, env, taken);
    taken.push(['another output of the run goes there', path]);
  }
  const sinks: Sink[] = [];
  if (files.patch) sinks.push((await import('../sinks/patch')).openPatch(setting, files.patch));
  if (files.atif) sinks.push((await import('../sinks/atif')).openAtif(files.atif));
  // The last of the files, so that it can tell what became of the others.
  if (files.summary) sinks.push((await import('../sinks/summary')).openSummary(files.summary));
  if (env.GITHUB_ACTIONS === 'true') sinks.push((await import('../sinks/github')).openGitHub(setting));
  if ([env.OTEL_EXPORTER_OTLP_ENDPOINT, env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT].some(Boolean))
    sinks.push((await import('../sinks/otel')).openOtel(setting));
  // So that a run which is killed cannot leave an earlier run's files as its own.
  for (const file of Object.values(files)) file.empty();
  return new Sinks(sinks, files.journal, setting.warn);
}

export class Sinks {
  /** Whether something that the user asked for could not be written. */
  hasFailed = false;

  constructor(
    private readonly sinks: Sink[],
    readonly journalCopy: OutputFile | undefined,
    private readonly warn: (message: string) => void,
  ) {}

  add(event: AgentEvent, id = 0): void {
    if (!isLiveOnly(event)) for (const sink of this.sinks) sink.add({ id, at: Date.now(), event });
  }

  /** Writes the files before the result is published, so that the result can say what became of them. */
  async write(reported: Result, warn: (message: string) => void): Promise<Result> {
    let result = reported;
    const fail = (error: unknown): Result => {
      this.hasFailed = true;
      const subtype = result.subtype === 'error_interrupted' ? result.subtype : 'error_internal';
      return { ...result, subtype, is_error: true, reason: `${messageOf(error)} ${result.reason}` };
    };
    if (this.journalCopy?.failure) result = fail(this.journalCopy.failure);
    for (const sink of this.sinks) {
      try {
        result = (await sink.write?.(result, warn)) ?? result;
      } catch (error) {
        result = fail(error);
      }
    }
    return result;
  }

  /** `journalPath` is the stored journal, from which a copy that the run has removed is made again. */
  async finish(result: Result, journalPath: string): Promise<void> {
    const steps = [
      () => this.journalCopy?.close(() => readFileSync(journalPath)),
      ...this.sinks.map((sink) => () => sink.finish?.(result)),
    ];
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        this.hasFailed = true;
        if (!result.reason.includes(messageOf(error))) this.warn(messageOf(error));
      }
    }
  }
}
