import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { mock } from 'node:test';
import type { ConfigLayer } from '../../shared/config/schema';
import { awsCredential } from '../../shared/providers/accounts/aws-library';
import { chooseModel, createProvider, openAccount } from '../../shared/providers/select';
import { configWith } from '../support/config';
import { folderWith } from '../support/folder';
import { runCommand } from '../support/runner';
import { ANSWER, eventStream } from '../wires/case';
import { anthropicEvents, geminiEvents, responsesEvents } from '../wires/replies';
import { REQUEST } from './ask';
import { amazonStream, googleFile, googleTokens, json, useCloud } from './clouds';

const SECRET = 'wJalrXUtnFEMI-not-a-real-secret';
const AWS = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_ACCESS_KEY_ID: 'AKIDEXAMPLE', AWS_SECRET_ACCESS_KEY: SECRET };
const CLAUDE = anthropicEvents('claude', []);
/** A first reply that prints the environment and a file which holds the secret. */
const PRYING = [
  { name: 'bash', args: { command: 'env' } },
  { name: 'bash', args: { command: 'cat leak.txt' } },
];

async function ask(env: Record<string, string>, layer: ConfigLayer = {}) {
  const config = configWith(layer);
  const provider = await createProvider(chooseModel(config, env), config, env);
  return provider.reply(REQUEST, { signal: new AbortController().signal, onDelta: () => undefined });
}

/** Runs the built command, and holds that the secret is in nothing that it shows, stores or tells the model. */
async function runKeeping(secret: string, env: Record<string, string>, seen: { body: string }[]) {
  const cwd = folderWith({ 'leak.txt': `found ${secret}` });
  const journal = join(folderWith(), 'run.jsonl');
  const flags = ['--permission-mode', 'bypass', '--output-format', 'stream-json', '--journal', journal];
  const { code, stdout, stderr } = await runCommand(['Look.', ...flags], { cwd, env });
  assert.equal(code, 0, stdout + stderr);
  assert.match(seen.at(-1).body, /found \[REDACTED\]/);
  assert.ok(![stdout, stderr, readFileSync(journal, 'utf8'), seen.at(-1).body].join().includes(secret));
}

describe("a company account's server", () => {
  const urlFor = async (env: Record<string, string>, layer: ConfigLayer = {}) => {
    const choice = chooseModel(configWith(layer), env);
    const { baseUrl, model } = await openAccount(choice.offer, choice, env);
    return `${baseUrl} ${model}`;
  };

  it('follows from the region', async () => {
    const AWS_CONFIG_FILE = join(
      folderWith({ config: '[profile work]\r\nregion = eu-west-3\r\n' }),
      'config',
    );
    const claude = { CLAUDE_CODE_USE_VERTEX: '1', ANTHROPIC_VERTEX_PROJECT_ID: 'p' };
    const cases: [Record<string, string>, string][] = [
      [AWS, 'bedrock-runtime.us-east-1.amazonaws.com us.anthropic.claude-x'],
      [
        { ...AWS, AWS_REGION: 'ap-south-1' },
        'bedrock-runtime.ap-south-1.amazonaws.com global.anthropic.claude-x',
      ],
      [
        { ...AWS, AWS_CONFIG_FILE, AWS_PROFILE: 'work' },
        'bedrock-runtime.eu-west-3.amazonaws.com eu.anthropic.claude-x',
      ],
      [claude, 'aiplatform.googleapis.com claude-x'],
      [{ ...claude, CLOUD_ML_REGION: 'eu' }, 'aiplatform.eu.rep.googleapis.com claude-x'],
      [{ ...claude, CLOUD_ML_REGION: 'us-east5' }, 'us-east5-aiplatform.googleapis.com claude-x'],
    ];
    for (const [env, expected] of cases)
      assert.equal(await urlFor(env, { model: 'claude-x' }), `https://${expected}`);
  });

  it("is found in any form of Azure's endpoint", async () => {
    const host = 'https://r.openai.azure.com';
    const cases = [
      ['/', '', '/openai/v1'],
      ['/openai/v1/', '2025-04-01-preview', '/openai/v1'],
      ['', '2024-10-21', '/openai/v1'],
      ['', '2025-04-01-preview', '/openai?api-version=2025-04-01-preview'],
      ['/openai/responses?api-version=2025-04-01-preview', '', '/openai?api-version=2025-04-01-preview'],
    ];
    for (const [path, OPENAI_API_VERSION, expected] of cases) {
      const env = { AZURE_OPENAI_ENDPOINT: host + path, OPENAI_API_VERSION };
      assert.equal(await urlFor(env, { model: 'm' }), `${host}${expected} m`);
    }
  });

  it('is refused where a setting is missing or could name another host', async () => {
    await assert.rejects(urlFor({ ...AWS, AWS_REGION: 'example.test/' }), /AWS_REGION/);
    await assert.rejects(urlFor({ CLAUDE_CODE_USE_VERTEX: '1' }), /set ANTHROPIC_VERTEX_PROJECT_ID/);
    await assert.rejects(urlFor({}, { provider: 'azure', model: 'm' }), /set AZURE_OPENAI_ENDPOINT/);
  });
});

