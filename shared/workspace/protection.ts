import { join } from 'node:path';
import picomatch from 'picomatch';
import type { FileChange } from '../protocol/outcome';
import { blobId } from './contents';
import { globMatcher } from './paths';
import { Tree } from './tree';
import { touchedAfter, type Version, versionReader } from './versions';

interface Sighting {
  version: Version;
  ignored: boolean;
}

/**
 * Compares the protected files with how they were when this was made. It asks neither git nor today's
 * .gitignore, since the agent can change what both say.
 */
export class Protection {
  private readonly tree: Tree;
  private readonly covers: (path: string) => boolean;
  private readonly bases: Set<string>;
  private readonly start: Map<string, Sighting>;
  private latest = new Map<string, Sighting>();
  /** What checks write among the protected files. */
  private readonly artefacts = new Set<string>();

  constructor(
    private readonly root: string,
    globs: string[],
  ) {
    this.tree = new Tree(root);
    this.covers = globMatcher(globs);
    this.bases = new Set(globs.map(baseOf));
    this.start = this.refresh();
    this.tree.freeze();
  }

  tampered(): string[] {
    const now = this.refresh();
    const differs = (path: string): boolean => {
      const [first, last] = [this.start.get(path), now.get(path)];
      return first ? first.version.hash !== last?.version.hash : !last?.ignored;
    };
    const paths = new Set([...this.start.keys(), ...now.keys()]);
    return [...paths].filter((path) => differs(path) && !this.artefacts.has(path)).sort();
  }

  /** Excuses the new or ignored files that a check wrote: `changes`, and any out of a scan's sight since then. */
  excuse(changes: FileChange[], since: number): void {
    const listed = new Map(changes.map((change) => [change.path, change]));
    for (const [path, { version, ignored }] of this.refresh()) {
      if (this.start.has(path) && !ignored) continue;
      const change = listed.get(path);
      if (change ? change.before === null : touchedAfter(version, since)) this.artefacts.add(path);
    }
  }

  private refresh(): Map<string, Sighting> {
    const read = versionReader(blobId);
    const found = new Map<string, Sighting>();
    for (const base of this.bases) {
      for (const { path, kind, ignored } of this.tree.walk(base)) {
        if (kind === 'folder' || !this.covers(path) || found.get(path)?.ignored === false) continue;
        found.set(path, { version: read(join(this.root, path), this.latest.get(path)?.version), ignored });
      }
    }
    this.latest = found;
    return found;
  }
}

/** The part of a glob before its first wildcard. */
function baseOf(glob: string): string {
  const { base } = picomatch.scan(glob, { nonegate: true, unescape: true });
  return base
    .split('/')
    .filter((name) => name !== '' && name !== '.')
    .join('/');
}
