import assert from 'node:assert/strict';
import { bash, done, openSession, runSession } from '../support/session';

describe('what the model is told of its permissions', () => {
  const permissions = { mode: 'default', allow: ['bash(make lint*)'], deny: ['read_file(.env)'] };

  it('lists the mode and rules at the start and with a refusal', async () => {
    const { requests, result } = await runSession([bash('make deploy'), done], { config: { permissions } });
    const listed = /Permission mode: default\..*make lint.*Denied: `read_file\(\.env\)`/;
    assert.match(requests[0].system, listed);
    assert.match(requests[1].news, listed);
    assert.doesNotMatch(result.permission_denials[0].reason, /make lint/);
  });

  it('promises no approval that nobody is there to give', async () => {
    const { requests } = await runSession([done], { config: { permissions } });
    assert.match(requests[0].system, /Any other edit, command or fetch is refused\./);
  });

  it('keeps a secret in a rule from the model', async () => {
    const { requests } = await runSession([bash('make'), done], {
      env: { A_TOKEN: 'made-up-7731' },
      config: { permissions: { mode: 'default', allow: ['bash(./ship made-up-7731)'] } },
    });
    assert.match(requests[0].system, /\.\/ship/);
    assert.doesNotMatch(JSON.stringify(requests), /made-up-7731/);
  });

  it('appends a change of mode once, and corrects it on resuming', async () => {
    const { session, run, requests, root, events } = await openSession([done], { config: { permissions } });
    await run();
    session.setMode('accept-edits');
    await run();
    await run().finally(() => session.close());
    assert.equal(new Set(requests.map(({ system }) => system)).size, 1);
    const told = ({ news }) => /Permission mode: ([\w-]+)/.exec(news)?.[1];
    assert.deepEqual(requests.map(told), [undefined, 'accept-edits', undefined]);

    const resumed = await runSession([done], { root, history: events, config: { permissions } });
    assert.equal(told(resumed.requests[0]), 'default');
  });
});
