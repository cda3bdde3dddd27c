import { createHash } from 'node:crypto';
import type { FileChange } from '../protocol/outcome';

interface Difference {
  start: string | null;
  now: string | null;
  /** What a check or the user made of `now`. Coming back to it is coming back to `now`. */
  rewritten: Map<string | null, string | null>;
}

const digest = (path: string, hash: string | null): bigint =>
  BigInt(
    `0x${createHash('sha1')
      .update(`${path}\0${hash ?? ''}`)
      .digest('hex')}`,
  );

/** How the agent's work differs from the start, with a hash of it that is kept up change by change. */
export class NetChanges {
  private readonly differences = new Map<string, Difference>();
  private sum = 0n;

  get fingerprint(): string {
    return this.sum.toString(16).padStart(40, '0');
  }

  paths(): string[] {
    return [...this.differences.keys()].sort();
  }

  record({ path, before, after }: FileChange): void {
    const old = this.differences.get(path);
    if (old) this.sum ^= digest(path, old.now);
    const { start, rewritten }: Omit<Difference, 'now'> = old ?? { start: before, rewritten: new Map() };
    if (after === start) {
      this.differences.delete(path);
      return;
    }
    const now = rewritten.get(after) ?? after;
    this.differences.set(path, { start, now, rewritten });
    this.sum ^= digest(path, now);
  }

  /** Takes in a change that was not the agent's. */
  absorb({ path, after }: FileChange): void {
    const difference = this.differences.get(path);
    difference?.rewritten.set(after, difference.now);
  }
}
