// The files that a reply points to. Its text is a model's, so nothing but a local path ever comes out.
const PLACE = /(?:#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:\d+(?::\d+|-\d+)?)$/;
const MAX_LENGTH = 1000;
const NAME = /^(?:[a-z]:)?[\p{L}\p{N}_.@+/\\()[\]-]+\.[a-z][a-z\d]{0,9}$/iu;
/** `example.com:8080` is a server. */
const SERVER = /^[^/\\]+\.(?:com|org|net|io|dev|ai|app|local|internal|test|example)(?:$|\/)/i;

export interface FileTarget {
  path: string;
  line?: number;
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The file that a link's address names, if it names one. */
export function linkedFile(address: string): FileTarget | undefined {
  if (address.length > MAX_LENGTH) return undefined;
  const line = Number(/\d+/.exec(PLACE.exec(address)?.[0] ?? '')?.[0]) || undefined;
  const path = unescaped(address.replace(PLACE, '').replace(/#.*/s, ''))
    .replace(/^file:(?:\/\/(?:localhost)?(?=\/)|(?=\/[^/]))/i, '')
    .replace(/^\/(?=[a-z]:[/\\])/i, '');
  // Another scheme could run a command, and two slashes name another machine.
  const isLocal = !/^(?:[a-z][a-z\d+.-]+:|[/\\]{2})/i.test(path.trimStart());
  return path.trim() && isLocal ? { path, line } : undefined;
}

/** The file that a word names unmistakably: as a `file:` URL, with a line or, in code, with its folder. */
export function namedFile(word: string, isCode: boolean): FileTarget | undefined {
  const target = linkedFile(word);
  if (!target || /^file:/i.test(word)) return target;
  const isMarked = target.line !== undefined || (isCode && target.path.includes('/'));
  return isMarked && NAME.test(target.path) && !SERVER.test(target.path) ? target : undefined;
}

/** Prose in pieces, of which those that name a file have a `target`. */
export function withFiles(prose: string): { text: string; target?: FileTarget }[] {
  const pieces: ReturnType<typeof withFiles> = [];
  let done = 0;
  for (const { 0: run, index } of prose.matchAll(/[^\s"'(),;<>]+/g)) {
    const text = run.length > MAX_LENGTH ? '' : run.replace(/[.:!?]+$/, '');
    const target = namedFile(text, false);
    if (!target) continue;
    pieces.push({ text: prose.slice(done, index) }, { text, target });
    done = index + text.length;
  }
  return [...pieces, { text: prose.slice(done) }];
}
