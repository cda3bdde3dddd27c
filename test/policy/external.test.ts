import assert from 'node:assert/strict';
import { folderWith } from '../support/folder';
import { policyIn } from './support';

const decide = (rules, mode, readOnly, tool = 'mcp__docs__find') =>
  policyIn(folderWith(), rules).decide(tool, { kind: 'external', readOnly }, mode);

describe('the policy for MCP tools', () => {
  for (const [rules, mode, readOnly, verdict] of [
    [{}, 'default', true, 'ask'],
    [{}, 'accept-edits', false, 'ask'],
    [{}, 'plan', true, 'ask'],
    [{}, 'bypass', false, 'allow'],
    [{ allow: ['mcp__docs__find'] }, 'default', false, 'allow'],
    [{ allow: ['mcp__docs'] }, 'default', false, 'allow'],
    [{ allow: ['mcp__doc', 'mcp__docs__fin'] }, 'default', false, 'ask'],
    [{ allow: ['mcp__docs'] }, 'plan', true, 'allow'],
    [{ allow: ['mcp__docs'] }, 'plan', false, 'deny'],
    [{ allow: ['mcp__docs__find'], deny: ['mcp__docs'] }, 'bypass', true, 'deny'],
  ])
    it(`says ${verdict} under ${mode} with ${JSON.stringify({ ...rules, readOnly })}`, async () => {
      assert.equal((await decide(rules, mode, readOnly)).verdict, verdict);
    });

  it('takes a rule on one tool for no server, and a dot for what the name has in its place', async () => {
    const verdict = async (rule) =>
      (await decide({ allow: [rule] }, 'default', false, 'mcp__docs__find__a_b')).verdict;
    const rules = ['mcp__docs__find', 'mcp__docs', 'mcp__*s', 'mcp__docs__find__a.b'];
    assert.deepEqual(await Promise.all(rules.map(verdict)), ['ask', 'allow', 'allow', 'allow']);
  });

  it('says why not, and names the flag that allows the tool', async () => {
    assert.deepEqual(await decide({}, 'default', true), {
      verdict: 'ask',
      rule: 'mode:default:external',
      reason: 'No rule allows the MCP tool mcp__docs__find.',
      rules: ['mcp__docs__find'],
      remedy: '--allow mcp__docs__find',
    });
    assert.equal(
      (await decide({}, 'plan', false)).reason,
      'Plan mode only reads. mcp__docs__find is not declared read-only by its server.',
    );
  });
});
