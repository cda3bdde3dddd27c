import assert from 'node:assert/strict';
import { folderWith } from '../support/folder';
import { policyIn } from './support';

const decide = (rules, mode, readOnly) =>
  policyIn(folderWith(), rules).decide('mcp__docs__find', { kind: 'external', readOnly }, mode);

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

  it('names the flag that allows the tool', async () => {
    assert.equal((await decide({}, 'default', true)).remedy, '--allow mcp__docs__find');
  });
});
