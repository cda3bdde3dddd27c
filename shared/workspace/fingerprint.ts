import { createHash } from 'node:crypto';
import type { FileChange } from '../protocol/outcome';

interface Difference {
  start: string;
  now: string;
  /** What a check or the user made of `now`. Coming back to it is coming back to `now`. */
  rewritten: Map<string, string>;
}

const stateOf = (hash: string | null, mode = 0): string => (hash === null ? '' : `${hash} ${mode}`);
const digest = (path: string, state: string): bigint =>
  BigInt(`0x${createHash('sha1').update(`${path}\0${state}`).digest('hex')}`);

/** A hash of how the model's work differs from the start, kept up change by change. Empty for no difference. */
export class Fingerprint {
  private readonly differences = new Map<string, Difference>();
  private sum = 0n;

  get value(): string {
    return this.sum === 0n ? '' : this.sum.toString(16);
  }

  record({ path, before, before_mode, after, after_mode }: FileChange): void {
    const old = this.differences.get(path);
    if (old) this.sum ^= digest(path, old.now);
    const start = old?.start ?? stateOf(before, before_mode);
    const rewritten = old?.rewritten ?? new Map<string, string>();
    const reached = stateOf(after, after_mode);
    if (reached === start) {
      this.differences.delete(path);
      return;
    }
    const now = rewritten.get(reached) ?? reached;
    this.differences.set(path, { start, now, rewritten });
    this.sum ^= digest(path, now);
  }

  /** Takes in a change that was not the model's. */
  absorb({ path, after, after_mode }: FileChange): void {
    const difference = this.differences.get(path);
    difference?.rewritten.set(stateOf(after, after_mode), difference.now);
  }
}
