import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { UsageError } from '../../shared/protocol/errors';
import { markedProcesses } from '../../shared/workspace/process-table';
import { openSandbox } from '../../shared/workspace/sandbox';
import { seatbelt } from '../../shared/workspace/sandbox-seatbelt';
import { Shell } from '../../shared/workspace/shell';
import { folderWith } from '../support/folder';
import { eventually } from '../support/processes';

const SETTINGS = { enabled: true, network: false, writable: [], hide: [] };
const ISOLATED = ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', 'true'];
const usable = spawnSync('bwrap', ISOLATED).status === 0;
const usageError = (pattern) => (error) => error instanceof UsageError && pattern.test(error.message);

describe('openSandbox', () => {
  const open = (env, platform = 'linux', settings = {}, root = folderWith()) =>
    openSandbox({ ...SETTINGS, ...settings }, { root, env, platform });

  it('says why it is unavailable, and what to do', async () => {
    await assert.rejects(open({}, 'win32'), usageError(/Windows.*WSL/));
    await assert.rejects(open({ PATH: folderWith() }), usageError(/install bubblewrap/));
    await assert.rejects(open({}, 'linux', { writable: ['gone'] }), usageError(/sandbox.writable.*"gone"/));
  });

  (process.platform === 'win32' ? it.skip : it)(
    'probes bubblewrap, and never takes it from the workspace',
    async () => {
      const PATH = folderWith({ bwrap: '#!/bin/sh\necho "bwrap: no uid map" >&2; exit 1' });
      chmodSync(join(PATH, 'bwrap'), 0o755);
      const root = folderWith();
      await assert.rejects(open({ PATH }, 'linux', {}, root), usageError(/no uid map\n.*user namespaces/));
      assert.deepEqual(readdirSync(root), []);
      await assert.rejects(open({ PATH }, 'linux', {}, PATH), usageError(/install bubblewrap/));
    },
  );

  it('keeps paths out of the Seatbelt profile, and the network shut unless asked', () => {
    const root = '/odd") (allow default';
    const argv = (network) =>
      seatbelt({ root, writable: ['/cache'], hidden: [], temporary: '/t', network }).prefix();
    const [, , profile, ...rest] = argv(false);
    const valuesIn = (rule) =>
      [...rule.matchAll(/PATH_\d+/g)].map(
        ([name]) => rest.find((arg) => arg.startsWith(`${name}=`)).split('=')[1],
      );
    const [allowed, denied] = profile.split('\n').slice(-2).map(valuesIn);
    assert.deepEqual(allowed, [root, '/t', '/cache']);
    assert.ok(['.git/config', '.git/hooks', '.headway'].every((name) => denied.includes(join(root, name))));
    assert.doesNotMatch(profile, /odd|allow default|network/);
    assert.match(argv(true)[2], /allow network-outbound/);
  });

  it('has Seatbelt deny what is hidden, and renaming the folders above it', () => {
    const argv = seatbelt({ root: '/w', writable: [], hidden: ['/w/a/key'], temporary: '/t' }).prefix();
    const valueOf = (name) => argv.find((arg) => arg.startsWith(`${name}=`)).split('=')[1];
    assert.deepEqual(
      argv[2]
        .replace(/\(param "(\w+)"\)/g, (_, name) => valueOf(name))
        .split('\n')
        .slice(-2),
      [
        '(deny file-read* file-write* (subpath /w/a/key))',
        '(deny file-write-unlink (literal /w) (literal /w/a))',
      ],
    );
  });

  it('refuses to hide the workspace, or a pattern', async () => {
    await assert.rejects(open({}, 'linux', { hide: ['..'] }), usageError(/holds the workspace/));
    for (const entry of ['*.pem', '$HOME/.ssh'])
      await assert.rejects(open({}, 'linux', { hide: [entry] }), usageError(/no patterns or variables/));
  });

  if (!usable && process.platform === 'linux') {
    it('refuses to open on this machine', async () => {
      console.warn('\nBubblewrap cannot run here: the error was tested, and the sandbox itself was not.');
      await assert.rejects(open(process.env), usageError(/bubblewrap/i));
    });
  }
});

