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
  ['grep _ a b', '-S'],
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

const EVERYDAY = list`
  date · date -u +%F · date -Iseconds · date -d 'last week' '+%Y %m' · hostname · id -u · nproc · uptime · df -h . · free -m · ps aux | grep node
  node --version · node -v · python3 -V · go version · git --version · npm ls --depth=0 · pip3 show flask · type -a node · printenv CI
  git remote · git remote -v · git remote get-url origin · git tag · git tag -l 'v*' · git stash list · git stash show -p · git worktree list
  git config --get remote.origin.url · git config user.name · git config --local --list · git reflog -5 · git describe --tags · git shortlog -sn
  git cat-file -p HEAD:a.txt · git rev-list --count HEAD · git -C src status · git --no-pager -C src diff -- a.ts · git -C src --no-pager log
  awk '{print $1}' a.txt · awk -F/ -v n=1 'NR>n || /a/ {print NF}' a.txt · grep -RIn a src/a.ts secrets · tree -L 2 src · xxd -l 16 a.txt · ls | xxd
  strings a.txt · hexdump -C a.txt · paste -d/ a.txt a.txt · base64 a.txt · sha1sum a.txt · column -t a.txt`;

const TWINS = list`
  date -s now · date --set=now · date 01010000 · date -I 01010000 · date -f out/file · hostname x · ps e · ps auxe · ps -o env · env · printenv · printenv -0
  node --version a.js · python3 -v · yarn --version · ./node --version · npm ls --prefix=/x · npm install · pip install x · pip list --log x
  git remote add a b · git remote -v add a b · git remote show origin · git tag v1 · git tag -d v1 · git tag -l -d v1 · git tag -n v1 · git stash · git stash pop
  git stash list --output=x · git worktree add x · git config user.name x · git config --unset user.name · git config --list · git config -e --local
  git config --get http.extraheader · git config -f out/file user.name · git reflog expire --all · git reflog delete a · git cat-file --textconv HEAD:a.txt
  git -C out log · git -C bare log · git -C src -C ../bare log · git -C src commit · git -C src -c a=b log · git -C test diff up/../out/file
  awk '{print > "x"}' · awk 'BEGIN{system("ls")}' · awk '{print | "sh"}' · awk 'BEGIN{getline < "/x"}' · awk 'BEGIN{ARGV[1]="/x"}' · awk -f a.txt
  awk 'BEGIN{print ENVIRON["A"]}' · awk '@load "x"' · awk -i inplace 1 a.txt · awk 1 out/file · awk 1 -F out/file
  grep -R a · grep -R a test · grep -R --label x a · grep --dereference-recursive a . · tree -o x · tree -Lo 1 x · tree -l · xxd a.txt x · xxd -ps a.txt x · xxd - x
  strings @a.txt · base64 -o x · sha1sum -c a.txt`;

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
      ['plan', {}, 'allow', EVERYDAY],
      ['default', {}, 'ask', TWINS],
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
