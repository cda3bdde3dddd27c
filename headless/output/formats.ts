import { didYouMean, nearest } from '../../shared/config/nearest';
import { UsageError } from '../../shared/protocol/errors';
import type { AgentEvent } from '../../shared/protocol/events';
import type { Result } from '../../shared/protocol/result';
import { isLiveOnly } from '../../shared/protocol/stream';
import { harmless, jsonLine } from './harmless';
import { ProgressLog } from './progress';
import { Screen } from './screen';
import { Status } from './status';
import { complain, stdout } from './streams';
import type { RunPlace } from './summary';

interface Renderer {
  add: (event: AgentEvent) => void;
  /** Called after the result was added. */
  close?: (result: Result) => Promise<void>;
}
type Format = (place: RunPlace) => Renderer;

function json(isWanted: (event: AgentEvent) => boolean): Format {
  return () => ({
    add(event) {
      if (event.type === 'warning') complain(`warning: ${event.message}`);
      if (isWanted(event)) stdout.write(jsonLine(event));
    },
  });
}

function text(place: RunPlace): Renderer {
  const log = new ProgressLog();
  const status = new Status();
  const screen = new Screen(() => status.describe());
  const add = (event: AgentEvent): void => {
    if (event.type !== 'result') {
      status.add(event);
      screen.print(log.linesFor(event));
      return;
    }
    screen.endStatus();
    const answer = harmless(event.result).trimEnd();
    if (answer) {
      screen.print([{ text: '' }]);
      stdout.write(`${answer}\n`);
    }
  };
  return {
    add,
    async close(result) {
      const { summaryOf } = await import('./summary');
      screen.print([{ text: '' }, ...(await summaryOf(result, place))]);
    },
  };
}

/** Draws once the request that follows these events has left, and the result at once. */
function behindTheWork(format: Format): Format {
  return (place) => {
    const waiting: AgentEvent[] = [];
    let renderer: Renderer | undefined;
    const flush = (): void => waiting.splice(0).forEach((renderer ??= format(place)).add);
    return {
      add(event) {
        if (waiting.push(event) === 1) setImmediate(flush);
        if (event.type === 'result') flush();
      },
      close: async (result) => renderer?.close?.(result),
    };
  };
}

const FORMATS = new Map<string, Format>([
  ['text', behindTheWork(text)],
  ['json', json(({ type }) => type === 'result')],
  ['stream-json', json((event) => !isLiveOnly(event))],
]);

export function outputFormat(name: string): Format {
  const format = FORMATS.get(name);
  if (format) return format;
  const names = [...FORMATS.keys()];
  throw new UsageError(
    `--output-format must be one of ${names.join(', ')}, not ${JSON.stringify(name)}.${didYouMean(nearest(name, names))}`,
  );
}