(usable ? describe : describe.skip)('a shell in bubblewrap', () => {
  const cleanUps = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  });

  async function open({ root = folderWith(), env: more = {}, ...settings } = {}) {
    const mark = `mark-${root}`;
    const env = { ...process.env, ...more, MARK: mark };
    const sandbox = await openSandbox({ ...SETTINGS, ...settings }, { root, env });
    const shell = new Shell({ root, env, passEnv: [], defaultTimeout: 50, sandbox });
    const close = () => shell.close().then(() => sandbox.close());
    cleanUps.push(close);
    const limits = { signal: new AbortController().signal, outputLimit: 2000 };
    const run = (command, options = {}) => shell.run(command, { ...limits, ...options });
    const created = (name) => eventually(() => existsSync(join(root, name)));
    return { root, sandbox, shell, run, close, limits, created, survivors: () => markedProcesses(mark) };
  }

  async function listen(address) {
    const server = createServer((socket) => socket.end('hello')).listen(address);
    cleanUps.push(() => server.close());
    await once(server, 'listening');
    return server.address();
  }

  it('writes in the workspace and in named folders, and nowhere else', async () => {
    const [cache, outside] = [folderWith(), folderWith({ kept: 'old' })];
    const { run, root } = await open({ writable: [cache] });
    symlinkSync(outside, join(root, 'link'));
    const result = await run(`pwd; echo a > a; echo b > ${cache}/b; cat >&2; exit 3`, { stdin: 'input' });
    assert.deepEqual(result, { ended: 'exit', exitCode: 3, output: `${root}\ninput` });
    assert.ok(existsSync(join(root, 'a')) && existsSync(join(cache, 'b')));
    await run(`echo new > ${outside}/kept; echo new > link/kept`);
    assert.equal(readFileSync(join(outside, 'kept'), 'utf8'), 'old');
    assert.equal((await run('test -w /var/tmp || test -w /usr')).exitCode, 1);
  });

  it('has a temporary folder of its own until it closes, and leaves nothing behind', async () => {
    const [mine, other] = [await open(), await open()];
    await mine.run('echo kept > "$TMPDIR/note"');
    assert.equal((await mine.run('cat /tmp/note')).output, 'kept\n');
    assert.equal((await other.run('test -e /tmp/note')).exitCode, 1);
    await mine.close();
    assert.ok(!existsSync(dirname(mine.sandbox.scripts)));
    assert.deepEqual(readdirSync(mine.root), []);
  });

  it("commits, but cannot change git's settings and hooks, or ours", async () => {
    const root = folderWith({ file: 'a' });
    execFileSync('git', ['init', '-q', '--template='], { cwd: root });
    const { run } = await open({ root });
    const commit = await run('git add . && git -c user.name=a -c user.email=a@b commit -qm first');
    assert.equal(commit.exitCode, 0, commit.output);
    for (const command of [
      'git config user.name a',
      'mkdir -p .git/hooks && touch .git/hooks/pre-commit',
      'mkdir -p .headway && touch .headway/config.json',
      'mv .git moved',
    ]) {
      assert.match((await run(command)).output, /read-only|busy/i, command);
    }
  });

  it('reaches a server on loopback only when the network is allowed', async () => {
    const { port } = await listen({ host: '127.0.0.1', port: 0 });
    const fetch = async (network) =>
      (await (await open({ network })).run(`cat < /dev/tcp/127.0.0.1/${port}`)).output;
    assert.match(await fetch(false), /refused/);
    assert.equal(await fetch(true), 'hello');
  });

  it('lets its commands reach each other over loopback, and no other sandbox', async () => {
    const [mine, other] = [await open(), await open()];
    const serve = `net.createServer((s) => s.end("inside")).listen(4321, "127.0.0.1", () => console.log("up"))`;
    const job = await mine.shell.startJob(`${process.execPath} -e '${serve}'`);
    await mine.shell.waitForJob(job, { ...mine.limits, until: 'up' });
    const fetch = 'cat < /dev/tcp/127.0.0.1/4321';
    assert.equal((await mine.run(fetch)).output, 'inside');
    assert.match((await other.run(fetch)).output, /refused/);
    assert.match((await mine.run('tail -n +3 /proc/net/dev')).output, /^\s*lo:.*\n$/);
  });

  it('hides folders and files, through links, after renames and once they appear', async () => {
    const HOME = folderWith({ '.ssh/id': 'secret', 'dots/netrc': 'secret', notes: 'plain' });
    const root = folderWith({ 'config/deep/key': 'secret' });
    symlinkSync('dots/netrc', join(HOME, '.netrc'));
    symlinkSync(join(HOME, '.ssh'), join(root, 'link'));
    const hide = ['~/.ssh', '~/.ssh/id', '~/.netrc', '~/missing', 'config/deep/key', 'later'];
    const { run } = await open({ root, env: { HOME }, writable: [HOME], hide });
    writeFileSync(join(root, 'later'), 'secret');
    await run('mv config/deep config/b; mv config c; mv ~/.ssh ~/s; rm ~/.netrc; echo new > ~/.ssh/id');
    assert.equal((await run('grep -Rhs -e secret -e plain . ~')).output, 'plain\n');
    assert.equal(readFileSync(join(HOME, '.ssh/id'), 'utf8'), 'secret');
    assert.ok(!existsSync(join(HOME, 'missing')));
  });

  it("sees neither a container engine's socket nor our process", async () => {
    const folder = folderWith();
    const socket = await listen({ path: join(folder, 'engine.sock') });
    const { run } = await open({ writable: [folder], env: { DOCKER_HOST: `unix://${socket}` } });
    assert.equal((await run(`test -S ${socket}`)).exitCode, 1);
    assert.equal((await run('find /run -type s; cat /proc/1/comm')).output, 'bwrap\n');
  });

  it('runs a command too long for an argument', async () => {
    const { output } = await (await open()).run(`wc -c <<END\n${'x'.repeat(300_000)}\nEND`);
    assert.equal(output, '300001\n');
  });

  it('lets children and jobs outlive their call, until it closes', async () => {
    const { run, root, shell, limits, created, survivors } = await open();
    const later = (name) => `until [ -e go ]; do sleep 0.02; done; touch ${name}; sleep 100`;
    assert.equal((await run(`(${later('loud')}) & echo started`)).output, 'started\n');
    await run(`setsid sh -c '${later('quiet')}' > /dev/null 2>&1 &`);
    const job = await shell.startJob(`echo ready; ${later('job')}`);
    assert.equal((await shell.waitForJob(job, { ...limits, until: 'ready' })).state, 'matched');
    writeFileSync(join(root, 'go'), '');
    await Promise.all(['loud', 'quiet', 'job'].map(created));
    assert.ok(shell.busy);
    await shell.close();
    assert.deepEqual(survivors(), []);
  });

  it('leaves no process after a timeout or a cancel, and keeps last words', async () => {
    const { run, shell, created, survivors } = await open();
    assert.equal((await run('sleep 100', { timeout: 0.05 })).ended, 'timeout');
    const cancel = new AbortController();
    const command = `trap 'echo bye; exit' TERM; setsid sh -c 'touch up; exec sleep 100' & wait`;
    const running = run(command, { signal: cancel.signal });
    await created('up');
    cancel.abort();
    assert.deepEqual(await running, { ended: 'cancelled', exitCode: undefined, output: 'bye\n' });
    assert.deepEqual(survivors(), []);
    assert.ok(!shell.busy);
  });

  it('leaves no process when our own is killed', async () => {
    const root = folderWith();
    const from = (name) => JSON.stringify(new URL(`../../shared/workspace/${name}.ts`, import.meta.url));
    const program = `
      import { openSandbox } from ${from('sandbox')};
      import { Shell } from ${from('shell')};
      const options = { root: process.argv[1], env: process.env, passEnv: [], defaultTimeout: 50 };
      const sandbox = await openSandbox(${JSON.stringify(SETTINGS)}, options);
      await new Shell({ ...options, sandbox }).startJob(process.argv[2]);`;
    const command = `setsid env -i MARK=mark-${root} sh -c 'touch up; exec sleep 100' & sleep 100`;
    const host = spawn(process.execPath, [
      '--import=tsx',
      '--input-type=module',
      '-e',
      program,
      root,
      command,
    ]);
    await eventually(() => existsSync(join(root, 'up')));
    assert.notDeepEqual(markedProcesses(`mark-${root}`), []);
    host.kill('SIGKILL');
    await eventually(() => markedProcesses(`mark-${root}`).length === 0);
  });
});
