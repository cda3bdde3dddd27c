import { existsSync, realpathSync } from 'node:fs';
import { basename, extname, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { tryRead } from '../../shared/workspace/files';
import { describeProblems, newProblems, type Problem } from './problems';

/** The longest wait for a language server's word on a write. */
const DEADLINE_MS = 2000;
/** The wait for a file type that has let the deadline pass twice and has never had a diagnostic. */
const BRIEF_DEADLINE_MS = 150;
const SILENCES_BEFORE_BRIEF = 2;
/** Servers report in rounds, such as syntax and then types. */
const QUIET_MS = 400;

/** By file type. A type that has had a diagnostic is always waited for. */
const silences = new Map<string, number>();
const typeOf = ({ path }: vscode.Uri): string => extname(path) || basename(path);

/** Call just before a write. The result, called after it, says which errors and warnings the write brought. */
export function watchDiagnostics(
  absolutePaths: string[],
): (signal: AbortSignal) => Promise<string | undefined> {
  const watched = absolutePaths.map((path) => {
    const uri = uriOf(path);
    // Nobody has looked at a closed file, so it is not known which problems it had: only those on new lines count.
    const isKnown = !existsSync(path) || isInTab(uri) || vscode.languages.getDiagnostics(uri).length > 0;
    return { uri, before: problemsIn(uri), text: isKnown ? undefined : tryRead(path)?.toString() };
  });
  return async (signal) => {
    const found = await Promise.all(
      watched.map(async ({ uri, before, text }) => {
        if (signal.aborted || !(await reported(uri, signal))) return [];
        const fresh = newProblems(before, problemsIn(uri));
        if (text === undefined) return fresh;
        const oldLines = new Set(text.split('\n').map((line) => line.trim()));
        return fresh.filter(({ source }) => !oldLines.has(source ?? ''));
      }),
    );
    return describeProblems(found.flat());
  };
}

/** A folder that was opened through a link has its documents under the link's name. */
function uriOf(path: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const real = existsSync(uri.fsPath) ? realpathSync(uri.fsPath) : uri.fsPath;
    if (path.startsWith(real + sep)) return vscode.Uri.file(join(uri.fsPath, relative(real, path)));
  }
  return vscode.Uri.file(path);
}

const isInTab = (uri: vscode.Uri): boolean =>
  vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
  );

function problemsIn(uri: vscode.Uri): Problem[] {
  const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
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
    if (!isInTab(uri)) {
      await vscode.commands.executeCommand('vscode.open', uri, {
        background: true,
        preserveFocus: true,
        preview: false,
      });
    }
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
