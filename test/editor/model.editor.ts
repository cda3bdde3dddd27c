// The model picker, against servers on loopback. The environment holds a key that is for none of them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/folder';
import { KINDS, startKeyedServer } from '../support/keyed-server';
import { eventually } from '../support/processes';
import { type Editor, startEditor } from './support/editor';

describe('the model picker', function () {
  this.timeout(120_000);
  let editor: Editor;
  const servers: Awaited<ReturnType<typeof startKeyedServer>>[] = [];

  async function start(kind) {
    servers.push(await startKeyedServer(kind));
    return servers.at(-1);
  }
  const widget = () => editor.page.locator('.quick-input-widget');
  const input = () => widget().locator('.quick-input-box input');
  const step = (title: string) => widget().locator('.quick-input-title', { hasText: title }).waitFor();
  const complaint = (text: string) => widget().locator('.quick-input-message', { hasText: text }).waitFor();
  const hint = (text: string) => widget().getByPlaceholder(text).waitFor();
  const back = () => widget().getByRole('button', { name: /^Back/ }).click();
  async function enter(text: string) {
    await input().fill(text);
    await input().press('Enter');
  }
  async function escape() {
    await input().press('Escape');
    await widget().waitFor({ state: 'hidden' });
  }
  async function openAddress() {
    await editor.command('Headway: Choose a Model');
    await step('Choose a model');
    await editor.pick('OpenAI-compatible server');
    await step('URL of');
  }
  async function visit(address: string) {
    await openAddress();
    await enter(address);
  }
  function settings(file = join(editor.user, 'data/User/settings.json')) {
    try {
      return JSON.parse(readFileSync(file, 'utf8'));
    } catch {
      return {}; // Halfway through a write.
    }
  }
  async function take(model: string, host: string, file?: string) {
    await step(`Model at ${host}`);
    await editor.pick(model);
    await eventually(() => {
      const now = settings(file);
      return (
        now['headway.baseUrl']?.includes(host) &&
        now['headway.model'] === model &&
        !now['headway.pendingModel']
      );
    });
  }
  /** Gives the request that the server answered. */
  async function chat(server, model: string) {
    server.requests.length = 0;
    await editor.command('Headway: Open Chat');
    await editor.send('Who are you?');
    await eventually(() => server.requests.some((it) => it.model));
    await editor.finished(`I am ${model}.`);
    return server.requests.find((it) => it.model);
  }

  before(async function () {
    this.timeout(240_000);
    // Without a server of ours beside it, the key would set up its vendor.
    const own = await start(KINDS.open);
    const env = { OPENAI_API_KEY: 'from-the-environment', OPENAI_BASE_URL: `http://${own.host}/v1` };
    editor = await startEditor({ env, viewport: { width: 1366, height: 680 } });
    editor.page.setDefaultTimeout(20_000);
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await editor.screenshot(this.currentTest.title);
    if (await widget().isVisible()) await escape();
    for (const { requests } of servers.slice(1))
      assert.deepEqual(
        requests.filter(({ key }) => key === 'from-the-environment'),
        [],
      );
  });

  after(async () => {
    await editor?.close();
    for (const server of servers) server.close();
  });

  it('reaches a server with a key by its bare address, and keeps a refused key to correct', async () => {
    const server = await start(KINDS.vllm);
    await visit(server.host);
    await complaint(`${server.host} needs an API key.`);
    await editor.screenshot('model-key-needed');
    await enter('righ');
    await complaint(`${server.host} refused the key.`);
    await editor.screenshot('model-key-refused');
    assert.equal(await input().inputValue(), 'righ');
    await enter('right');
    await take('large', server.host);
    assert.deepEqual(await chat(server, 'large'), {
      path: '/v1/chat/completions',
      key: 'right',
      model: 'large',
    });

    // The key is the server's, however its address is written, and no other server's.
    await visit(`http://${server.host}/v1/chat/completions`);
    await hint('Choose one that can call tools');
    await back();
    const other = await start(KINDS.open);
    await step('URL of');
    await enter(`localhost:${other.port}/`);
    await take('small', `localhost:${other.port}`);
    await editor.chat().getByRole('button', { name: /small/ }).waitFor();
    assert.equal((await chat(other, 'small')).key, undefined);
  });

  it('asks for the key of a server that lists its models to anyone', async () => {
    const server = await start(KINDS.llamaCpp);
    await visit(`${server.host}/v1`);
    await complaint('needs an API key');
    await enter('right');
    await hint('Choose one that can call tools');
  });

  it("gives the environment's key to the server that the environment names", async () => {
    await visit(servers[0].host);
    await hint('Choose one that can call tools');
    assert.equal(servers[0].requests.at(-1).key, 'from-the-environment');
  });

  it('says what is wrong, and goes back to the address as it was typed', async () => {
    const [open, page, silent, gone] = await Promise.all(
      [KINDS.open, KINDS.page, KINDS.silent, KINDS.open].map((kind) => start(kind)),
    );
    gone.close();
    await openAddress();
    for (const [address, cause] of [
      [`${open.host}/api`, 'has no model API at /api'],
      [page.host, 'answers, but not as a model API'],
      [silent.host, 'gave no answer in 5 s'],
      [gone.host, `Nothing is listening at ${gone.host}`],
    ]) {
      await enter(address);
      await hint(cause);
      await back();
      await step('URL of');
      assert.equal(await input().inputValue(), address);
    }
    await enter(silent.host);
    await step('Asking');
    await back();
    await step('URL of');
    await enter('ftp://somewhere');
    await complaint('Type an address such as');
  });

  it('keeps a half-typed address, key and name through Escape and Back', async () => {
    const { host } = await start(KINDS.liteLlm);
    await openAddress();
    await input().fill('half-typed:80');
    await escape();
    await openAddress();
    assert.equal(await input().inputValue(), 'half-typed:80');
    await input().fill(host);
    await back();
    await editor.pick('OpenAI-compatible server');
    await step('URL of');
    await input().press('Enter');
    await step(`API key for ${host}`);
    await input().fill('rig');
    await escape();

    await visit(host);
    await step('API key for');
    assert.equal(await input().inputValue(), 'rig');
    await enter('right');
    await step('Model at');
    await input().fill('my-own');
    await escape();
    await visit(host);
    await step('Model at');
    assert.equal(await input().inputValue(), 'my-own');
  });

  it('asks before configured credentials follow to another server', async () => {
    const { host, requests } = await start(KINDS.open);
    writeFiles(editor.home, { 'config.json': '{"headers": {"x-token": "for-the-gateway"}}' });
    try {
      await visit(host);
      await step('Model at');
      await editor.pick('small');
      const dialog = editor.page.getByRole('dialog').filter({ hasText: `credentials to ${host} too?` });
      await dialog.getByText('the header x-token').waitFor();
      await dialog.getByRole('button', { name: 'Cancel' }).click();
      await openAddress();
      assert.ok(!JSON.stringify(settings()).includes(host) && !requests.some((it) => it.model));
    } finally {
      writeFiles(editor.home, { 'config.json': '{}' });
    }
  });

  describe("in a folder's settings", () => {
    const file = () => join(editor.root, '.vscode/settings.json');
    async function reloadWith(values: object) {
      writeFiles(editor.root, { '.vscode/settings.json': JSON.stringify(values) });
      await editor.reload();
    }

    it('finishes a choice that was cut short, and never stores a mixed one', async () => {
      const [old, first, second] = [
        await start(KINDS.open),
        await start(KINDS.open),
        await start(KINDS.open),
      ];
      const [oldUrl, firstUrl, secondUrl] = [old, first, second].map(({ host }) => `http://${host}/v1`);
      await visit(first.host);
      await take('small', first.host);
      await reloadWith({
        'headway.provider': 'anthropic',
        'headway.model': 'large',
        'headway.baseUrl': oldUrl,
        'headway.pendingModel': { provider: 'openai', model: 'large', baseUrl: firstUrl, editorModel: '' },
      });
      await chat(first, 'large');
      await eventually(
        () => settings(file())['headway.baseUrl'] === firstUrl && !settings(file())['headway.pendingModel'],
      );
      assert.deepEqual([settings(file())['headway.provider'], old.requests], ['openai', []]);

      // What another window would read at any moment.
      const seen = new Set<string>();
      const look = () => {
        const now = settings(file());
        const { model = now['headway.model'], baseUrl = now['headway.baseUrl'] } =
          now['headway.pendingModel'] ?? {};
        if (model) seen.add(`${model} ${baseUrl}`);
      };
      const watch = setInterval(look, 1);
      try {
        await visit(second.host);
        await take('small', second.host, file());
        look();
      } finally {
        clearInterval(watch);
      }
      assert.deepEqual([...seen], [`large ${firstUrl}`, `small ${secondUrl}`]);
    });

    it('changes nothing if the settings cannot be written', async () => {
      const { host } = await start(KINDS.open);
      const broken = '{"headway.model": "kept", "headway.baseUrl": "http://' + servers[0].host + '/v1",,';
      writeFiles(editor.root, { '.vscode/settings.json': broken });
      await editor.reload();
      await visit(host);
      await step('Model at');
      await editor.pick('small');
      await editor.page.locator('.notification-list-item', { hasText: 'Headway: Unable to write' }).waitFor();
      assert.equal(readFileSync(file(), 'utf8'), broken);
      assert.ok(!JSON.stringify(settings()).includes(host));
    });
  });
});
