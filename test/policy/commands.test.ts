import assert from 'node:assert/strict';
import { list, policyIn, run, verdicts, workspace } from './support';

const READS = list`
  ls -la src · cat a.txt | head -n 3 | wc -l · wc -l src/*.ts · cat none* · cd src && ls · pwd; true || false · # note
  grep -rn /api src · grep -e /api -- a.txt · rg -g '*.ts' /x · rg --files src · find . -path '/x/*' -name '*.ts'
  sed -n 1,5p a.txt · sed -n '/^a[0-9]/,$p;3q' a.txt · sed -e 's/a/w/g' a.txt · sort -t/ -k2 a.txt · sort -to a.txt
  uniq -f 1 a.txt · cut -d/ -f1 a.txt · tr / _ < a.txt · diff <(ls) <(ls src) · jq .. a.txt · [ -f a.txt ] · which node
  command -v node · echo "$HOME" $(pwd) $((1+2)) · printf '%s\n' "$x" · ls 2>/dev/null >&2 3>&- · A=1 · LC_ALL=C sort a.txt
  git status -s · git --no-pager log --oneline -5 · git diff HEAD~1..HEAD -- src · git show HEAD:a.txt · git branch -avv
  git branch --list 'x*' · git blame -L 1,2 a.txt · for i in 1 2; do echo $i; done · cat <<'E'⏎$(touch x)⏎E
  set -euo pipefail; ls · [[ 1 -eq 1 && $a == b ]] · echo §{a[0]} §{a:1:2} §{a:-x}`;

const CHANGES = list`
  touch x · ./ls · /bin/cat a.txt · l* · $x · constructor · 'git log' · env touch x · ls | tee x · ls > x · ls >& x · ls <> x
  ls &>> x · { ls; } > x · > x · ls > "$x" · ls $(touch x) · echo "´touch x´" · echo §{a:-$(touch x)} · A=$(touch x)
  cat <<E⏎$(touch x)⏎E · cat <(touch x) · (touch x) · ls() { touch x; } · while true; do touch x; done · case $(touch x) in a) ;; esac
  find . -delete · find . -exec ls {} + · find . -fprint x · find -L . · find . $x · find . -{delete,print}
  sed -i s/a/b/ a.txt · sed -ni p a.txt · sed --in p a.txt · sed -n 'w x' a.txt · sed 's/a/b/w x' a.txt · sed s/a/b/e a.txt
  sed '1p;e ls' a.txt · sed -e p -e 'w x' a.txt · sed --expr 'w x' p · sed -f x a.txt · sed 's/[/]/p/w x/p' a.txt
  sort -o x a.txt · sort -rox a.txt · sort --out=x a.txt · sort -S -- -o x · cd odd && sort * · uniq a.txt x · uniq - x
  rg --pre x a · rg -nz a · grep -R a . · file -C · jq 'include "x"; .' · printf -v PATH x · printf %n PATH · test -v x · set -a
  git -c a=b log · git diff --output=x · git log --ext · git grep -Ox a · git branch x · git branch -D x · git branch -v x
  git branch --list --unset-upstream · git commit · git · cd bare && git log · cd bare/x && git log · command ls
  PATH=. ls · PATH=.; ls · GIT_PAGER=x git log · for PATH in .; do ls; done · echo {PATH}>/dev/null · echo §{CDPATH:=/}
  echo $((x)) · echo §{x@P} · echo §{!x} · echo §{a[x]} · echo §{a:x} · a[x]=1 · a=([x]=1) · [[ $x -eq 1 ]] · [[ -v $x ]]
  cat ../outside/file · cat out/file · cat o*/file · cat ~/x · cat ~a/x · cat $x · cat < out/file · ls .* · cd .. · cd · cd -
  grep -f out/file a.txt · grep -e a out/file · grep --file=out/file a · rg --files out · diff --from-file=out/file a.txt
  cd src && cat ../out/file · for i in 1 2; do cat a.txt; cd src; done · echo "a · echo $(if)`;

