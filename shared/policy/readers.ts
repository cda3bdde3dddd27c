import { isAmong } from './options';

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
  /** Its first operand ends the options. */
  inOrder?: boolean;
  /** Options that make it follow links in the folders that it searches. */
  follows?: string;
  accepts?: (call: Call) => boolean;
}

interface Call {
  words: string[];
  operands: string[];
  scripts: string[];
  options: string[];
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

/** Calls, pipes, other input, the environment, and any `>` after a `print`, which may be a redirection. */
const AWK_UNSAFE = /system|getline|extension|ARG[CV]|ENVIRON|SYMTAB|@|\\\r?\n|(?<!\|)\|(?!\|)/;

function awkOnlyPrints(script: string): boolean {
  const print = script.indexOf('print');
  return !AWK_UNSAFE.test(script) && (print < 0 || !script.includes('>', print));
}

const only = (options: string[], known: string): boolean =>
  options.every((name) => known.split(' ').includes(name));

const GREP: Reader = {
  unsafe: '-S -X',
  follows: '-R --dereference-recursive',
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

/** Other sections, such as `http` and `credential`, may hold secrets from the user's own settings. */
const PLAIN_SETTING = /^(user|core|remote|branch|init|pull|push|commit|merge|diff)\.[\w./-]+$/;

/** A git command that only reads with one of these first words. */
const gitWith = (...verbs: string[]): Reader => ({
  ...GIT,
  accepts: ({ words }) => verbs.includes(words[0] ?? ''),
});

export const READERS = new Map<string, Reader>(
  Object.entries({
    awk: {
      text: '-F -v',
      script: '',
      inOrder: true,
      accepts: ({ options, scripts }) => only(options, '-F -v') && scripts.every(awkOnlyPrints),
    },
    base64: { unsafe: '-o --output', file: '-i' },
    basename: {},
    cat: {},
    cd: {},
    cksum: CHECKSUM,
    cmp: {},
    column: { text: '-s' },
    comm: {},
    cut: { text: '-b -c -d -f --delimiter --output-delimiter' },
    diff: { unsafe: '-r -l --recursive --paginate', text: '-I -x', file: '-X' },
    dirname: {},
    du: { unsafe: '-L --dereference --files0-from', file: '-X' },
    egrep: GREP,
    fgrep: GREP,
    file: { unsafe: '-C -f -m -z -Z --compile --files-from --magic-file --uncompress-noreport' },
    fold: {},
    grep: GREP,
    head: {},
    hexdump: { file: '-f' },
    jq: { unsafe: '-f -L --from-file --library-path --run-tests', script: '', accepts: jqLoadsNothing },
    ls: { unsafe: '-L --dereference' },
    md5sum: CHECKSUM,
    nl: {},
    od: {},
    paste: { text: '-d' },
    readlink: {},
    realpath: {},
    rev: {},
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
    sha1sum: CHECKSUM,
    sha256sum: CHECKSUM,
    sha512sum: CHECKSUM,
    shasum: CHECKSUM,
    sort: {
      unsafe: '-o -T --output --temporary-directory --compress-program --files0-from',
      text: '-k -t',
    },
    stat: { text: '-c --format --printf' },
    // It reads more arguments from `@file`.
    strings: { accepts: ({ words }) => !words.some((word) => word.startsWith('@')) },
    tac: {},
    tail: {},
    tree: { unsafe: '-o -R -l --fromfile --fromtabfile' },
    // A second operand is the file to write.
    uniq: { text: '-f -s -w', accepts: ({ operands }) => operands.length < 2 },
    wc: { unsafe: '--files0-from' },
    // Here too, a second operand is the file to write.
    xxd: {
      accepts: ({ words }) => /^(-([bipu]|ps|[cgls] ?\d\w*) )*([^\s-]\S* )?$/.test([...words, ''].join(' ')),
    },
    'git blame': { ...GIT, text: '-L', file: '-S --contents --ignore-revs-file' },
    'git branch': {
      accepts: ({ operands, options }) =>
        only(options, BRANCH_SHOWS) && (operands.length === 0 || isAmong(options.at(0) ?? '-', BRANCH_LISTS)),
    },
    'git cat-file': { accepts: ({ options }) => only(options, '-p -t -s -e') },
    'git check-ignore': GIT,
    'git config': {
      accepts: ({ options, operands: [key, ...rest] }) =>
        key === undefined
          ? options.includes('--local') && only(options, '--local --list -l')
          : rest.length === 0 && PLAIN_SETTING.test(key) && only(options, '--get --get-all --local --global'),
    },
    'git count-objects': GIT,
    'git describe': GIT,
    'git diff': GIT,
    'git diff-tree': GIT,
    'git for-each-ref': GIT,
    'git grep': { ...GREP, unsafe: '-O --open-files-in-pager --help' },
    'git log': GIT,
    'git ls-files': { unsafe: '--help', file: '-X' },
    'git ls-tree': GIT,
    'git merge-base': GIT,
    'git name-rev': GIT,
    'git reflog': {
      ...GIT,
      accepts: ({ words }) => /^(show|HEAD|-\d+|-n|--(all|oneline|date=.*)|)$/.test(words[0] ?? ''),
    },
    // `show` would reach the remote.
    'git remote': { accepts: ({ words }) => /^(-v|--verbose|get-url \w[\w.-]*|)$/.test(words.join(' ')) },
    'git rev-list': GIT,
    'git rev-parse': GIT,
    'git shortlog': GIT,
    'git show': GIT,
    'git show-ref': GIT,
    'git stash': gitWith('list', 'show'),
    'git status': GIT,
    'git tag': {
      accepts: ({ operands, options }) =>
        only(options, `${BRANCH_LISTS} -n --sort`) &&
        (operands.length === 0 || isAmong(options.at(0) ?? '-', BRANCH_LISTS)),
    },
    'git worktree': gitWith('list'),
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
  'expr',
  'false',
  'id',
  'nproc',
  'pwd',
  'seq',
  'sleep',
  'tr',
  'true',
  'uname',
  'uptime',
  'whoami',
];
