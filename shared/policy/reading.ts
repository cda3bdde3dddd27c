import { isAmong, optionsIn, parseOptions } from './options';
import { isQuery } from './queries';
import { READERS } from './readers';
import { from } from './words';

const FIND_UNSAFE = /^-(delete|exec|execdir|ok|okdir|fls|fprint[0f]?|files0-from|follow|[A-Z]*L[A-Z]*|f)$/;
const FIND_TEXT = /^-(i?(name|path|regex|wholename)|printf)$/;

interface Reading {
  paths: string[];
  onlyReads: boolean;
  /** The folder that git is told to work in. */
  folder?: string;
  /** The folders in which it follows links. */
  searched?: string[];
}

const UNKNOWN: Reading = { paths: [], onlyReads: false };

/** The paths that a reading program is given, and whether this call of it only reads. */
export function readingOf([program = '', ...words]: string[]): Reading {
  if (isQuery(program, words)) return { paths: [], onlyReads: true };
  switch (program) {
    case 'which':
      return { paths: words.filter((word) => word.includes('/')), onlyReads: true };
    case 'command':
      return words[0] === '-v' ? readingOf(['which', ...words]) : UNKNOWN;
    case 'set':
      return { paths: [], onlyReads: /^[-+][eux]*(o pipefail)?$/.test(words.join(' ')) };
    case 'printf':
      // Both -v and %n set a variable.
      return { paths: [], onlyReads: !/^-|%[^a-zA-Z%]*[hjlLtz]*n/.test(words[0] ?? '') };
    case 'test':
    case '[':
      return { paths: words, onlyReads: !words.includes('-v') };
    case 'find':
      return {
        paths: words.filter((_, index) => !FIND_TEXT.test(words[index - 1] ?? '')),
        onlyReads: !words.some((word) => FIND_UNSAFE.test(word)),
      };
    case 'git':
      return gitReading(words);
    default:
      return program.includes(' ') ? UNKNOWN : byTable(program, words);
  }
}

function gitReading([command = '', ...rest]: string[]): Reading {
  if (command === '--no-pager') return gitReading(rest);
  if (command === '-C') {
    const [folder = '', ...words] = rest;
    const inner = gitReading(words);
    const paths = [folder, ...inner.paths, ...inner.paths.map((path) => from(folder, path))];
    return { paths, onlyReads: inner.onlyReads && folder !== '' && inner.folder === undefined, folder };
  }
  const { paths, onlyReads } = byTable(`git ${command}`, rest);
  // `HEAD:path` names a path too.
  return { paths: paths.flatMap((path) => [path, path.slice(path.indexOf(':') + 1)]), onlyReads };
}

function byTable(program: string, words: string[]): Reading {
  const reader = READERS.get(program);
  if (!reader) return UNKNOWN;
  const { unsafe, text, file, script, inOrder, follows, accepts } = reader;
  const valued = [text, file].join(' ');
  const { options, operands } = parseOptions(words, valued, inOrder);
  const given = options.filter(({ name }) => isAmong(name, script));
  const scripts = given.map(({ value }) => value ?? '?');
  if (script !== undefined && given.length === 0) scripts.push(...operands.splice(0, 1));
  const files = options.filter(({ name }) => isAmong(name, file) || !isAmong(name, text));
  // Each word by itself: an option that the table does not know could swallow a `--` or a valued option.
  const has = (list?: string): boolean =>
    words.some((word) => optionsIn(word, valued).some(({ name }) => isAmong(name, list)));
  const call = { words, operands, scripts, options: options.map(({ name }) => name) };
  return {
    paths: [...operands, ...files.flatMap(({ value }) => value ?? [])],
    onlyReads: !has(unsafe) && (accepts?.(call) ?? true),
    // An operand may be the value of an option that the table does not know, which leaves grep to search `.`.
    ...(has(follows) && {
      searched: operands.length > 0 && !options.some(takesUnknownValue) ? operands : ['.', ...operands],
    }),
  };
}

function takesUnknownValue({ name, value }: { name: string; value?: string | undefined }): boolean {
  return name.startsWith('--') && value === undefined;
}
