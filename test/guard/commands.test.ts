import assert from 'node:assert/strict';
import { endsInProbe, looksLikeWrite, secondsSlept } from '../../shared/guard/commands';
import { callOf } from '../../shared/guard/roles';
import { itSorts } from '../support/guard';

describe('a command line', () => {
  itSorts('ends in a probe, whose exit code 1 is an answer', endsInProbe, {
    yes: [
      'grep x a',
      'egrep x a',
      'ls | rg x',
      'diff a b',
      'git diff',
      'git  diff --quiet',
      'cmp a b',
      'test -f a',
      '[ -f a ]',
      '[[ -f a ]]',
      'which go',
      'command -v go',
      '! grep x a',
      '!  grep x a; ',
      'cd src &&  grep x a',
      "grep -E 'one|two' a",
      'grep -E "one|two" a',
      'grep one\\|two a',
      'grep x a 2>&1',
      'grep x a >&2',
      'make\ngrep x a\n',
    ],
    no: [
      '',
      'grep x a; make',
      'grep x a\nmake',
      'testsuite',
      'npm test',
      'ngrep x',
      'echo "a; grep x"',
      "echo 'a; grep x'",
    ],
  });

  itSorts('looks like a write', looksLikeWrite, {
    yes: [
      'echo x > a',
      'echo x >>a',
      'echo x >  "a b"',
      '> a',
      'cat <<E > ./a\nx\nE',
      'make; echo x > ~/a',
      'sed -i s/a/b/ f',
      'sed -Ei s/a/b/ f',
      'perl -i -pe x f',
      'perl -pi -e x f',
      'ls | tee a',
      'patch < d',
      'git apply d',
      'edit 1:2',
      'create a.py',
      'str_replace_editor create a',
      'python -c "f.write(x)"',
      'python -c "p.write_text(x)"',
      'node -e "fs.writeFileSync(a, x)"',
    ],
    no: [
      'ls',
      'make > /dev/null',
      'make 2> log',
      'make >&2',
      'node -e "x => x"',
      'echo a->b',
      'python - <<E\nprint(a > b)\nE',
      'sed -n 1p f',
      'perl -e x',
      'echo create a',
      'editor a',
      'str_replace_editor  view a',
      'str_replace_editor view a',
    ],
  });

  for (const [command, seconds] of [
    ['ls', 0],
    ['sleep 30', 30],
    ['sleep  0.25', 0.25],
    ['sleep 2m', 120],
    ['sleep 1h', 3600],
    ['a;sleep 2 &&  sleep 3', 5],
    ['while x; do sleep 4; done', 4],
    ['if x; then sleep 4; fi', 4],
    ['echo sleep 5', 0],
  ]) {
    it(`"${command}" sleeps for ${seconds} s`, () => assert.equal(secondsSlept(command), seconds));
  }
});

describe("another agent's call", () => {
  for (const [tool, args, expected] of [
    ['Bash', { command: 'ls' }, { role: 'command', command: 'ls' }],
    ['bash', '{ ls; }', { role: 'command', command: '{ ls; }' }],
    ['bash', 'ls', { role: 'command', command: 'ls' }],
    ['bash', { command: 7 }, { role: 'command', command: undefined }],
    ['exec_command', { cmd: 'ls' }, { role: 'command', command: 'ls' }],
    ['terminal', { keystrokes: 'ls' }, { role: 'command', command: 'ls' }],
    ['shell', { command: ['bash', '-lc', 'ls'] }, { role: 'command', command: 'ls' }],
    ['shell', { command: ['sh', '-c', 'ls'] }, { role: 'command', command: 'ls' }],
    ['shell', { command: ['wc', '-c', 'a', 'b'] }, { role: 'command', command: 'wc -c a b' }],
    ['shell', { command: ['ls', '-color', 'a'] }, { role: 'command', command: 'ls -color a' }],
    ['shell', { command: ['gcc', '--c', 'a'] }, { role: 'command', command: 'gcc --c a' }],
    ['str_replace_editor', { command: 'view', path: 'a' }, { role: 'read', path: 'a' }],
    ['file_editor', { command: 'create', path: 'a' }, { role: 'write', path: 'a' }],
    ['replace', { file_path: 'a' }, { role: 'write', path: 'a' }],
    ['read', { filePath: 'a' }, { role: 'read', path: 'a' }],
    ['read_file', { absolute_path: 'a' }, { role: 'read', path: 'a' }],
    ['read_file', { path: 7 }, { role: 'read', path: undefined }],
    ['NotebookEdit', { notebook_path: 'a' }, { role: 'write', path: 'a' }],
    ['TodoWrite', {}, { role: 'bookkeeping', path: undefined }],
    ['BashOutput', {}, { role: 'wait', path: undefined }],
    ['mcp__file_editor', { path: 'a' }, { role: 'other', path: undefined }],
    ['file_editor_help', {}, { role: 'other', path: undefined }],
    ['view', null, { role: 'read', path: undefined }],
  ]) {
    it(`${tool} ${JSON.stringify(args)} is ${JSON.stringify(expected)}`, () =>
      assert.deepEqual(callOf(tool, args), { tool, args, ...expected }));
  }
});
