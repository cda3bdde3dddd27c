import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { list, policyIn, run, workspace } from './support';

const pick = (items) => fc.constantFrom(...items);
const word = pick(list`
  a · -x · 'a b' · "it's" · a\ b · '*' · *.ts · src/* · 'a)' · a,b · §x · "§(make)" · ´make´ · '⏎' · ../outside/file · out/other
  '../ a ' · '../[a]' · '../{a,b}' · '../a!' · .git/x · '.git/a ' · a:* · é · '\' · ~/x · ''`);
const simple = fc
  .tuple(
    pick(['', '', 'CI=1 ', 'PATH=. ', "CC='a *' "]),
    pick(
      list`cat · ls · cd · rm · make · npm test · pytest · python3 -c · git commit · ./a · 'a b' · sudo rm · §x`,
    ),
    fc.array(word, { maxLength: 3 }),
    fc.option(fc.tuple(pick(['>', '>>', '<', '2>']), word), { freq: 2 }),
  )
  .map(([start, program, words, redirection]) =>
    [start + program, ...words, ...(redirection ?? [])].join(' '),
  );
const command = fc
  .tuple(fc.array(simple, { minLength: 1, maxLength: 3 }), pick([' && ', ' | ', '; ', '\n']))
  .map(([parts, joint]) => parts.join(joint));

describe('policy: suggested flags', () => {
  it('allow the same call, once pasted into a shell', async () => {
    const root = workspace();
    const refused = [];
    for (const text of fc.sample(command, { seed: 5, numRuns: 500 })) {
      const { verdict, remedy } = await run(policyIn(root), text);
      if (verdict === 'ask') refused.push({ text, remedy });
    }
    assert.ok(refused.filter(({ remedy }) => remedy.includes('(')).length > 200);

    // Restricted and without a PATH, so that a fault in the quoting could run and write nothing.
    const input = [
      'PATH=/none; set -r',
      ...refused.map(({ remedy }) => `printf '%s\\0' ${remedy}; printf '\\1'`),
    ].join('\n');
    const pasted = execFileSync('bash', { input, cwd: root, encoding: 'utf8' }).split('\0\x01');
    const options = { allow: { type: 'string', multiple: true }, 'permission-mode': { type: 'string' } };
    const wrong = [];
    for (const [index, { text, remedy }] of refused.entries()) {
      const { values } = parseArgs({ args: pasted[index].split('\0'), options });
      const policy = policyIn(root, { allow: values.allow ?? [] });
      if ((await run(policy, text, values['permission-mode'])).verdict !== 'allow')
        wrong.push([text, remedy]);
    }
    assert.deepEqual(wrong, []);
  });

  it('name the program for a script that will not come twice', async () => {
    const { remedy } = await run(policyIn(workspace()), "python3 -c 'a\nb'");
    assert.equal(remedy, "--allow 'bash(python3 *)'");
  });
});
