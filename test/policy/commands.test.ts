import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'unbash';
import { wildcard } from '../../shared/policy/rules';
import { UsageError } from '../../shared/protocol/errors';
import { policyIn, run, workspace } from './support';

/** Commands, with ` · ` or a line break between them. `⏎` is a line break inside one, `§` a dollar sign, `´` a backtick. */
const list = ({ raw }) =>
  raw[0]
    .trim()
    .split(/ · |\n\s*/)
    .map((text) => text.replaceAll('⏎', '\n').replaceAll('§', '$').replaceAll('´', '`'));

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
  `echo ${'a'.repeat(100_000)}`,
  `${'echo $('.repeat(300)}ls${')'.repeat(300)}`,
  `${'env '.repeat(9)}ls`,
  'ls;'.repeat(2001),
];

const NPM = { allow: ['Bash(npm test*)', 'bash(touch *)', 'bash(PATH=bin make)', 'bash(a && b)'] };
const TOUCH = { deny: ['bash(touch *)', 'bash(git push*)', 'bash(curl * | sh)'] };
const PATHS = { deny: ['edit_file(secrets/**)', 'read_file(secrets/**)'] };
const CHECKS = { checks: ['npm test', 'make && ./t > log'] };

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
  ['plan', CHECKS, 'deny', CHECKS.checks],
];

describe('policy: commands', () => {
  let root;
  before(() => (root = workspace()));

  it('follows 50 wildcards in a command and no more', async () => {
    const verdict = async (count) => (await run(policyIn(root), `ls${' a*'.repeat(count)}`)).verdict;
    assert.deepEqual([await verdict(50), await verdict(51)], ['allow', 'ask']);
  });

  for (const [mode, options, verdict, commands] of CASES) {
    it(`${mode} ${JSON.stringify(options)}: ${verdict} ${commands[0]} and the like`, async () => {
      const policy = policyIn(root, options);
      const wrong = [];
      for (const command of commands) {
        if ((await run(policy, command, mode)).verdict !== verdict) wrong.push(command.slice(0, 80));
      }
      assert.deepEqual(wrong, []);
    });
  }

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
    ['make; rm *', [], '--allow bash'],
    ['$x', [], '--allow bash'],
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

  const seeded = { seed: 2, numRuns: 600 };
  const tokens = [
    ...'\'"`\\(){}[]<>|&;$*#=~/-\n  ',
    ...'$( ${ $(( << if do sh -c eval env cd sed cat rm a'.split(' '),
    'ls ',
    'echo ',
  ];
  const anyText = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...tokens), maxLength: 12 }),
  );

  it('decides on any text, and never allows what cannot be parsed', async () => {
    const open = policyIn(root, { allow: ['bash(*)', 'write_file'] });
    const guarded = policyIn(root, TOUCH);
    const property = fc.asyncProperty(anyText, async (command) => {
      const decisions = [
        await run(open, command),
        await run(open, command, 'plan'),
        await run(guarded, command, 'bypass'),
      ];
      if (parse(command).errors?.length)
        assert.deepEqual(
          decisions.map(({ verdict }) => verdict),
          ['ask', 'deny', 'deny'],
        );
    });
    await fc.assert(property, seeded);
  });

  it('allows any command once its suggested rules are granted', async () => {
    const property = fc.asyncProperty(anyText, async (command) => {
      const policy = policyIn(root);
      const { rules = [] } = await run(policy, command);
      policy.grant(rules);
      if (rules.length > 0) assert.equal((await run(policy, command)).verdict, 'allow');
    });
    await fc.assert(property, seeded);
  });

  it('takes any text as a pattern, or says why not', async () => {
    const property = fc.asyncProperty(
      fc.constantFrom('bash', 'write_file'),
      anyText,
      async (tool, pattern) => {
        try {
          await run(policyIn(root, { deny: [`${tool}(${pattern})`] }), 'ls > x');
        } catch (error) {
          assert.ok(error instanceof UsageError, error);
        }
      },
    );
    await fc.assert(property, seeded);
  });

  it('matches wildcards as a regular expression would', () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 5 });
    const agrees = (pattern, word) =>
      wildcard(pattern, word) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(word);
    fc.assert(fc.property(text('ab*'), text('ab'), agrees), { ...seeded, numRuns: 5000 });
  });
});
