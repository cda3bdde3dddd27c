import { list, verdicts, workspace } from './support';

/** Each call with each of its options: `['sort _ a', '-o -T']` gives `sort -o a` and `sort -T a`. */
const each = (...rows) =>
  rows.flatMap(([call, words]) => words.split(' ').map((word) => call.replace('_', word)));

const PLAIN =
  'basename cat cmp comm cut diff dirname du file head ls md5sum nl od readlink realpath sha256sum sort stat tac tail uniq wc test which find';
const GIT = 'blame diff log ls-files ls-tree merge-base rev-parse show status';
const takingPath = (path) =>
  each(
    [`_ ${path}`, PLAIN],
    [`git _ ${path}`, GIT],
    [`_ p ${path}`, 'grep egrep fgrep rg sed jq'],
    [`git _ p ${path}`, 'grep'],
  );

const TEXT_VALUES = each(
  ['grep _ /x a', '-e -m -A -B -C -d -D --regexp --include'],
  ['rg _ /x a', '-e -g -m -r -t -A -B -C -T --regexp --glob --type'],
  ['grep a _ /x', '-m --include'],
  ['rg a _ /x', '-g'],
  ['cut _ /x', '-b -c -d -f --delimiter --output-delimiter'],
  ['diff _ /x a b', '-I -x'],
  ['sort _ /x', '-k -t'],
  ['stat _ /x a', '-c --format --printf'],
  ['git log _ /x', '-S -G -L -n --grep --author --format'],
  ['git blame _ /x/ a', '-L'],
  ['sed _ /x/p a', '-e --expression'],
  ['find . _ /x', '-name -iname -path -ipath -regex -wholename -printf'],
);

const PATH_VALUES = each(
  ['_ -X/x a', 'diff du'],
  ['_ -f/x a', 'grep rg'],
  ['git log _/x', '-O'],
  ['git blame _/x a', '-S'],
  ['git ls-files _/x', '-X'],
  ['grep _ /x a', '--file --exclude-from'],
  ['rg _ /x a', '--file --ignore-file'],
  ['find . _ /x', '-newer -names a-name'],
);

const UNSAFE = each(
  ['grep _ a b', '-R -S --dereference-recursive'],
  ['_ -c a', 'md5sum sha256sum'],
  ['git log _', '--output --ext-diff --show-signature --help'],
  ['git _ --help', 'blame grep ls-files ls-tree merge-base rev-parse show status branch'],
  ['git grep _ a', '-O --open-files-in-pager'],
  ['diff _ a b', '-r -l --recursive --paginate'],
  ['du _', '-L --dereference --files0-from=a'],
  ['file _ a', '-C -f -m -z -Z --compile --files-from --magic-file --uncompress'],
  ['jq _ a', '-f -L --from-file --library-path --run-tests'],
  ['ls _', '-L -lL --dereference'],
  ['rg _ a', '-L -z --follow --pre=a --hostname-bin=a --search-zip'],
  ['sed _ p a', '-i -I -f -l --in-place --file=a --line-length'],
  ['sort _ a', '-o -T --output --temporary-directory --compress-program --files0-from'],
  ['wc _', '--files0-from=a'],
  [
    'find . _ a',
    '-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf -files0-from -follow -L -HL -LH -f',
  ],
  ['printf _ a', '%n %5n %-5ln %hhn -v'],
);

describe('policy: commands known only to read', () => {
  let root;
  before(() => (root = workspace()));

  verdicts(
    () => root,
    [
      ['default', {}, 'allow', takingPath('src/a.ts')],
      ['default', {}, 'ask', takingPath('out/file')],
      ['default', {}, 'allow', TEXT_VALUES],
      ['default', {}, 'ask', PATH_VALUES],
      ['default', {}, 'ask', UNSAFE],
      ['default', {}, 'allow', each(['_ /x $x', ': echo exit false pwd seq sleep tr true uname whoami'])],
      [
        'default',
        {},
        'allow',
        list`which out · set -e · set +x · set -o pipefail · printf · printf a-b%dn /x · printf '%%' · find . -name a-delete -deleted -print · ls -- · ls - · grep --color /x · grep --color=a=/x a`,
      ],
      [
        'default',
        {},
        'ask',
        list`which out/file · command -v out/file · command -p ls · set -e a · set a -e · set · [ -v x ] · [ -f out/file ] · cat -- -a/../../x · grep -- -e /x · grep -ea /x · grep -m1 a /x · grep --include=a a /x · sed -n -e · grep -m 1 a /x · cat -a=b --c=/x=y`,
      ],
      [
        'default',
        {},
        'allow',
        list`git branch · git branch -r --sort=a · git branch -l a · git branch --contains a · git branch --merged a -a`,
      ],
      [
        'default',
        {},
        'ask',
        list`git branch -- a · git branch -a -d · git branch --format --list a · git show HEAD:../x · git show :/x · git --no-pager · git --paginate log`,
      ],
      ['default', {}, 'allow', list`jq .import a · jq . include.json · jq --arg a b .c a`],
      [
        'default',
        {},
        'ask',
        list`jq 'import "a" as a; .' · jq 'include"a";.' · jq 'include #⏎"a";.' · jq '"a" | modulemeta' · jq --arg a b 'import "a" as $a; $a' · jq --indent 1 'include "a"; .'`,
      ],
      [
        'default',
        {},
        'allow',
        list`sed -n '1~2p;3,+4p;$=' a · sed '/a\/[^b[:digit:]]/!d' a · sed ' 1 p ⏎2q' a · sed 's/a/\//2g' a · sed -e p -e q a`,
      ],
      [
        'default',
        {},
        'ask',
        list`sed 'r x' a · sed '/a/w x' a · sed 'p⏎w x' a · sed 'pw x' a · sed 's/a/b/gw x' a · sed 's/\c/a/p' a · sed y/a/b/ a`,
      ],
    ],
  );
});