describe('Bedrock', () => {
  const cloud = useCloud();

  it("takes a key in place of a signature, an ARN as the model, and a gateway's plain stream", async () => {
    const { url, seen } = await cloud(() => eventStream(CLAUDE));
    const env = { ...AWS, ANTHROPIC_BEDROCK_BASE_URL: url, AWS_BEARER_TOKEN_BEDROCK: 'token' };
    const layer = { model: 'arn:aws:bedrock:us-east-1:1:profile/x', headers: { 'Anthropic-Beta': 'a, b' } };
    assert.equal((await ask(env, layer)).text, ANSWER);
    assert.equal(seen[0].url, '/model/arn:aws:bedrock:us-east-1:1:profile%2Fx/invoke-with-response-stream');
    assert.equal(seen[0].headers.authorization, 'Bearer token');
    const { anthropic_beta, anthropic_version, model, stream } = JSON.parse(seen[0].body);
    assert.deepEqual(anthropic_beta.slice(-2), ['a', 'b']);
    assert.deepEqual([anthropic_version, model, stream], ['bedrock-2023-05-31', undefined, undefined]);
  });

  it('signs as @anthropic-ai/bedrock-sdk 1.4.2 did for this request', async () => {
    const env = { AWS_ACCESS_KEY_ID: 'AKID', AWS_SECRET_ACCESS_KEY: 'secret', AWS_SESSION_TOKEN: 'session' };
    const { sign } = await awsCredential('eu-west-1', env);
    const path = '/model/arn:profile%2Fx/invoke-with-response-stream?a=b';
    const url = new URL(path, 'https://bedrock-runtime.eu-west-1.amazonaws.com');
    const request = { url, headers: { 'content-type': 'application/json' }, body: Buffer.from('{"a":"é"}') };
    mock.timers.enable({ apis: ['Date'], now: 0 });
    const { authorization } = await sign(request).finally(() => mock.timers.reset());
    assert.match(
      authorization,
      /Signature=dcf60cdeb3a4abbbe0c5c70a81599f30086e0da3f87540d7efbbd31693b027c8$/,
    );
  });

  for (const [exception, words, kind, status] of [
    ['throttlingException', 'Too many tokens, please wait before trying again.', 'transient', 429],
    ['serviceUnavailableException', undefined, 'transient', 503],
    ['modelStreamErrorException', undefined, 'transient', 500],
    ['modelTimeoutException', undefined, 'transient', 408],
    ['validationException', undefined, 'fatal', 400],
    ['validationException', 'Input is too long for requested model.', 'overflow', 400],
  ] as const) {
    it(`takes a ${exception} inside the stream as ${kind}`, async () => {
      const { url } = await cloud(() => amazonStream(CLAUDE.slice(0, 3), exception, words));
      await assert.rejects(ask({ ...AWS, ANTHROPIC_BEDROCK_BASE_URL: url }), { kind, status });
    });
  }

  it('tries again after a stream that is damaged or cut short', async () => {
    const { headers, bytes } = amazonStream(CLAUDE);
    const broken = [Buffer.from(bytes).fill(0, 200, 210), bytes.slice(0, 300), 'Not a stream at all'];
    const { url } = await cloud((_, count) => ({ headers, bytes: broken[count - 1] }));
    for (const message of [/damaged/, /before the reply was complete/, /damaged/])
      await assert.rejects(ask({ ...AWS, ANTHROPIC_BEDROCK_BASE_URL: url }), { kind: 'transient', message });
  });

  it('says what to do about expired credentials', async () => {
    const { url, seen } = await cloud(() => json({ message: 'The security token is expired' }, 403));
    const message = /aws sso login.*token is expired/;
    await assert.rejects(ask({ ...AWS, ANTHROPIC_BEDROCK_BASE_URL: url }), { kind: 'fatal', message });
    assert.equal(seen.length, 2);
  });
});

