import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { folderWith } from '../support/folder';
import { runWithModel } from '../support/runner';
import { bash, done, say } from '../support/session';
import { outputsIn } from './outputs';

async function onGitHub(script, more = {}) {
  const folder = folderWith({ output: '', summary: '' });
  const [output, summary] = [join(folder, 'output'), join(folder, 'summary')];
  const env = { GITHUB_ACTIONS: 'true', GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary, ...more };
  const run = await runWithModel(script, ['Go', '--permission-mode=bypass', '--output-format=json'], { env });
  return {
    ...run,
    result: JSON.parse(run.stdout),
    commands: run.stderr.match(/^\s*::.*/gm) ?? [],
    outputs: outputsIn(output),
    summary: readFileSync(summary, 'utf8'),
  };
}

describe('under GitHub Actions', () => {
  it('reports a stuck run in annotations, outputs and the summary', async () => {
    const { commands, outputs, summary, result } = await onGitHub([bash('echo broken; exit 1')]);
    assert.match(commands[0] ?? '', /^::warning title=Headway guard::Turn \d/);
    assert.match(commands.at(-1) ?? '', /^::error title=Headway::.*error_stuck/);
    assert.deepEqual(
      [outputs.subtype, outputs['is-error'], outputs.cost, outputs.turns, outputs['session-id']],
      ['error_stuck', 'true', '', String(result.num_turns), result.session_id],
    );
    assert.match(readFileSync(outputs.journal, 'utf8'), /error_stuck/);
    assert.match(summary, /error_stuck[^]*Guard findings/);
  });

  it("keeps a model's answer as text", async () => {
    const text = '```\n<img src=x> [a](b)\nEOF\nsubtype=forged\n::error::forged';
    const { commands, outputs, summary } = await onGitHub([bash("touch '<img src=y>'"), say(text)]);
    assert.deepEqual(
      commands.map((line) => line.split('::')[1]),
      ['notice title=Headway proof', 'notice title=Headway'],
    );
    assert.deepEqual([outputs.subtype, outputs.result], ['success', text.replace('::', ': :')]);
    assert.match(await marked(summary), /&lt;img src=x[^]*&lt;img src=y/);
    assert.doesNotMatch(await marked(summary), /<img|<a /);
  });

  it("keeps a provider's error inside one annotation", async () => {
    const reason = 'no%0Akey\n::add-mask::x ##[error]y';
    const { commands } = await onGitHub([{ status: 400, body: { error: { message: reason } } }]);
    assert.equal(commands.length, 1);
    assert.match(commands[0], /no%250Akey ::?.*## \[error/);
  });

  it('bounds a long answer', async () => {
    const { outputs, summary } = await onGitHub([
      say(Array.from({ length: 20_000 }, (_, at) => at).join(' ')),
    ]);
    assert.equal(outputs.result.length, 40_000);
    assert.ok(summary.length < 21_000);
  });

  it('needs no variable, and exits with 1 for a file that cannot be written', async () => {
    const { code, stderr } = await onGitHub([done], { GITHUB_OUTPUT: folderWith(), GITHUB_STEP_SUMMARY: '' });
    assert.equal(code, 1);
    assert.deepEqual(stderr.match(/Cannot write to \w+/g), ['Cannot write to GITHUB_OUTPUT']);
  });
});
