// Takes a journal file into the store. Another machine wrote it, so nothing in it may name a place on this one.
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { causeOf } from '../protocol/causes';
import { FILE_MODE, isLinkMode, kindOf } from '../protocol/changes';
import { UsageError } from '../protocol/errors';
import { isObject } from '../protocol/json';
import { FileChange } from '../protocol/outcome';
import { tryLstat, tryRead } from '../workspace/files';
import { foldersAbove } from '../workspace/path-state';
import { replaceFile } from '../workspace/replace-file';
import { linesIn, parseLine } from './files';
import { journalPath, sessionsFolder } from './format';
import { hookedAgent } from './hooked';
import { newSessionId } from './journal';
import { lockSession } from './lock';
import { readJournal } from './read';

const MAX_BYTES = 2 ** 30;
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);
const PLAIN_ID = /^\w[\w-]{0,63}$/;
const OWNER_RUNS = 0o100;

function contentOf(file: string): Buffer {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error('it is larger than 1 GiB');
    const bytes = readFileSync(file);
    // With this flush, an upload that was cut short gives what it holds.
    return bytes.subarray(0, GZIP_MARK.length).equals(GZIP_MARK)
      ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_BYTES })
      : bytes;
  } catch (error) {
    throw new UsageError(`Cannot read the journal ${file}: ${causeOf(error)}.`);
  }
}

/** Not by an absolute path, `..` or a link, and not in git's own files. */
function staysIn(root: string, path: string): boolean {
  if (/^[a-z]:|\0/i.test(path) || path.split(/[\\/]/).some((name) => /^(\.{0,2}|\.git)$/i.test(name)))
    return false;
  return !foldersAbove(path).some((folder) => isLinkMode(tryLstat(join(root, folder))?.mode));
}

/** A checkout keeps only whether a file runs. Under another umask, each file would seem changed for good. */
function modeHere(mode: number | undefined, here: number | undefined): number | undefined {
  if (mode === undefined || here === undefined) return mode;
  const isAlike = kindOf(mode) === FILE_MODE && kindOf(here) === FILE_MODE && !((mode ^ here) & OWNER_RUNS);
  return isAlike ? here : mode;
}

/** The journal as if session `id` had run in `root`, and the paths whose changes it no longer holds. */
function rehomed(content: Buffer, id: string, root: string): { journal: Buffer; strays: Set<string> } {
  const strays = new Set<string>();
  function changeHere(value: unknown): unknown[] {
    const change = FileChange.safeParse(value).data;
    if (!change) return [];
    const { path, before_mode, after_mode, moved_from } = change;
    if (!staysIn(root, path)) {
      strays.add(path);
      return [];
    }
    const here = tryLstat(join(root, path))?.mode;
    return [
      {
        ...change,
        before_mode: modeHere(before_mode, here),
        after_mode: modeHere(after_mode, here),
        moved_from: moved_from && (staysIn(root, moved_from) ? moved_from : null),
      },
    ];
  }
  const lines: Buffer[] = [];
  for (const line of linesIn([content])) {
    // Not through the schema, so that what a later release wrote is kept.
    const entry = parseLine(line);
    if (!isObject(entry)) continue;
    if (entry.type === 'run_start') entry.cwd = root;
    if ('session_id' in entry) entry.session_id = id;
    if (Array.isArray(entry.changes)) entry.changes = entry.changes.flatMap(changeHere);
    lines.push(Buffer.from(`${JSON.stringify(entry)}\n`));
  }
  return { journal: Buffer.concat(lines), strays };
}

export interface Imported {
  id: string;
  /** The workspace in which it began, as the file has it. */
  cwd: string | undefined;
  warnings: string[];
}

/** Never changes `file`, nor a session that is stored already. Throws a `UsageError` if it cannot be resumed. */
export function importJournal(home: string, root: string, file: string): Imported {
  const content = contentOf(file);
  const { events, problems: warnings } = readJournal(file, linesIn([content]));
  const start = events.findLast((event) => event.type === 'run_start');
  const own = start?.session_id ?? '';
  if (start?.surface === 'hooked' || hookedAgent(own))
    throw new UsageError(`${file} was recorded by a hook, so only that agent can resume it.`);
  if (!events.some(({ type }) => type === 'user'))
    throw new UsageError(`${file} ends before its task, so there is nothing to resume.`);

  const cwd = events.find((event) => event.type === 'run_start')?.cwd;
  let id = PLAIN_ID.test(own) ? own : newSessionId();
  const twin = journalPath(home, id);
  if (existsSync(twin)) {
    const isCopy = statSync(twin).ino !== statSync(file).ino && tryRead(twin)?.equals(content);
    if (isCopy) return { id, cwd, warnings };
    id = newSessionId();
    warnings.push(`Session ${own} is stored here already, so ${file} goes on as session ${id}.`);
  }
  const { journal, strays } = rehomed(content, id, root);
  if (strays.size > 0)
    warnings.push(
      `${file} records changes outside the workspace's files, which are ignored: ${strays.size}, such as ${[...strays][0] ?? ''}.`,
    );
  store(home, id, journal);
  return { id, cwd, warnings };
}

function store(home: string, id: string, journal: Buffer): void {
  let unlock: (() => void) | undefined;
  try {
    unlock = lockSession(home, id);
    if (existsSync(journalPath(home, id))) throw new Error('another process has just stored it');
    mkdirSync(sessionsFolder(home), { recursive: true, mode: 0o700 });
    replaceFile(journalPath(home, id), journal);
  } catch (error) {
    throw new UsageError(`Cannot store session ${id} in ${sessionsFolder(home)}: ${causeOf(error)}.`);
  } finally {
    unlock?.();
  }
}
