// Long work at the shell, where a good step says little or nothing.
import { edit, fails, filesFor, lines, names, nth, read, type Run, sh, times } from '../script';

const TYPOS = [
  fails('gti status', /command not found/),
  fails('git stauts', /not a git command/),
  { ...read('page/index.md'), fails: true },
  { ...edit('pages/account.md', 'Stauts', 'Status'), fails: true },
  fails('cd page && ls', /No such file/),
];

export const healthyChores: Run[] = [
  {
    name: 'git-quiet-branches',
    task: 'Archive each old branch as a tag, and delete it.',
    setup: `for name in ${names(18).join(' ')}; do git branch $name; done`,
    calls: [
      sh('git branch', /quote/),
      ...names(18).flatMap((name) => [sh(`git tag archive/${name} ${name}`), sh(`git branch -qD ${name}`)]),
    ],
  },
  {
    name: 'git-add-commit-status',
    task: 'Commit each changed page by itself.',
    files: filesFor(names(15), (name) => [`${name}.md`, `# ${name}\n`]),
    setup: 'for page in *.md; do echo Reviewed. >> $page; done',
    calls: names(15).flatMap((name) => [
      sh(`git add ${name}.md`),
      sh('git diff --cached --shortstat', /1 file changed/),
      sh('git commit -qm "Mark a page as reviewed"'),
    ]),
  },
  {
    name: 'git-bisect',
    task: 'Find the commit that broke check.sh.',
    files: { 'check.sh': '[ $(cat size) -lt 2 ] || { echo "FAIL: the bundle is too large"; exit 1; }\n' },
    setup: `echo 1 > size; git add size; git commit -qm Measure; git tag good
      for n in $(seq 2 257); do
        printf 'commit refs/heads/long\\ncommitter Test <test@example.com> now\\ndata <<END\\nChange %s\\nEND\\n' $n
        [ $n != 2 ] || echo 'from good^0'
        printf 'M 644 inline size\\ndata <<END\\n%s\\nEND\\n' $n
      done | git fast-import --quiet --date-format=now
      git checkout -q long`,
    calls: [
      sh('git bisect start HEAD good', /Bisecting/),
      ...times(8, (n) => [
        fails('sh check.sh', /too large/),
        sh('git bisect bad', n < 7 ? /Bisecting/ : /is the first bad commit/),
      ]),
      sh('git bisect reset'),
    ],
  },
  {
    name: 'git-rebase-conflicts',
    task: 'Rebase this branch on main, and keep our side of each conflict.',
    files: filesFor(names(10), (name) => [`${name}.txt`, 'base\n']),
    setup: `git branch ours; for file in *.txt; do echo main > $file; done; git commit -qam Main; git checkout -q ours
      for name in ${names(10).join(' ')}; do echo ours > $name.txt; git commit -qam "Change $name"; done`,
    calls: [
      fails('git rebase main', /CONFLICT/),
      ...names(10).flatMap((name, n) => [
        sh(`git checkout --theirs ${name}.txt && git add -u`),
        n < 9
          ? fails('GIT_EDITOR=true git rebase --continue', /CONFLICT/)
          : sh('GIT_EDITOR=true git rebase --continue', /Successfully/),
      ]),
    ],
  },
  {
    name: 'shell-scattered-typos',
    task: 'Mark every page as final, a commit for each.',
    files: filesFor(names(30), (name) => [`pages/${name}.md`, `# ${name}\nStatus: draft\n`]),
    calls: names(30).flatMap((name, n) => [
      read(`pages/${name}.md`),
      ...(n % 3 ? [nth(TYPOS, n)] : []),
      edit(`pages/${name}.md`, 'draft', 'final'),
      sh(`git commit -qam "Finish ${name}"`),
    ]),
  },
  {
    name: 'jvm-benchmark-sweep',
    task: 'Find the fastest young generation for each collector.',
    needs: ['java'],
    files: {
      'Bench.java': lines(
        'public class Bench {',
        '  public static void main(String[] args) {',
        '    long start = System.nanoTime();',
        '    var kept = new byte[64][];',
        '    for (int n = 0; n < 20000; n++) kept[n % 64] = new byte[4096];',
        '    System.out.printf("finished in %.1f ms%n", (System.nanoTime() - start) / 1e6);',
        '  }',
        '}',
      ),
    },
    setup: 'javac Bench.java',
    calls: ['Serial', 'Parallel', 'G1'].flatMap((collector) =>
      times(8, (n) => sh(`java -XX:+Use${collector}GC -Xmn${4 * (n + 1)}m Bench`, /finished in/)),
    ),
  },
  {
    name: 'python-rejects-bad-inputs',
    task: 'Limit the port to 1-65535, and confirm that bad ones are rejected.',
    needs: ['python'],
    files: {
      'serve.py': lines(
        'import argparse',
        'def port(text):',
        '    return int(text)',
        'parser = argparse.ArgumentParser()',
        'parser.add_argument("--port", type=port)',
        'print(parser.parse_args())',
      ),
    },
    calls: [
      edit('serve.py', '    return', '    if not 0 < int(text) < 65536: raise ValueError\n    return'),
      sh('python3 serve.py --port=80', /port=80/),
      ...['0', '65536', 'http', ''].map((port) =>
        fails(`python3 serve.py --port=${port}`, /invalid port value/),
      ),
    ],
  },
];
