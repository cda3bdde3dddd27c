import { createHash } from 'node:crypto';
import type { TranscriptRun } from '../transcripts/format';

/** A fork's file repeats replies that were paid for once. This remembers a digest of each reply that it has met. */
export class Copies {
  private readonly met = new Set<string>();

  /** Marks the turns that an earlier run had. */
  mark({ turns }: TranscriptRun): void {
    const own: string[] = [];
    for (const turn of turns) {
      if (turn.origin === undefined) continue;
      // Some gateways number their replies, so an id alone may be another reply's too.
      const opening = turn.text || JSON.stringify(turn.steps[0]?.args ?? '');
      const digest = createHash('sha1').update(`${turn.origin}\n${opening}`).digest('base64');
      if (this.met.has(digest)) turn.isCopy = true;
      else own.push(digest);
    }
    for (const digest of own) this.met.add(digest);
  }
}
