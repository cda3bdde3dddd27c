import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { folderWith } from '../../support/folder';
import { runCommand } from '../../support/runner';

describe('a state that the released hook saved after three listings', () => {
  it('goes on counting to the stop', async () => {
    const saved = readFileSync('test/guard/fixtures/hook-state.jsonl', 'utf8');
    const env = { HEADWAY_HOME: folderWith({ 'hooks/hook-claude-s.json': saved }) };
    const notes = [];
    for (const id of ['t4', 't5', 't6']) {
      const call = {
        tool_name: 'Bash',
        tool_use_id: id,
        tool_input: { command: 'ls' },
        tool_response: 'a.txt',
      };
      const stdin = JSON.stringify({ session_id: 's', hook_event_name: 'PostToolBatch', tool_calls: [call] });
      const { stdout, stderr } = await runCommand(['hook', 'claude'], { stdin, env });
      assert.equal(stderr, '');
      notes.push(JSON.parse(stdout).hookSpecificOutput.additionalContext);
    }
    assert.match(notes[0], /same results \(turns 1-4\)/);
    assert.match(notes[2], /This run is ending/);
  });
});
