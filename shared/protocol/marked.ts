import type { Entry } from './entry';

/** An entry, with what the figures need to know of it beyond its event. */
export interface MarkedEntry extends Entry {
  /** A rewind left it behind. What it cost stays spent. */
  isGoneBack?: true;
  /** In a replay: the finding at which the guard would have ended this agent. */
  isStop?: true;
  /** A reply's tokens are an `estimate`, are part of another reply's (`elsewhere`), or were paid for in another run (`copy`). */
  metering?: 'estimate' | 'elsewhere' | 'copy';
}