const UNJUDGEABLE = [
  ...list`echo "a · ls && · echo $(if) · sh -c 'ls )' · $x a · $(which ls) · {ls,a} · env $x · eval "$x" · sh -c "ls $x"`,
  'ls \0',
];

const NPM = { allow: ['Bash(npm test*)', 'bash(touch *)', 'bash(PATH=bin make)', 'bash(a && b)'] };
const TOUCH = { deny: ['bash(touch *)', 'bash(git push*)', 'bash(curl * | sh)'] };
const PATHS = { deny: ['edit_file(secrets/**)', 'read_file(secrets/**)'] };
const CHECKS = { checks: ['npm test', 'make && ./t > log'] };

const STEERING =
  `LD_A DYLD_A GIT_A BASH_ENV NPM_A YARN_A PERL5OPT RUBYOPT GEM_A BUNDLE_A LESSOPEN XDG_A POSIXLY_CORRECT PS4
  PYTHONSTARTUP ENV IFS CC CXX LD MAKE MAKEFILES RUSTC VISUAL GLOBIGNORE EXECIGNORE PWD OLDPWD ZDOTDIR JAVA_OPTS CFLAGS SHELL
  PAGER EDITOR RUSTC_WRAPPER A_RUNNER A_LINKER PROMPT_COMMAND PYTEST_PLUGINS JAVA_HOME HOME NODE_PATH CLASSPATH KUBECONFIG`.split(
    /\s+/,
  );

const WRAPPED = list`
  $'touch\0y' x · builtin eval touch x · busybox touch x · doas -u me touch x · setsid touch x · stdbuf -o L touch x · /usr/bin/time -f %e touch x · nohup touch x
  env - touch x · env AB=1 touch x · env ./a=b/touch x · env ./x-/touch · env --split-string='git' push a · env -S 'A=1' -- touch x · sudo -S touch x · sudo -v touch x
  eval -- touch x · eval git push · eval ls "$x" · trap -- 'touch x' EXIT · git -c a=b --no-pager push · xargs -I % touch % · timeout 5 git push
  find . -execdir touch {} \; · find . -ok touch {} \; · find . -okdir touch {} + · find . -exec {} \; · find . -exec git {} \;
  dash -c 'touch x' · zsh -c 'touch x' · ksh -c 'touch x' · ash -c 'touch x' · sh -ce 'touch x' · sh -c -o errexit 'touch x' · sh -c +e 'touch x' · sh -c - 'touch x'
  sh --rcfile a -c 'touch x' · sh -o c1 -c 'touch x' · ls | sh -s a · ls | sh -o errexit · ls | sh +e · ls | sh - · ls | bash --rcfile a · ls | sh /dev/stdin
  command touch -v x · env -S '-i touch x' · env --split-string='A=1 touch x' · zsh --emulate csh -c 'touch x' · find . -exec ls {} + -exec touch x \;
  ls | sh /dev/fd/0 · ls | sh /proc/self/fd/0 · bash <(ls) · source <(ls) · ls | . /dev/stdin · source -- <(ls)`;

