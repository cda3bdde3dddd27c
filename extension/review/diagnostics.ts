import { basename, extname } from 'node:path';
import * as vscode from 'vscode';
import { tryRead } from '../../shared/workspace/files';
import { openForDiagnostics } from '../proof/tabs';
import { editorUri } from '../uri';
import { describeProblems, newProblems, type Problem } from './problems';

/** The longest wait for a language server's word on a write. */
const DEADLINE_MS = 2000;
/** The wait for a file type that has let the deadline pass twice and has never had a diagnostic. */
const BRIEF_DEADLINE_MS = 150;
const SILENCES_BEFORE_BRIEF = 2;
/** Servers report in rounds, such as syntax and then types. */
const QUIET_MS = 400;
/** For this long, problems that missed the deadline are still told. */
const LATE_MS = 120_000;

/** By file type. A type that has had a diagnostic is always waited for. */
const silences = new Map<string, number>();
const typeOf = ({ path }: vscode.Uri): string => extname(path) || basename(path);

interface Watch {
  uri: vscode.Uri;
  /** The problems that are no news. */
  known: Problem[];
  /** Nobody has looked at a closed file, so its problems are not known: those on its old lines are no news. */
  oldLines?: Set<string>;
}

/** Earlier writes. What a slow server says of one is told with a later write, unless the file has changed since. */
const earlier = new Map<string, Watch & { version: number | undefined; until: number }>();

/** Call just before a write. The result, called after it, says which errors and warnings the write brought. */
export function watchDiagnostics(path: string): (signal: AbortSignal) => Promise<string | undefined> {
  const watch = startWatch(path);
  return async (signal) => {
    if (!signal.aborted && (await reported(watch.uri, signal))) {
      const version = documentOf(watch.uri)?.version;
      earlier.set(watch.uri.toString(), { ...watch, version, until: Date.now() + LATE_MS });
    }
    dropOutdated();
    return describeProblems([...earlier.values()].flatMap(takeNews));
  };
}

function dropOutdated(): void {
  for (const [key, { uri, version, until }] of earlier) {
    if (Date.now() > until || documentOf(uri)?.version !== version) earlier.delete(key);
  }
}

function startWatch(path: string): Watch {
  const uri = editorUri(path);
  dropOutdated();
  const watch = earlier.get(uri.toString());
  if (watch) return watch;
  const known = problemsIn(uri);
  const text = isInTab(uri) || known.length > 0 ? undefined : tryRead(path)?.toString();
  return { uri, known, oldLines: text ? new Set(text.split('\n').map((line) => line.trim())) : undefined };
}

function takeNews(watch: Watch): Problem[] {
  const now = problemsIn(watch.uri);
  const news = newProblems(watch.known, now).filter(({ source }) => !watch.oldLines?.has(source ?? ''));
  watch.known = now;
  if (now.length > 0) watch.oldLines = undefined;
  return news;
}

const documentOf = (uri: vscode.Uri): vscode.TextDocument | undefined =>
  vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());

const isInTab = (uri: vscode.Uri): boolean =>
  vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
  );

function problemsIn(uri: vscode.Uri): Problem[] {
  const document = documentOf(uri);
  return vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range, severity, message }) => ({
      path: vscode.workspace.asRelativePath(uri, false),
      line: range.start.line + 1,
      source: document?.lineAt(Math.min(range.start.line, document.lineCount - 1)).text.trim(),
      isError: severity === vscode.DiagnosticSeverity.Error,
      message,
    }));
}

/** Opens the file and waits for its diagnostics to settle. False if they would not be about what was written. */
async function reported(uri: vscode.Uri, signal: AbortSignal): Promise<boolean> {
  const type = typeOf(uri);
  if (vscode.languages.getDiagnostics().some(([other, list]) => list.length > 0 && typeOf(other) === type)) {
    silences.set(type, -Infinity);
  }
  const isBrief = (silences.get(type) ?? 0) >= SILENCES_BEFORE_BRIEF;
  let finish = (): void => undefined;
  const settled = new Promise<void>((resolve) => (finish = resolve));
  let quiet: NodeJS.Timeout | undefined;
  const deadline = setTimeout(finish, isBrief ? BRIEF_DEADLINE_MS : DEADLINE_MS);
  const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    if (!uris.some((changed) => changed.toString() === uri.toString())) return;
    clearTimeout(quiet);
    // An empty first round says little: the slower one may follow.
    if (vscode.languages.getDiagnostics(uri).length > 0) quiet = setTimeout(finish, QUIET_MS);
  });
  signal.addEventListener('abort', finish);
  try {
    const document = await vscode.workspace.openTextDocument(uri);
    if (document.isDirty) return false;
    // Some servers, TypeScript's among them, check only what has a tab.
    if (!isInTab(uri)) await openForDiagnostics(uri);
    await settled;
    silences.set(type, (silences.get(type) ?? 0) + 1);
    return !signal.aborted;
  } catch {
    // A binary or huge file cannot be opened, and has no diagnostics.
    return false;
  } finally {
    clearTimeout(deadline);
    clearTimeout(quiet);
    listener.dispose();
    signal.removeEventListener('abort', finish);
  }
}