describe('the built command in a company account', function () {
  this.timeout(60_000);
  const cloud = useCloud();

  it("signs for Bedrock as a profile's role, which it assumes again once refused", async () => {
    let roles = 0;
    let turns = 0;
    const { url, seen } = await cloud(({ url, headers }) => {
      if (url === '/') {
        const fields = `<AccessKeyId>ASIA${++roles}</AccessKeyId><SecretAccessKey>${SECRET}</SecretAccessKey><SessionToken>session-${roles}</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>`;
        const bytes = `<AssumeRoleResponse><AssumeRoleResult><Credentials>${fields}</Credentials></AssumeRoleResult></AssumeRoleResponse>`;
        return { headers: {}, bytes };
      }
      if (turns > 0 && headers['x-amz-security-token'] === 'session-1')
        return json({ message: 'Expired' }, 403);
      return amazonStream(anthropicEvents('claude', turns++ ? [] : PRYING));
    });
    const config = `[profile base]\naws_access_key_id=AKID\naws_secret_access_key=base-secret\n[profile work]\nregion=eu-west-1\nrole_arn=arn:aws:iam::1:role/r\nsource_profile=base\n`;
    const AWS_CONFIG_FILE = join(folderWith({ config }), 'config');
    const env = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work', AWS_CONFIG_FILE };
    await runKeeping(SECRET, { ...env, AWS_ENDPOINT_URL: url, ANTHROPIC_BEDROCK_BASE_URL: url }, seen);
    assert.match(
      seen.at(-1).headers.authorization,
      /^AWS4-HMAC-SHA256 Credential=ASIA2\/\d+\/eu-west-1\/bedrock\//,
    );
    assert.equal(roles, 2);
  });

  it('gets one token for Gemini on Vertex, and sends no call ids', async () => {
    let turns = 0;
    const { url, seen } = await cloud(
      ({ url }) => googleTokens(url, SECRET) ?? eventStream(geminiEvents('gemini', turns++ ? [] : PRYING)),
    );
    const GOOGLE_APPLICATION_CREDENTIALS = join(folderWith({ adc: googleFile(url) }), 'adc');
    const env = { GOOGLE_GENAI_USE_VERTEXAI: 'true', GOOGLE_CLOUD_PROJECT: 'p', GOOGLE_VERTEX_BASE_URL: url };
    await runKeeping(SECRET, { ...env, GOOGLE_APPLICATION_CREDENTIALS }, seen);
    assert.equal(seen.at(-1).headers.authorization, `Bearer ${SECRET}`);
    assert.doesNotMatch(JSON.stringify(JSON.parse(seen.at(-1).body).contents), /"id"/);
    assert.equal(seen.filter(({ url }) => url === '/token').length, 1);
  });

  it("gets a token for Azure from that cloud's CLI", async function () {
    if (process.platform === 'win32') this.skip();
    const { url, seen } = await cloud((_, count) =>
      eventStream(responsesEvents('m', count > 1 ? [] : PRYING)),
    );
    const bin = folderWith({ az: `#!/bin/sh\necho '{"accessToken":"${SECRET}","expires_on":4102444800}'` });
    chmodSync(join(bin, 'az'), 0o755);
    const env = {
      AZURE_OPENAI_ENDPOINT: url,
      HEADWAY_MODEL: 'm',
      AZURE_TOKEN_CREDENTIALS: 'AzureCliCredential',
    };
    await runKeeping(SECRET, { ...env, PATH: bin + delimiter + process.env.PATH }, seen);
    assert.deepEqual(
      [seen[1].url, seen[1].headers.authorization],
      ['/openai/v1/responses', `Bearer ${SECRET}`],
    );
  });

  it("withholds the clouds' variables from commands", async () => {
    const { url, seen } = await cloud((_, count) =>
      amazonStream(anthropicEvents('m', count > 1 ? [] : PRYING)),
    );
    const names = [
      'AWS_SESSION_TOKEN',
      'AWS_BEARER_TOKEN_BEDROCK',
      'AZURE_OPENAI_AD_TOKEN',
      'IDENTITY_HEADER',
    ];
    const secrets = Object.fromEntries(names.map((name) => [name, SECRET]));
    await runKeeping(SECRET, { ...AWS, ...secrets, ANTHROPIC_BEDROCK_BASE_URL: url }, seen);
    assert.match(seen[1].body, /CLAUDE_CODE_USE_BEDROCK=1/);
    for (const name of [...names, 'AWS_SECRET_ACCESS_KEY']) assert.ok(!seen[1].body.includes(name), name);
  });

  for (const [provider, model, advice] of [
    ['bedrock', 'claude-x', /AWS credentials.*aws sso login/],
    ['vertex', 'claude-x', /Google Cloud credentials.*gcloud auth/],
    ['azure', 'm', /Entra token.*AZURE_OPENAI_API_KEY/],
  ] as const) {
    it(`fails without a request or a retry if ${provider} has no credentials`, async () => {
      const { url, seen } = await cloud(() => json({}, 500));
      const args = ['Look.', '--provider', provider, '--model', model, '--base-url', url];
      const env = { GOOGLE_CLOUD_PROJECT: 'p' };
      const { code, stdout } = await runCommand([...args, '--output-format', 'stream-json'], { env });
      assert.match(stdout, advice);
      assert.doesNotMatch(stdout, /"type":"retry"/);
      assert.deepEqual([code, seen.length], [1, 0]);
    });
  }
});
