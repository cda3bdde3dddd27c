import { isAmong, optionsIn, parseOptions } from './options';

/** How one program may be called so that it only reads. Options are listed with spaces between. */
interface Reader {
  /** Options that write, run a program, or open files that the command does not name. */
  unsafe?: string;
  /** Options whose value is no path. */
  text?: string;
  /** Options whose value is a path. */
  file?: string;
  /** Its first operand is a pattern or script, unless one of these options gives it. */
  script?: string;
  accepts?: (call: { operands: string[]; scripts: string[]; options: string[] }) => boolean;
}

const BRACKETS = String.raw`\[\^?(?:\[:[a-z]+:\]|[^[\]/\\\n^])+\]`;
const REGEX = String.raw`/(?:[^/\\\n[]|\\[^\nc]|${BRACKETS})*/`;
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|${REGEX})`;
const ACTION = String.raw`(?:[pdq=]|s${REGEX}(?:[^/\\\n]|\\[^\nc])*/[gipI\d]*)`;
const SED_STEP = new RegExp(String.raw`^ *(?:${ADDRESS}(?:,${ADDRESS})? *)?!?${ACTION} *(?:[;\n]|$)`);

function onlyPrints(script: string): boolean {
  let rest = script;
  for (let step = SED_STEP.exec(rest); step; step = SED_STEP.exec(rest)) rest = rest.slice(step[0].length);
  return rest === '';
}

const GREP: Reader = {
  unsafe: '-R -S --dereference-recursive',
  text: '-e -m -A -B -C -d -D --regexp --include --exclude --exclude-dir',
  file: '-f --file --exclude-from',
  script: '-e -f --regexp --file',
};
const CHECKSUM: Reader = { unsafe: '-c --check' };
const GIT: Reader = {
  unsafe: '--output --ext-diff --show-signature --help',
  text: '-S -G -L -n --grep --author --format',
  file: '-O',
};
const BRANCH_LISTS = '-l --list --contains --no-contains --merged --no-merged --points-at';
const BRANCH_SHOWS = `${BRANCH_LISTS} -a -r -v --all --remotes --verbose --show-current --sort --format --no-color`;

const READERS = new Map<string, Reader>(
  Object.entries({
    basename: {},
    cat: {},
    cd: {},
    cmp: {},
    comm: {},
    cut: { text: '-b -c -d -f --delimiter --output-delimiter' },
    diff: { unsafe: '-r -l --recursive --paginate', text: '-I -x', file: '-X' },
    dirname: {},
    du: { unsafe: '-L --dereference --files0-from', file: '-X' },
    egrep: GREP,
    fgrep: GREP,
    file: { unsafe: '-C -f -m -z -Z --compile --files-from --magic-file --uncompress-noreport' },
    grep: GREP,
    head: {},
    jq: { unsafe: '-f -L --from-file --library-path --run-tests', script: '', accepts: jqLoadsNothing },
    ls: { unsafe: '-L --dereference' },
    md5sum: CHECKSUM,
    nl: {},
    od: {},
    readlink: {},
    realpath: {},
    rg: {
      unsafe: '-L -z --follow --pre --hostname-bin --search-zip',
      text: '-e -g -m -r -t -A -B -C -T --regexp --glob --type',
      file: '-f --file --ignore-file',
      script: '-e -f --regexp --file --files',
    },
    sed: {
      unsafe: '-i -I -f -l --in-place --file --line-length',
      text: '-e --expression',
      script: '-e --expression',
      accepts: ({ scripts }) => scripts.every(onlyPrints),
    },
    sha256sum: CHECKSUM,
    sort: {
      unsafe: '-o -T --output --temporary-directory --compress-program --files0-from',
      text: '-k -t',
    },
    stat: { text: '-c --format --printf' },
    tac: {},
    tail: {},
    // A second operand is the file to write.
    uniq: { text: '-f -s -w', accepts: ({ operands }) => operands.length < 2 },
    wc: { unsafe: '--files0-from' },
    'git blame': { ...GIT, text: '-L', file: '-S --contents --ignore-revs-file' },
    'git branch': {
      accepts: ({ operands, options }) =>
        options.every((name) => BRANCH_SHOWS.split(' ').includes(name)) &&
        (operands.length === 0 || isAmong(options.at(0) ?? '-', BRANCH_LISTS)),
    },
    'git diff': GIT,
    'git grep': { ...GREP, unsafe: '-O --open-files-in-pager --help' },
    'git log': GIT,
    'git ls-files': { unsafe: '--help', file: '-X' },
    'git ls-tree': GIT,
    'git merge-base': GIT,
    'git rev-parse': GIT,
    'git show': GIT,
    'git status': GIT,
  } satisfies Record<string, Reader>),
);

/** After an option with values, such as `--arg a b`, the filter is not the first operand. */
function jqLoadsNothing({ scripts, operands }: { scripts: string[]; operands: string[] }): boolean {
  return ![...scripts, ...operands].some((word) => /\b((import|include)\s*["#]|modulemeta)/.test(word));
}

/** These open no file and change nothing, whatever their arguments turn out to be. */
export const HARMLESS = [
  ':',
  'echo',
  'exit',
  'false',
  'pwd',
  'seq',
  'sleep',
  'tr',
  'true',
  'uname',
  'whoami',
];

const FIND_UNSAFE = /^-(delete|exec|execdir|ok|okdir|fls|fprint[0f]?|files0-from|follow|[A-Z]*L[A-Z]*|f)$/;
const FIND_TEXT = /^-(i?(name|path|regex|wholename)|printf)$/;

interface Reading {
  paths: string[];
  onlyReads: boolean;
}

const UNKNOWN: Reading = { paths: [], onlyReads: false };

/** The paths that a reading program is given, and whether this call of it only reads. */
export function readingOf([program = '', ...words]: string[]): Reading {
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
    case 'git': {
      const [command = '', ...rest] = words[0] === '--no-pager' ? words.slice(1) : words;
      const { paths, onlyReads } = byTable(`git ${command}`, rest);
      // `HEAD:path` names a path too.
      return { paths: paths.flatMap((path) => [path, path.slice(path.indexOf(':') + 1)]), onlyReads };
    }
    default:
      return program.includes(' ') ? UNKNOWN : byTable(program, words);
  }
}

function byTable(program: string, words: string[]): Reading {
  const reader = READERS.get(program);
  if (!reader) return UNKNOWN;
  const { unsafe, text, file, script, accepts } = reader;
  const valued = [text, file].join(' ');
  const { options, operands } = parseOptions(words, valued);
  const given = options.filter(({ name }) => isAmong(name, script));
  const scripts = given.map(({ value }) => value ?? '?');
  if (script !== undefined && given.length === 0) scripts.push(...operands.splice(0, 1));
  const files = options.filter(({ name }) => isAmong(name, file) || !isAmong(name, text));
  // Each word by itself: an option that the table does not know could swallow a `--` or a valued option.
  const safe = !words.some((word) => optionsIn(word, valued).some(({ name }) => isAmong(name, unsafe)));
  return {
    paths: [...operands, ...files.flatMap(({ value }) => value ?? [])],
    onlyReads: safe && (accepts?.({ operands, scripts, options: options.map(({ name }) => name) }) ?? true),
  };
}
