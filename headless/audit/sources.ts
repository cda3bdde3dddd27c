// Which files an audit reads.
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { sessionsFolder } from '../../shared/journal/format';
import { causeOf } from '../../shared/protocol/causes';

const TRANSCRIPT_NAME = /\.(?:jsonl?|ndjson|traj)(?:\.gz)?$/i;
const NEVER_ENTERED = new Set(['node_modules', '.git']);

export interface Source {
  path: string;
  /** Unknown for a pipe. */
  bytes?: number;
  /** The user named it, so it has to be a transcript. */
  isNamed: boolean;
}

/** Where each agent keeps its transcripts, whether or not it has ever run here. */
export function historyFolders(env: NodeJS.ProcessEnv): { agent: string; folder: string }[] {
  const home = homedir();
  const codex = env.CODEX_HOME || join(home, '.codex');
  return [
    { agent: 'Claude Code', folder: join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects') },
    { agent: 'Codex', folder: join(codex, 'sessions') },
    { agent: 'Codex', folder: join(codex, 'archived_sessions') },
    { agent: 'Gemini CLI', folder: join(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp') },
    { agent: 'Headway', folder: sessionsFolder(headwayHome(env)) },
  ];
}

/** What is wrong with a path is told when it is read. */
function statOf(path: string): { isFolder: boolean; bytes?: number } {
  try {
    const stats = statSync(path);
    return { isFolder: stats.isDirectory(), bytes: stats.isFile() ? stats.size : undefined };
  } catch {
    return { isFolder: false };
  }
}

/** Links to folders are not followed, since they may lead in a circle; nor are pipes opened, which would hang. */
function* filesUnder(folder: string, onUnreadable: (message: string) => void): Generator<Source> {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NEVER_ENTERED.has(entry.name)) yield* filesUnder(path, onUnreadable);
      const bytes = TRANSCRIPT_NAME.test(entry.name) ? statOf(path).bytes : undefined;
      if (bytes !== undefined) yield { path, bytes, isNamed: false };
    }
  } catch (error) {
    onUnreadable(`Cannot read the folder ${folder}: ${causeOf(error)}.`);
  }
}

/** The files that `paths` name or hold, each once. */
export function findSources(paths: string[], onUnreadable: (message: string) => void): Source[] {
  const found = new Map<string, Source>();
  for (const path of paths) {
    const { isFolder, bytes } = path === '-' ? { isFolder: false, bytes: undefined } : statOf(path);
    for (const source of isFolder ? filesUnder(path, onUnreadable) : [{ path, bytes, isNamed: true }]) {
      const key = resolve(source.path);
      if (source.isNamed || !found.has(key)) found.set(key, source);
    }
  }
  return [...found.values()];
}
