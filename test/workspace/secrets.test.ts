import assert from 'node:assert/strict';
import { commandEnvironment } from '../../shared/workspace/environment';
import { redactor } from '../../shared/workspace/secrets';

const VALUE = 'v4lue.(with)+$igns';

function treatment(name, value = VALUE) {
  const env = { [name]: value };
  return { inherited: name in commandEnvironment(env, []), shown: redactor(env)(value) };
}

describe('secrets', () => {
  it('are known by their names', () => {
    const names = `OPENAI_API_KEY GH_TOKEN TOKEN AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID PGPASSWORD MYSQL_PWD
      DB_PASS STRIPE_KEY npm_config__authToken SECRET_KEY_BASE SYSTEM_ACCESSTOKEN SLACK_WEBHOOK_URL`;
    for (const name of names.split(/\s+/)) {
      assert.deepEqual(treatment(name), { inherited: false, shown: '[REDACTED]' }, name);
    }
  });

  it('are not seen in ordinary names', () => {
    const names = `PATH PWD OLDPWD SSH_AUTH_SOCK GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM MAX_TOKENS
      GIT_CONFIG_KEY_0 PASSWORD_STORE_DIR API_TOKEN_FILE SSH_PUBLIC_KEY`;
    for (const name of names.split(/\s+/)) {
      assert.deepEqual(treatment(name), { inherited: true, shown: VALUE }, name);
    }
  });

  it('include logins in URLs, though a proxy stays usable', () => {
    const url = 'x://me:p%40ssw0rd@host/db';
    assert.deepEqual(treatment('DATABASE_URL', url), { inherited: false, shown: 'x://[REDACTED]@host/db' });
    assert.deepEqual(treatment('https_proxy', url), { inherited: true, shown: 'x://[REDACTED]@host/db' });
    assert.equal(redactor({ DATABASE_URL: url })('p@ssw0rd'), '[REDACTED]');
    assert.deepEqual(treatment('REPO', 'ssh://git@host/a'), { inherited: true, shown: 'ssh://git@host/a' });
  });

  it('leave out short values and stand-ins', () => {
    for (const value of ['', '1', 'false', 'postgres'])
      assert.equal(treatment('A_TOKEN', value).shown, value);
  });

  it('of several lines are hidden whole, in JSON and line by line', () => {
    const key = '-----BEGIN KEY-----\nAAAABBBBCCCCDDDDEEEE\n-----END KEY-----';
    const redact = redactor({ DEPLOY_KEY: `${key}\n` });
    assert.equal(redact(`${key} ${JSON.stringify(key)}`), '[REDACTED] "[REDACTED]"');
    assert.equal(redact('2: AAAABBBBCCCCDDDDEEEE'), '2: [REDACTED]');
  });

  it('may be given by value, and a second pass changes nothing', () => {
    const redact = redactor({ A_TOKEN: 'REDACTED' }, ['from-a-keychain']);
    assert.equal(redact(redact('key from-a-keychain')), 'key [REDACTED]');
  });
});
