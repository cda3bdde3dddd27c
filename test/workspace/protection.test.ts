import assert from 'node:assert/strict';
import { bash, done, runSession } from '../support/session';

describe('--protect against a command', () => {
  const files = { 'app/(auth)/[id]/a.sh': 'kept', other: '' };
  for (const [pattern, program] of [
    ['app/(auth)/**', 'rm'],
    ['app/(auth)/[id]/a.sh', 'chmod +x'],
    ['/app/', 'chmod 600'],
    ['*.sh', 'cp other'],
    ['app\\(auth)\\**', 'ln -sf /dev/null'],
  ]) {
    it(`${pattern} holds against ${program}`, async () => {
      const script = [bash(`${program} 'app/(auth)/[id]/a.sh'`), done];
      const { result } = await runSession(script, { files, config: { protect: [pattern] } });
      assert.equal(result.subtype, 'error_unverified');
      assert.doesNotMatch(result.reason, /matches no/);
    });
  }
});
