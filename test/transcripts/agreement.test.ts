// A replay agrees with the live run: auditing a journal gives the findings that the run had.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith } from '../support/folder';
import { jsonLines, runCommand, runWithModel } from '../support/runner';
import { bash, batch, call, done, read, say, write } from '../support/session';

const hook = (event, command) => ({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
const says = (text) => `echo "{\\"hookSpecificOutput\\": {\\"additionalContext\\": \\"${text}\\"}}"`;
const rewrites = `echo '{"hookSpecificOutput": {"updatedInput": {"command": "echo same"}}}'`;

const RUNS = {
  'a PostToolUse hook that adds new words each time': [
    [read('a')],
    hook('PostToolUse', says('$(mktemp -u XXXXXXXXXX | tr 0-9A-Z a-z)')),
  ],
  'a PreToolUse hook that rewrites the call': [
    (_, turn) => bash(`cat ${'./'.repeat(turn)}a`),
    hook('PreToolUse', rewrites),
  ],
  'an alias, and arguments that are invalid': [
    [batch(call('Read', { path: 'a' }), call('bash', { cmd: 'ls' }))],
    {},
  ],
  'edits that go there and back': [(_, turn) => (turn % 2 ? bash('false') : write('a', `${turn % 4}`)), {}],
  'a change of mode alone': [(_, turn) => bash(turn % 2 ? 'chmod +x a' : 'chmod -x a'), {}],
  'announcements and empty replies': [(_, turn) => say(turn % 2 ? 'Let me check the file.' : ''), {}],
  'edits that keep failing a check': [
    (_, turn) => (turn % 3 ? [done, write('a', `${turn}`), read('none')][turn % 3] : done),
    { checks: ['echo "Error: no"; false'] },
  ],
  'a fresh start': [[bash('no-such-program')], { rescue: true }],
};

describe('the audit of a journal gives the findings of the live run with', () => {
  for (const [what, [script, config]] of Object.entries(RUNS)) {
    it(what, async () => {
      const outside = folderWith({ 'config.json': JSON.stringify(config) });
      const journal = join(outside, 'run.jsonl');
      const args = ['Go', '--config', join(outside, 'config.json'), '--journal', journal, '--max-turns=30'];
      const live = await runWithModel(
        script,
        [...args, '--permission-mode=bypass', '--output-format=stream-json'],
        {
          cwd: folderWith({ a: 'text' }),
        },
      );
      const audit = await runCommand(['audit', journal, '--output-format=json']);
      const brief = ({ turn, rule, action, turns }) => [turn, rule, action, turns];
      // The guard judges turns. Answers are judged by the checks, and the stop after a wrap-up is the loop's.
      const findings = jsonLines(live.stdout).filter(
        ({ type, rule, action }) => type === 'guard' && rule !== 'readiness' && action !== 'stop',
      );
      assert.ok(findings.length > 0, live.stdout.slice(-500));
      assert.deepEqual(jsonLines(audit.stdout)[0].findings.map(brief), findings.map(brief));
    });
  }
});
