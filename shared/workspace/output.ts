import { StringDecoder } from 'node:string_decoder';
import { characterBoundary } from './output-clip';
import type { Secrets } from './secrets';

/** A line is held until it ends, since a progress bar may overwrite it, but not past this length. */
const MAX_HELD_LINE = 16_384;
/** The most characters of one command that are shown as it runs. */
export const LIVE_OUTPUT_LIMIT = 100_000;

/* eslint-disable no-control-regex -- these are what gets removed */
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}|[\]P_^X][^\x07\x1b\n]{0,2048}\x1b?|[ -/]?)$/;
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;
/** Moving to the first column, as spinners do. */
const TO_LINE_START = /\x1b\[[01]?G/g;
/* eslint-enable no-control-regex */

/** What a terminal would be left showing, without its colours. */
function plain(text: string): string {
  const bare = text.replace(TO_LINE_START, '\r').replace(ESCAPE, '').replace(CONTROL, '');
  if (!bare.includes('\r')) return bare;
  return bare
    .split('\n')
    .map((line) => line.split('\r').findLast((frame) => frame !== '') ?? '')
    .join('\n');
}

/** Turns a command's bytes, however they are chunked, into plain text without secrets. */
export class OutputFilter {
  private readonly decoder = new StringDecoder('utf8');
  private line = '';
  /** Plain text that may be the start of a secret. */
  private held = '';

  constructor(
    private readonly secrets: Secrets,
    private readonly onText: (text: string) => void,
    /** Called after each chunk, also one that finished no line. */
    private readonly onChunk?: () => void,
  ) {}

  /** The line being written, redacted as far as it goes. For searching, not for showing. */
  get unfinished(): string {
    return this.secrets.redact(this.held + plain(this.line));
  }

  write(chunk: Buffer): void {
    this.line += this.decoder.write(chunk);
    this.release(this.line.lastIndexOf('\n') + 1);
    if (this.line.length > MAX_HELD_LINE) this.dropOverwritten();
    if (this.line.length > MAX_HELD_LINE) this.flush();
    this.onChunk?.();
  }

  /** Passes on the unfinished line too. */
  flush(): void {
    this.release(UNFINISHED_ESCAPE.exec(this.line)?.index ?? this.line.length);
  }

  end(): void {
    this.line += this.decoder.end();
    this.flush();
    this.emit(this.held.length);
  }

  /** Keeps the last two frames of a progress bar, as the very last may be only an escape so far. */
  private dropOverwritten(): void {
    const last = this.line.lastIndexOf('\r');
    this.line = this.line.slice(Math.max(0, this.line.lastIndexOf('\r', last - 1)));
  }

  private release(length: number): void {
    if (length === 0) return;
    this.held += plain(this.line.slice(0, length));
    this.line = this.line.slice(length);
    this.emit(this.secrets.settledLength(this.held));
  }

  private emit(length: number): void {
    if (length === 0) return;
    const text = this.secrets.redact(this.held.slice(0, length));
    this.held = this.held.slice(length);
    this.onText(text);
  }
}

/** Passes text on up to the live limit, then says once that there is more. */
export function limitLive(onOutput: (text: string) => void): (text: string) => void {
  let room = LIVE_OUTPUT_LIMIT;
  return (text) => {
    if (room < 0) return;
    if (text.length <= room) onOutput(text);
    else
      onOutput(`${text.slice(0, characterBoundary(text, room))}\n[... more output is not shown live ...]\n`);
    room -= text.length;
  };
}