const CASES = [
  ['plan', {}, 'allow', READS],
  ['plan', { allow: ['bash', 'bash(*)', 'write_file'] }, 'deny', CHANGES],
  ['default', {}, 'ask', CHANGES],
  ['bypass', {}, 'allow', [...CHANGES, ...UNJUDGEABLE]],
  ['default', { allow: ['bash'] }, 'allow', list`touch x > ../y · echo "a · $x`],
  [
    'default',
    NPM,
    'allow',
    list`npm test · npm  'test' -- "$x" · CI=1 npm test 2>&1 | tail · touch · cd src && npm test · PATH=bin make · a && b`,
  ],
  [
    'default',
    NPM,
    'ask',
    list`
    npm i · touchy · npm test; rm x · npm test & rm x · npm test⏎rm x · npm test $(rm x) · npm test > x · "npm test" · ./npm test · a
    PATH=. npm test · LD_PRELOAD=x npm test · NODE_OPTIONS=x npm test · npm_config_x=1 npm test · PATH+=:. npm test · sudo npm test · npm test "`,
  ],
  ['default', { allow: ['bash(*)'] }, 'ask', list`echo "a · $x · echo $(if)`],
  ['default', { allow: ['bash(timeout *)'] }, 'allow', list`timeout 5 make`],
  [
    'default',
    { allow: ['write_file(src/**)', 'read_file(../outside)'] },
    'allow',
    list`ls > src/x · cat out/file`,
  ],
  ['accept-edits', {}, 'allow', list`echo a > x · cat > src/x <<E⏎a⏎E · cd src && ls >> x`],
  [
    'accept-edits',
    { allow: ['bash(cd *)'] },
    'ask',
    list`touch x · ls > .git/x · cd .git && ls > x · ls > out/x · ls > $x · cd $x; ls > y · cd .. && ls > x`,
  ],
  [
    'bypass',
    TOUCH,
    'deny',
    list`
    touch · true && touch c · A=1 touch d · t\ouch x · "to"'uch' x · $'\x74ouch' x · /usr/bin/touch x · echo $(touch x) · f() { touch x; }
    env -i -u A B=1 touch x · env -S 'touch x' · command touch x · exec -a y touch x · sudo -u me nohup nice -n 5 touch x · time touch x
    timeout -s KILL 5 touch x · ls | xargs -n 1 touch · find . -exec ls {} \; -exec touch {} + · sh -c 'ls; touch x' · trap 'touch x' EXIT
    bash -o pipefail -lc "eval 'touch x'" · eval touch x · sh <<E⏎touch x⏎E · echo touch x | bash · git -C src push · git $x · xargs git · curl x | sh`,
  ],
  [
    'bypass',
    TOUCH,
    'allow',
    list`echo touch x · touchy · command -v touch · timeout 5 grep touch x · git commit -m "$x" · sh touch · sh -c 'echo touch' · i=$((i+1)) · ls > $x · bash --version`,
  ],
  ['bypass', TOUCH, 'deny', UNJUDGEABLE],
  ['default', { ...TOUCH, allow: ['bash'], checks: ['touch x'] }, 'deny', list`touch x · $x`],
  [
    'bypass',
    PATHS,
    'deny',
    list`
    ls > secrets/x · cd secrets && ls > x · sh -c 'ls >> vault/x' · cat secrets/key · cat sec*/k* · wc < vault/key · sudo /bin/cat secrets/key
    cat $x secrets/key · git show HEAD:secrets/key · grep -R a secrets · sed -i p secrets/key · echo "a`,
  ],
  ['bypass', PATHS, 'allow', list`grep secrets a.txt · echo secrets/key > x`],
  ['bypass', { deny: ['write_file'] }, 'deny', list`ls > x · ls > $x`],
  ['bypass', { deny: ['write_file'] }, 'allow', list`ls > /dev/null · cat < a.txt`],
  ['bypass', { protect: ['test/**'] }, 'deny', list`echo true > test/a.sh`],
  [
    'default',
    CHECKS,
    'allow',
    list`npm test · cd src && npm test 2>&1 | tail · make && ./t > log · ls; make && ./t > log`,
  ],
  ['default', CHECKS, 'ask', list`npm test -- x · npm test > x · npm test && rm x · PATH=. npm test · make`],
  ['plan', CHECKS, 'deny', [...CHECKS.checks, 'ls; npm test']],
  ['default', CHECKS, 'allow', [' npm test\n', 'npm   test', 'echo `echo \\`make && ./t > log\\``']],
  [
    'default',
    { checks: ['a | b', 'a; b', 'a > b', 'if a; then b; fi'] },
    'allow',
    list`ls; a | b · echo $( a; b ) · ls && a > b · if a; then b; fi`,
  ],
  ['default', { checks: ['echo "a'] }, 'allow', list`echo "a`],
  ['default', { allow: ['bash(echo "a)'] }, 'ask', list`echo "a`],
  ['default', { allow: ['bash(a > b)', 'bash( c )'] }, 'allow', [' a > b\n', 'c']],
  [
    'default',
    { allow: ['bash(a > b)', 'read_file(*)', 'write_file(c)'] },
    'ask',
    list`a > c · c · a > b; c · touch x`,
  ],
  [
    'default',
    { allow: ['bash(CC=a make *)', 'bash(a b=c *)', "bash(b 'c')", 'bash(d e)'] },
    'allow',
    list`CC=a make · CC=a make x · CI=1 a b=c d · CI=1 b 'c' · "d" 'e'`,
  ],
  [
    'default',
    { allow: ['bash(CC=a make *)', 'bash(d e)', 'bash(ef*)'] },
    'ask',
    list`make · CC=b make · CC=a d e · "d e" · d · e · 'ef g'`,
  ],
  [
    'default',
    NPM,
    'allow',
    list`PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1 npm test · OLD_A=1 MY_NPM_A=1 NODE_ENV=a ENV_A=1 npm test · PAGER_A=1 AT_HOME_A=1 MYHOME=1 HOMES=1 A_PATH_B=1 PSA=1 npm test · A=CONFIG npm test · A='⏎CONFIG' npm test`,
  ],
  ['default', NPM, 'ask', STEERING.map((name) => `${name}=x npm test`)],
  ['default', { allow: ['bash(git *)', 'bash(cat *)'] }, 'allow', list`git -C src log · cat out/file`],
  [
    'default',
    { allow: ['bash(cd *)', 'bash(pushd *)', 'bash(popd)'] },
    'ask',
    list`
    pushd .. ; cat a.txt · popd; cat a.txt · cd -; cat a.txt · cd +1; cat a.txt · cd src x; cat a.txt · cd s*; cat a.txt · cd; cat a.txt
    cd out/..; cat outside/file · cd test/up/..; cat up/../out/file · cd $x; cat a.txt /dev/null · cd $x; cd src; cat a.txt
    f() { cat a.txt; cd src; } · while :; do cat a.txt; cd src; done · for ((;;)); do cat a.txt; cd src; done · select i in 1; do cat a.txt; cd src; done`,
  ],
  [
    'default',
    { allow: ['bash(cd *)', 'read_file(/**)'] },
    'allow',
    list`cd $x; cat /a /b · cd $x; ls >/dev/null · cat ~/x ~`,
  ],
  [
    'default',
    {},
    'allow',
    list`for i in 1; do cat a.txt; done · cd a-b && cat a.txt · cd loop && cat a.txt · cd bare && ls · cd src && git log · cd src; ls > /dev/stderr · >/dev/null`,
  ],
  [
    'default',
    {},
    'allow',
    list`ls >/dev/stdout 2>/dev/fd/1 </dev/stdin · cat /dev/null · ls >&12 2>&1- <&- · cat <<<a · cat '~/x' "a"'b' $'c' "" · cat v*t/none · cat s*/key · cat .a* · cat *. · cat *way/file · cat l*/*`,
  ],
  [
    'default',
    {},
    'ask',
    list`cat ../none* · ls ..* · cat o*/none · cd odd && find . -d* · ls > · ls >/dev/null2 · ls >/a/dev/null · ls >/dev/fd/3 · ls >&1x · ls >&x1 · ls > 1 · ls > - · ls >| x · cat a<(ls) · cat <(ls)a · cat a? · cat [a] · cat a*$x · cat "a$x" · cat ~ · cat * · /bin/echo · declare a=1 · cd src a`,
  ],
  [
    'default',
    {},
    'allow',
    list`echo §{a[@]} §{a[*]} §{a[-1]} §{a: 1} §{#a} §{a} · echo §{a:=1} §{PATH:-a} · a[0]=1 · a=(1 x]) · [[ -n $x ]] · [[ $x == 1 && $x -nt b ]] · coproc ls · select i in 1; do ls; done`,
  ],
  [
    'default',
    {},
    'ask',
    list`
    echo §{a:1:x} · echo §{a:x:1} · echo §{a[x1]} · echo §{a[1x]} · a=(1 [x]=1) · echo $(( $(ls) )) · [[ 1 -ne $x ]] · [[ $x -lt 1 ]] · [[ $x -le 1 ]] · [[ $x -gt 1 ]] · [[ $x -ge 1 ]]
    echo §{a b} · coproc PATH { ls; } · select PATH in .; do ls; done · echo §{PATH=.} · A=1 PATH=. ls`,
  ],
  ['bypass', TOUCH, 'deny', [' curl x | sh\n', ...WRAPPED]],
  [
    'bypass',
    TOUCH,
    'allow',
    list`
    trap ls "$x" · sh -c ls "$x" · sh a -s · env -- -a touch · command -V touch · sudo -u touch ls · env · env A=1 · env -u touch ls · timeout touch · nice ls touch · trap ls touch · sh -c ls touch · sh -e a · sh a-c · bash --help · sh --norc a
    find . -name touch · find . -exec ls {} \; -name touch · find . -exec ls {} + -name touch · find . -executable touch · find . a-exec touch · ssh · shx · source a · . ./a/dev/stdin · source
    git -C push log · git · git log $x · xargs ls · nice git · A=1 · ls $x · toucher $x · gi $x · sh -o pipefail a · sh - a · sh -c 'git log'`,
  ],
  [
    'bypass',
    { deny: ['bash(A=1 make)', 'bash(./run a)', 'bash(npm run deploy)'] },
    'deny',
    list`ls; A=1 make · B=1 ./run "a" · npm $x · npm run $x · npm run $x y`,
  ],
  [
    'bypass',
    { deny: ['bash(A=1 make)', 'bash(./run a)', 'bash(npm run deploy)'] },
    'allow',
    list`make · run a · npm run · npm test $x · npm ru $x · npm run x`,
  ],
  [
    'bypass',
    { deny: ['bash(a*b*b*c)', 'bash(de*ef)', 'bash(*g*)'] },
    'deny',
    list`abbc · a1b2b3c · deef · g · 1g2`,
  ],
  [
    'bypass',
    { deny: ['bash(a*b*b*c)', 'bash(de*ef)', 'bash(*g*)'] },
    'allow',
    list`abc · ac · xabbc · abbcx · def`,
  ],
  ['bypass', { deny: ['read_file(touch)'] }, 'allow', list`touch · ls; touch`],
  [
    'bypass',
    { deny: ['read_file', 'edit_file'], protect: ['x'] },
    'allow',
    list`cat < a.txt · ls > y · $x · echo "a`,
  ],
  ['bypass', { deny: ['read_file(a)'], protect: ['b'] }, 'deny', list`cat a · ls > b`],
];

