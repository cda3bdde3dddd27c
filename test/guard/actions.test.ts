import assert from 'node:assert/strict';
import { fails, play, ran, word } from '../support/guard';
import { times } from '../support/session';

const mcp = (tool, n, output = 'ok') => ({ tool, args: { issue: n }, outcome: 'ok', output });
const commit = (n, output = '') => ran(`git commit -qm ${word(n)}`, output);

describe('distinct calls that succeed with nothing new to show', () => {
  for (const [what, call] of [
    ['commits', (n) => commit(n)],
    ['labels set through MCP', (n) => mcp('mcp__tracker__add_label', n)],
    ['a tool whose name only holds a word for looking', (n) => mcp('mcp__tracker__forget', n)],
    ['requests that send something', (n) => ran(`curl -X POST api/${word(n)}`, '')],
    ['actions behind a look', (n) => ran(`cd a && docker rm ${word(n)} | tail`, '')],
  ]) {
    it(`are progress as ${what}`, () => {
      const { progress, findings } = play(times(40, call));
      assert.deepEqual([progress.indexOf(false), findings], [-1, []]);
    });
  }

  for (const [what, call] of [
    ['lookups through MCP', (n) => mcp('mcp__tracker__get_issue', n, 'none')],
    ['web searches', (n) => mcp('WebSearch', n, 'none')],
    ['searches', (n) => ran(`cd a && grep ${word(n)} b | head`, '')],
    ['looks at the history', (n) => ran(`# again\ngit log --grep ${word(n)}`, '')],
    ['requests that only fetch', (n) => ran(`curl -s api/${word(n)}`, '')],
    ['commands whose output is an error', (n) => commit(n, 'fatal: not a git repository')],
    ['MCP calls whose output is an error', (n) => mcp('mcp__tracker__add_label', n, 'Error: no access')],
    ['one commit under ever new comments', (n) => ran(`git commit -qm x # ${word(n)}`, '')],
  ]) {
    it(`are a stall as ${what}`, () => {
      const { progress, halt } = play(times(40, call));
      assert.deepEqual([progress.lastIndexOf(true) <= 0, halt?.ending], [true, 'error_stuck']);
    });
  }

  const remedies = (after) =>
    play(times(30, (n) => [ran(`service restart ${word(n)}`, ''), after(n)]).flat());

  it('stop being progress once the same failure keeps following', () =>
    assert.equal(remedies(() => fails('check', 'Error: db is down')).halt?.rule, 'stall'));

  it('stay progress while each is followed by another failure', () =>
    assert.deepEqual(remedies((n) => fails('check', `Error: ${word(n + 100)} is down`)).findings, []));
});
