import { harmless } from './harmless';
import { stderr } from './streams';

const COLOURS = { dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export interface Line {
  text: string;
  tone?: keyof typeof COLOURS;
}

const FRAME_MS = 100;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const ERASE_LINE = '\r\x1b[2K';
// Wide characters could wrap the status onto a second row, which erasing would miss.
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/** Standard error: lines that scroll and, on a terminal, one status line that stays below them. */
export class Screen {
  private readonly isTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private readonly hasColour = this.isTerminal && !process.env.NO_COLOR;
  private timer?: NodeJS.Timeout;

  constructor(private readonly status: () => Line) {
    if (this.isTerminal) this.timer = setInterval(() => this.draw(''), FRAME_MS).unref();
  }

  print(lines: Line[]): void {
    if (lines.length > 0) this.draw(lines.map((line) => `${this.paint(line)}\n`).join(''));
  }

  endStatus(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    stderr.write(ERASE_LINE);
  }

  private draw(above: string): void {
    if (!this.timer) {
      stderr.write(above);
      return;
    }
    const { text, tone } = this.status();
    const frame = SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length);
    const fitted = `${frame} ${text}`.slice(0, (process.stderr.columns || 80) - 1);
    // The cursor rests at the start of the row, so that a warning from elsewhere writes over the status.
    stderr.write(`${ERASE_LINE}${above}${WRAP_OFF}${this.paint({ text: fitted, tone })}${WRAP_ON}\r`);
  }

  private paint({ text, tone }: Line): string {
    return tone && this.hasColour ? `\x1b[${COLOURS[tone]}m${harmless(text)}\x1b[0m` : harmless(text);
  }
}
