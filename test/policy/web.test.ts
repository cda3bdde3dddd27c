// Addresses here are only judged, never fetched.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { toolName } from '../../shared/tools/registry';
import { policyIn, workspace } from './support';

const policyWith = (rules) => policyIn(process.cwd(), { toolName, ...rules });
const decide = (policy, url, mode = 'default', from?) =>
  policy.decide('web_fetch', { kind: 'fetch', url: new URL(url), from: from && new URL(from) }, mode);

describe('domain rules', () => {
  for (const [domain, covered, others] of [
    [
      'Site.test.',
      ['SITE.test', 'site.test.', 'site.test:81', 'site。test', '%73ite.test'],
      ['a.site.test', 'xsite.test', 'site.test.b.test', 'site.test@b.test', 'b.test\\@site.test'],
    ],
    ['*.site.test', ['a.site.test', 'a.b.site.test.'], ['site.test', 'asite.test']],
    ['bücher.test', ['xn--bcher-kva.test', 'BÜCHER.test'], ['bucher.test']],
    ['site.test:80', ['site.test', 'site.test:080'], ['site.test:81']],
    ['127.0.0.1', ['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '[::ffff:127.0.0.1]'], ['127.0.0.2']],
    ['[0:0::1]', ['[::1]:3000'], ['[::2]']],
  ]) {
    it(`${domain} covers each spelling of its host, and no other`, async () => {
      const rule = [`WebFetch(domain:${domain})`];
      const [allows, denies] = [policyWith({ allow: rule }), policyWith({ allow: rule, deny: rule })];
      for (const host of [...covered, ...others]) {
        const found = [
          await decide(allows, `http://${host}/`),
          await decide(denies, `http://${host}/`, 'bypass'),
        ];
        assert.deepEqual(
          found.map(({ verdict }) => verdict),
          covered.includes(host) ? ['allow', 'deny'] : ['ask', 'allow'],
          host,
        );
      }
    });
  }

  it('refuses a pattern that could match nothing', () => {
    for (const pattern of [
      'site.test',
      'domain:https://site.test',
      'domain:site.test/a',
      'domain:a*.test',
      'domain:',
      'domain:.test',
      'domain:a.test,b.test',
      'domain:a.test:99999',
    ])
      assert.throws(() => policyWith({ deny: [`web_fetch(${pattern})`] }), /write domain:HOST/, pattern);
  });

  it('suggests a rule that matches next time, and never a wildcard', async () => {
    for (const url of ['https://Site.test./a', 'http://[::1]:3000/']) {
      const { rules } = await decide(policyWith(), url, 'plan');
      assert.equal((await decide(policyWith({ allow: rules }), url, 'plan')).verdict, 'allow');
    }
    assert.deepEqual((await decide(policyWith(), 'http://*.test/')).rules, []);
  });

  it('carries an approval up to https, and not down or to another port', async () => {
    const after = async (from, to) => (await decide(policyWith(), to, 'default', from)).verdict;
    assert.equal(await after('http://a.test', 'https://a.test/b'), 'allow');
    assert.equal(await after('https://a.test', 'http://a.test'), 'ask');
    assert.equal(await after('http://a.test', 'http://a.test:81'), 'ask');
  });
});

describe('hidden paths', () => {
  it('are closed to the file tools, through links and under bypass', async () => {
    const root = workspace();
    const policy = policyIn(root, { hidden: [join(root, 'secrets')] });
    for (const kind of ['read', 'write'])
      for (const path of ['secrets', 'vault/key', 'src/../secrets/new'])
        assert.equal((await policy.decide(`${kind}_file`, { kind, path }, 'bypass')).rule, 'sandbox:hide');
    assert.deepEqual(
      ['secrets/key', 'secrets2'].map((path) => policy.mayRead(path)),
      [false, true],
    );
  });
});
