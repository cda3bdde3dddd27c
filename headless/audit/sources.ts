// Which files an audit reads.
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { sessionsFolder } from '../../shared/journal/format';
import { causeOf } from '../../shared/protocol/causes';
import { withEventsJoined } from './event-files';

const TRANSCRIPT_NAME = /\.(?:jsonl?|ndjson|traj)(?:\.gz|\.zstd?)?$/i;
const NEVER_ENTERED = new Set(['node_modules', '.git']);

export interface Source {
  path: string;
  /** If `path` is a folder that holds one transcript: its files, in order. */
  parts?: string[];
  /** Unknown for a pipe. */
  bytes?: number;
  /** The user named it, so it has to be a transcript. */
  isNamed: boolean;
}

interface Listener {
  onUnreadable: (message: string) => void;
  onSkipped: (path: string, reason: string) => void;
}

/** Where VS Code keeps what its extensions store. */
function editorStorage(env: NodeJS.ProcessEnv, home: string): string {
  const settings =
    process.platform === 'darwin'
      ? join(home, 'Library', 'Application Support')
      : (process.platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME) || join(home, '.config');
  return join(settings, 'Code', 'User', 'globalStorage');
}

/** Where each agent keeps its transcripts, whether or not it has ever run here. */
export function historyFolders(env: NodeJS.ProcessEnv): { agent: string; folder: string }[] {
  const home = homedir();
  const codex = env.CODEX_HOME || join(home, '.codex');
  const cline = env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, '.cline'), 'data');
  const pi = env.PI_CODING_AGENT_DIR || join(home, '.pi', 'agent');
  return [
    { agent: 'Claude Code', folder: join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects') },
    { agent: 'Codex', folder: join(codex, 'sessions') },
    { agent: 'Codex', folder: join(codex, 'archived_sessions') },
    { agent: 'Gemini CLI', folder: join(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp') },
    {
      agent: 'Qwen Code',
      folder: join(env.QWEN_RUNTIME_DIR || env.QWEN_HOME || join(home, '.qwen'), 'projects'),
    },
    { agent: 'Copilot CLI', folder: join(env.COPILOT_HOME || join(home, '.copilot'), 'session-state') },
    { agent: 'pi', folder: env.PI_CODING_AGENT_SESSION_DIR || join(pi, 'sessions') },
    { agent: 'Cline', folder: env.CLINE_SESSION_DATA_DIR || join(cline, 'sessions') },
    { agent: 'Cline', folder: join(cline, 'tasks') },
    { agent: 'Cline', folder: join(editorStorage(env, home), 'saoudrizwan.claude-dev', 'tasks') },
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
function* filesUnder(folder: string, listener: Listener): Generator<Source> {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (NEVER_ENTERED.has(entry.name)) listener.onSkipped(path, 'of a name that is never entered');
      else if (entry.isDirectory()) yield* filesUnder(path, listener);
      else if (!TRANSCRIPT_NAME.test(entry.name))
        listener.onSkipped(path, 'without the extension of a transcript');
      else {
        const { bytes } = statOf(path);
        if (bytes === undefined)
          listener.onSkipped(path, 'of a kind that is not opened, such as a pipe or a dead link');
        else yield { path, bytes, isNamed: false };
      }
    }
  } catch (error) {
    listener.onUnreadable(`Cannot read the folder ${folder}: ${causeOf(error)}.`);
  }
}

/** The files that `paths` name or hold, each once. */
export function findSources(paths: string[], listener: Listener): Source[] {
  const found = new Map<string, Source>();
  for (const path of paths) {
    const { isFolder, bytes } = path === '-' ? { isFolder: false, bytes: undefined } : statOf(path);
    for (const source of isFolder ? filesUnder(path, listener) : [{ path, bytes, isNamed: true }]) {
      const key = resolve(source.path);
      if (source.isNamed || !found.has(key)) found.set(key, source);
    }
  }
  return withEventsJoined([...found.values()], (path) =>
    listener.onSkipped(path, 'with copies of events that were read'),
  );
}
