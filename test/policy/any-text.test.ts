import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'unbash';
import { wildcard } from '../../shared/policy/rules';
import { UsageError } from '../../shared/protocol/errors';
import { policyIn, run, workspace } from './support';

describe('policy: any text', () => {
  let root;
  before(() => (root = workspace()));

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
    const guarded = policyIn(root, { deny: ['bash(touch *)'] });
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