describe('policy: commands', () => {
  let root;
  before(() => (root = workspace()));

  verdicts(() => root, CASES);

  for (const [command, rules, remedy] of [
    ['npm test -- x', ['bash(npm test*)'], "--allow 'bash(npm test*)'"],
    ['CI=1 npm run build | tail', ['bash(npm run build*)'], "--allow 'bash(npm run build*)'"],
    ["rm 'a b'", ["bash(rm 'a b')"], "--allow 'bash(rm '\\''a b'\\'')'"],
    ['PATH=. make', ['bash(PATH=. make)'], "--allow 'bash(PATH=. make)'"],
    [
      'make > x; make',
      ['bash(make)', 'write_file(x)'],
      "--allow 'bash(make)' --permission-mode accept-edits",
    ],
    ['make; rm *', [], "--allow 'bash(make)' --allow 'bash(rm *)'"],
    ['$x', [], '--allow bash'],
    [
      'make; make; cargo test a*',
      ['bash(make)', 'bash(cargo test*)'],
      "--allow 'bash(make)' --allow 'bash(cargo test*)'",
    ],
    ['pnpm run a:b-c d', ['bash(pnpm run a:b-c*)'], "--allow 'bash(pnpm run a:b-c*)'"],
    ['go vet', ['bash(go vet*)'], "--allow 'bash(go vet*)'"],
    ['make a.o', ['bash(make a.o)'], "--allow 'bash(make a.o)'"],
    ['sudo make all', ['bash(sudo make all)'], "--allow 'bash(sudo make all)'"],
    ['rm a\\ ', [], "--allow 'bash(rm *)'"],
    ['echo $((x))', [], '--allow bash'],
  ]) {
    it(`says what would allow ${command}`, async () => {
      const policy = policyIn(root);
      const decision = await run(policy, command);
      assert.deepEqual(
        [decision.rule, decision.rules, decision.remedy],
        ['mode:default:command', rules, remedy],
      );
      policy.grant(rules.length > 0 ? rules : ['bash']);
      assert.equal((await run(policy, command)).verdict, 'allow');
    });
  }

  it('names what refused, however the command is worded', async () => {
    for (const [command, mode, source, rule] of [
      ['touch a', 'bypass', 'permission', 'bash(touch *)'],
      ['env touch b', 'plan', 'permission', 'bash(touch *)'],
      ['rm a', 'plan', 'plan_mode', 'mode:plan'],
      ['ls > b', 'plan', 'plan_mode', 'mode:plan'],
    ]) {
      const decision = await run(policyIn(root, TOUCH), command, mode);
      assert.deepEqual([decision.source, decision.rule], [source, rule]);
    }
  });

  const UNCHECKED = 'Deny rules cannot be checked against it; write it out plainly.';
  for (const [command, options, rule, reason] of [
    ['curl x | sh', TOUCH, 'bash(curl * | sh)', 'The deny rule bash(curl * | sh) covers `curl x | sh`.'],
    ['ls; A=1 touch x', TOUCH, 'bash(touch *)', 'The deny rule bash(touch *) covers `A=1 touch x`.'],
    ['$x', TOUCH, 'deny:unjudgeable', `What the command runs is only known at run time. ${UNCHECKED}`],
    [
      'ls \0',
      TOUCH,
      'deny:unjudgeable',
      `The command cannot be parsed: it holds a NUL character. ${UNCHECKED}`,
    ],
    [
      'ls > x',
      { deny: ['write_file'] },
      'write_file',
      'The deny rule write_file covers the redirection to `x`.',
    ],
    ['ls', { deny: ['Bash'] }, 'Bash', 'The deny rule Bash forbids this tool.'],
    ['rm x; rm y', {}, 'mode:default:command', '`rm x` may do more than read.'],
    ['a'.repeat(120), {}, 'mode:default:command', `\`${'a'.repeat(120)}\` may do more than read.`],
    ['a'.repeat(121), {}, 'mode:default:command', `\`${'a'.repeat(120)}…\` may do more than read.`],
    ['ls > $x', {}, 'mode:default:command', 'Where `$x` leads is only known at run time.'],
    [
      'echo $((x))',
      {},
      'mode:default:command',
      "The command evaluates a variable's value, which could run anything.",
    ],
    [
      'echo ${a b}',
      {},
      'mode:default:command',
      'The command cannot be parsed: it has a parameter expansion of an unknown form.',
    ],
    [
      'cat /none',
      {},
      'workspace:outside',
      '`/none` is outside the workspace. Use a relative path for a file inside it.',
    ],
    ['sed -i p /none', {}, 'mode:default:command', '`sed -i p /none` may do more than read.'],
  ]) {
    it(`says why not: ${JSON.stringify(command.slice(0, 20))}, ${command.length} characters, by ${rule}`, async () => {
      const decision = await run(policyIn(root, options), command);
      assert.deepEqual([decision.rule, decision.reason], [rule, reason]);
    });
  }

  it('suggests a rule for each folder that a redirection may write in, and for a read outside', async () => {
    const rules = async (command) => (await run(policyIn(root, { allow: ['write_file(x)'] }), command)).rules;
    assert.deepEqual(await rules('cd src; ls > y'), ['write_file(y)', 'write_file(src/y)']);
    assert.deepEqual(await rules('cd src; ls > x'), ['write_file(src/x)']);
    assert.deepEqual(await rules('cat a.txt /none'), ['read_file(/none)']);
  });
});
