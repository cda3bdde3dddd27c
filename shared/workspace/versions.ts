import { readlinkSync, type Stats } from 'node:fs';
import { blobId } from './contents';
import { tryLstat, tryRead } from './files';

/** What one scan may read. A file past this, or too large to read whole, is known by its size and time. */
const MAX_BYTES_PER_SCAN = 256 * 1024 * 1024;
/** How long a file's clock may stand still, where it shows fractions of a second and where it does not. */
const FINE_TICK_MS = 50;
const COARSE_TICK_MS = 2000;

export interface Version {
  /** Null when there is no file. */
  hash: string | null;
  /** While the file's metadata gives this, its content is the same. Unset if that cannot be relied on. */
  stamp?: string;
  /** When the file was last written or moved. */
  touchedAt?: number;
}

export type VersionReader = (absolute: string, last?: Version) => Version;

/** A reader for one scan. It opens only the files whose metadata has moved. */
export function versionReader(hashOf: (content: Buffer) => string): VersionReader {
  const now = Date.now();
  let budget = MAX_BYTES_PER_SCAN;
  return (absolute, last) => {
    const stats = tryLstat(absolute);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return { hash: null };
    const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`;
    if (last?.stamp === stamp) return last;
    const touchedAt = stats.ctimeMs;
    const content = stats.size <= budget ? contentOf(absolute, stats) : undefined;
    if (!content) return { hash: blobId(Buffer.from(`\0${stats.size} ${stats.mtimeMs}`)), stamp, touchedAt };
    budget -= content.length;
    // A second write within the same tick would leave the metadata as it is.
    const settled = now - touchedAt > (touchedAt % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
    return { hash: hashOf(content), stamp: settled ? stamp : undefined, touchedAt };
  };
}

/** As in git, a link's content is the path that it holds. */
function contentOf(absolute: string, stats: Stats): Buffer | undefined {
  if (stats.isFile()) return tryRead(absolute);
  try {
    return readlinkSync(absolute, 'buffer');
  } catch {
    return undefined;
  }
}

/** Whether a file was touched after `time`, a reading of `Date.now()`, which rounds down. */
export const touchedAfter = ({ touchedAt }: Version, time: number): boolean =>
  touchedAt !== undefined && touchedAt >= time + 1;
