import { createParser } from 'eventsource-parser';

interface Frames {
  feed(text: string): void;
  /** The body is complete. */
  end(): void;
}

/** Splits a streamed body into the texts of its events. */
export type Framing = (onFrame: (frame: string) => void) => Frames;

export const serverSentEvents: Framing = (onFrame) => {
  const parser = createParser({ onEvent: ({ data }) => onFrame(data) });
  return {
    feed: (text) => parser.feed(text),
    // Some servers leave out the blank line after their last event.
    end: () => parser.feed('\n\n'),
  };
};

export const jsonLines: Framing = (onFrame) => {
  let rest = '';
  /** A web page or indented JSON is no stream, and is left to be read whole. */
  let isStream: boolean | undefined;
  const feed = (text: string): void => {
    const lines = text.split('\n');
    lines[0] = rest + (lines[0] ?? '');
    rest = lines.pop() ?? '';
    for (const line of lines.filter((it) => it.trim())) {
      isStream ??= /^\s*\{\s*\S/.test(line);
      if (isStream) onFrame(line);
    }
  };
  return { feed, end: () => feed('\n') };
};
