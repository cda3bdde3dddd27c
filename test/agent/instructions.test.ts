import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findInstructions } from '../../shared/instructions/find';
import { folderWith } from '../support/folder';
import { bash, batch, call, done, openSession, read, runSession, times, write } from '../support/session';

const GIT = { '.git/HEAD': '' };
const BILLING = { 'billing/AGENTS.md': 'Whole cents.', 'billing/src/tax.js': '1' };
const skill = (name, body = 'Body.', more = '') =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}`;
const history = ({ messages }) => messages.map(({ text }) => text).join('\n');
const cents = (request) => history(request).split('Whole cents.').length - 1;
const warnings = (run) => run.of('warning').map(({ message }) => message);
const find = (files) => findInstructions(folderWith(files), folderWith());

describe('instructions', () => {
  it("come in order: the user's, then one a folder from the repository's top down", async () => {
    const outer = folderWith({
      'AGENTS.md': 'rule-above',
      'repo/.git': '',
      'repo/AGENTS.md': 'rule-top',
      'repo/CLAUDE.md': 'rule-second',
      'repo/packages/GEMINI.md': Buffer.from('\uFEFFrule-middle\r\n', 'utf16le'),
      'repo/packages/web/CLAUDE.md': 'rule-web',
      'repo/packages/api/AGENTS.md': 'rule-beside',
    });
    const env = { HEADWAY_HOME: folderWith({ 'AGENTS.md': 'rule-own' }) };
    const { requests } = await runSession([done], { root: join(outer, 'repo/packages/web'), env });
    assert.deepEqual(requests[0].system.match(/(?<=rule-)\w+/g), ['own', 'top', 'middle', 'web']);
  });

  it('import each file once, and nothing from code or comments', async () => {
    const { instructions, problems } = await find({
      'CLAUDE.md':
        'See @notes/a.md, and (@my\\ notes.md). Ask @sam or me@no.md.\n`@no.md` ``a ` @no.md`` <!-- @no.md -->\n````\n```\n@no.md\n````\n@last.md',
      'notes/a.md': 'A @b.md',
      'notes/b.md': 'B @a.md @../CLAUDE.md',
      'my notes.md': 'Notes',
      'no.md': 'No',
      'last.md': 'Last',
    });
    assert.deepEqual(
      instructions.slice(1).map(({ text }) => text.split(' ')[0]),
      ['A', 'B', 'Notes', 'Last'],
    );
    assert.deepEqual(problems, []);
  });

  it('import nothing from outside or against a deny rule, and say so once a session', async () => {
    const outer = folderWith({ key: 'private', 'w/.env': 'private', 'w/CLAUDE.md': '@../key @link @.env' });
    symlinkSync(join(outer, 'key'), join(outer, 'w/link'));
    const config = { permissions: { deny: ['read_file(.env)'] } };
    const run = await openSession([done], { root: join(outer, 'w'), config });
    await run.run();
    await run.run();
    await run.session.close();
    assert.doesNotMatch(run.requests[0].system, /private/);
    assert.deepEqual(
      warnings(run).map((text) => /outside|deny/.exec(text)[0]),
      ['outside', 'outside', 'deny'],
    );
  });

  it('cut the longest first, with a warning', async () => {
    const long = 'x'.repeat(40_000);
    const files = { 'AGENTS.md': `@a @b @c ${long}`, a: long, b: long, c: 'Short and whole.' };
    const run = await runSession([done], { files });
    assert.ok(run.requests[0].system.length < 70_000);
    assert.match(run.requests[0].system, /Short and whole\.$/);
    assert.match(warnings(run).join(), /first 32768 bytes.*65536 together/);
  });

  for (const [how, touch, count] of [
    ['a read', read('billing/src/tax.js'), 1],
    ['a new file', write('billing/new/a.js', ''), 1],
    ['a command that names a file', bash('cat billing/src/tax.js'), 1],
    ['a command that enters the folder', bash('cd billing && ls'), 1],
    ['a command that changes a file unnamed', bash('for f in b*/src/*; do echo 2 > $f; done'), 1],
    ['a mere word', bash('echo billing'), 0],
    ["a dependency's file", read('node_modules/x/a.js'), 0],
  ])
    it(`of a subfolder come ${count} times after ${how}`, async () => {
      const files = { ...BILLING, 'node_modules/x/AGENTS.md': 'Whole cents.', 'node_modules/x/a.js': '1' };
      const { requests } = await runSession([batch(touch, touch), touch, done], { files });
      assert.deepEqual(requests.map(cents), [0, count, count]);
      assert.ok(history(requests[2]).startsWith(history(requests[1])));
    });

  it('of a subfolder come again in a subagent, and not after a resume', async () => {
    const tax = read('billing/src/tax.js');
    const first = await runSession([tax, call('agent', { prompt: 'Look.' }), tax, done], { files: BILLING });
    assert.deepEqual(first.requests.map(cents), [0, 1, 0, 1, 1]);
    const second = await runSession([tax, done], { root: first.root, history: first.events });
    assert.deepEqual(second.requests.map(cents), [1, 1]);
  });

  it('of a subfolder come again after compaction, which keeps a called skill', async () => {
    const chapters = times(12, (n) => [
      `c${n}`,
      times(300, (line) => `${n} ${line} ${'word '.repeat(6)}`).join('\n'),
    ]);
    const files = {
      ...BILLING,
      ...Object.fromEntries(chapters),
      '.claude/commands/go.md': 'Mind the heron.',
    };
    const tax = read('billing/src/tax.js');
    const script = [tax, ...chapters.map(([name]) => read(name)), tax, done];
    const run = await openSession(script, { files, config: { contextWindow: 8000 } });
    await run.run('/go').finally(() => run.session.close());
    assert.ok(run.of('compaction').length > 0);
    assert.deepEqual(
      run.requests
        .filter(({ toolsOff }) => !toolsOff)
        .slice(-2)
        .map(cents),
      [0, 1],
    );
    assert.match(history(run.requests.at(-1)), /Mind the heron/);
  });
});

describe('skills', () => {
  async function sent(task, files) {
    const run = await openSession([done], { files });
    await run.run(task).finally(() => run.session.close());
    return { ...run, text: run.requests[0].news, system: run.requests[0].system };
  }

  it('are read leniently, and a broken one is named', async () => {
    const { skills, problems } = await find({
      '.agents/skills/a/SKILL.md':
        '\uFEFF---\r\nname: a\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\nBody',
      '.agents/skills/group/b/SKILL.md':
        '---\nname: b\ndescription: Use when: asked\nargument-hint: [x] [y]\n---',
      '.agents/skills/c/SKILL.md': '---\nname: c\n  - : [\n"\n---\nBody',
      '.claude/skills/a/SKILL.md': skill('a'),
      '.claude/commands/git/pr.md': '# Open a pull request\nNow.',
    });
    assert.deepEqual(
      skills.map(({ name, description }) => `${name}=${description}`),
      ['a=Two lines', 'b=Use when: asked', 'git:pr=Open a pull request'],
    );
    assert.match(problems.map(({ message }) => message).join('\n'), /no YAML.*\nis hidden by/);
  });

  it('may be links within the workspace, and no others', async () => {
    const root = folderWith({ '.agents/skills/a/SKILL.md': skill('a'), '.claude/x': '' });
    symlinkSync('../.agents/skills', join(root, '.claude/skills'));
    symlinkSync('.', join(root, '.agents/skills/loop'));
    symlinkSync(folderWith({ 'SKILL.md': skill('out') }), join(root, '.agents/skills/out'));
    const { skills, problems } = await findInstructions(root, folderWith());
    assert.deepEqual(
      skills.map(({ name }) => name),
      ['a'],
    );
    assert.ok(problems.length > 0 && problems.every(({ message }) => message.includes('outside')));
  });

  it("of the user and of the repository's top can be read in the default mode, and nothing beside them", async () => {
    const home = folderWith({ 'skills/a/SKILL.md': skill('a'), 'skills/a/more/b.md': 'B', 'skills/ab': 'x' });
    symlinkSync(join(home, 'skills/ab'), join(home, 'skills/a/link'));
    const top = folderWith({ ...GIT, '.agents/skills/t/SKILL.md': skill('t'), 'web/a': '', other: '' });
    const own = (path) => join(home, 'skills', path);
    const allowed = [
      read(own('a/SKILL.md')),
      bash(`cat ${own('a/more/b.md')}`),
      call('glob', { pattern: '**/*.md', path: own('a') }),
      read(join(top, '.agents/skills/t/SKILL.md')),
    ];
    const refused = [read(own('ab')), read(own('a/link')), read('../other'), write(own('a/new'), '')];
    const run = await runSession([batch(...allowed, ...refused), done], {
      root: join(top, 'web'),
      env: { HEADWAY_HOME: home },
      config: { permissions: { mode: 'default' } },
    });
    assert.ok(run.requests[0].system.includes(`- a (${own('a/SKILL.md')}): About a`));
    assert.deepEqual(
      run.requests[1].messages.filter(({ role }) => role === 'tool').map(({ isError }) => isError),
      [...allowed.map(() => false), ...refused.map(() => true)],
    );
  });

  for (const [body, task, expected] of [
    ['Fix $1 for $2, all: $ARGUMENTS', '/go 7 "a b"', 'Fix 7 for a b, all: 7 "a b"'],
    ['$0 then $1, $ARGUMENTS[1]', '/go a b', 'a then b, b'],
    ['$1 costs $100 or $1.50 in $HOME, $3', '/go a', 'a costs $100 or $1.50 in $HOME, $3'],
    ['<$ARGUMENTS>', '/go $1 $&\n\nA piped log', '<$1 $&>'],
    ['---\narguments: [issue]\n---\nSee $issue', '/sub:go 9', 'See 9'],
  ])
    it(`fill in ${JSON.stringify(body)}`, async () => {
      const { text } = await sent(task, { '.claude/commands/sub/go.md': body });
      assert.ok(text.startsWith(task) && text.endsWith(`\n${expected}`), text);
    });

  it('run no shell line, and leave the $1 of a script alone', async () => {
    const body = "!`touch ran`\nawk '{print $1}'";
    const run = await sent('/a x', { '.agents/skills/a/SKILL.md': skill('a', body) });
    assert.match(run.text, /have not been run/);
    assert.ok(run.text.endsWith(body));
    assert.equal(run.file('ran'), undefined);
  });

  it('leave a path alone, warn of an unknown name, and honour who may call them', async () => {
    const files = {
      '.agents/skills/usr/SKILL.md': skill('usr', 'Body.', 'disable-model-invocation: true\n'),
      '.agents/skills/quiet/SKILL.md': skill('quiet', 'Body.', 'user-invocable: false\n'),
    };
    const path = await sent('/usr/bin/x fails', files);
    assert.deepEqual([path.text, warnings(path)], ['/usr/bin/x fails', []]);
    assert.deepEqual(path.system.match(/About \w+/g), ['About quiet']);
    const unknown = await sent('/quiet', files);
    assert.equal(unknown.text, '/quiet');
    assert.match(warnings(unknown)[0], /names no skill.*Try \/usr\.$/);
  });
});
