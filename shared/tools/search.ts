import { basename, join, posix } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import { codeOf } from '../protocol/errors';
import { tryLstat } from '../workspace/files';
import { locate } from '../workspace/paths';
import { Tree } from '../workspace/tree';
import type { ToolContext } from './tool';

/** How long a pattern may take over one file. */
const PATTERN_TIMEOUT_MS = 3000;
/** How long a search runs before it lets a signal in. */
const SLICE_MS = 50;

export interface Found {
  absolute: string;
  /** Relative to the workspace. */
  path: string;
  /** Relative to the folder searched. */
  subpath: string;
}

/** Visits the files under `path` that are neither ignored nor hidden by a rule, until `visit` gives false. */
export async function search(
  path: string,
  context: ToolContext,
  visit: (file: Found) => boolean,
): Promise<void> {
  const files = filesUnder(path, context);
  // Only a script's timeout can stop a regular expression that backtracks without end.
  const script = new Script('slice()');
  const scope = createContext({
    slice(): boolean {
      for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
        const next = files.next();
        if (next.done || !visit(next.value)) return false;
      }
      return true;
    },
  });
  try {
    while (script.runInContext(scope, { timeout: PATTERN_TIMEOUT_MS + SLICE_MS }) === true) {
      await breathe();
      context.signal.throwIfAborted();
    }
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const message = `The pattern took over ${PATTERN_TIMEOUT_MS / 1000} s on one file. Simplify it: avoid nested repeats.`;
    throw new Error(message, { cause: error });
  }
}

function* filesUnder(path: string, { workspace: { root }, mayRead }: ToolContext): Generator<Found, void> {
  const start = locate(root, path);
  if (!tryLstat(start.absolute)) throw new Error(`${path}: no such file or folder.`);
  const [top, from] = start.inside ? [root, start.relative] : [start.absolute, ''];
  for (const entry of new Tree(top).walk(from)) {
    if (entry.ignored) continue;
    const absolute = join(top, entry.path);
    const relative = start.inside ? entry.path : posix.join(start.relative, entry.path);
    if (!mayRead(relative) || (entry.kind === 'link' && !leadsToReadableFile(absolute))) continue;
    const subpath = entry.path.slice(from === '' ? 0 : from.length + 1) || basename(absolute);
    yield { absolute, path: relative, subpath };
  }

  function leadsToReadableFile(link: string): boolean {
    try {
      const target = locate(root, link);
      return target.inside && mayRead(target.relative) && tryLstat(target.absolute)?.isFile() === true;
    } catch {
      return false;
    }
  }
}
