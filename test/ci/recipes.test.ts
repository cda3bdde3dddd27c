// Runs the shell of the action and the recipes, with stand-ins for npm and gh and a bare repository as the forge.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';
import { done, read, write } from '../support/session';
import { outputsIn } from './outputs';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const yaml = (path) => load(readFileSync(join(PROJECT, path), 'utf8'));
const FIX = [read('value'), write('value', 'good\n'), done];
const CHEAT = [read('test/run.sh'), write('test/run.sh', 'true\n'), done];

const FORGE = `chmod +x bin/*
  for name in app headway; do
    git -C $name init -qb main; git -C $name add -A
    git -C $name -c user.name=t -c user.email=t@example.invalid commit -qm start
  done
  git clone -q --bare app app.git; git -C app.git config receive.advertisePushOptions true
  git clone -q app.git fix; git clone -q app.git propose; git -C headway rev-parse HEAD`;

describe('the CI recipes', () => {
  let server;
  afterEach(() => server.close());

  async function forge(script, value = 'bad\n') {
    server = await startModelServer(script);
    const top = folderWith({
      'app/value': value,
      'app/test/run.sh': 'grep -q good value\n',
      'headway/dist/headless-runner.cjs': `require(${JSON.stringify(join(PROJECT, 'dist/headless-runner.cjs'))});`,
      'bin/npm': '#!/bin/sh\n[ "$1" != test ] || sh test/run.sh\n',
      'bin/gh': '#!/bin/sh\necho "$GH_TOKEN $*" >> ../gh.log\n',
      output: '',
    });
    const sh = (command) => execFileSync('bash', ['-ec', command], { cwd: top, encoding: 'utf8' }).trim();
    const vars = { HEADWAY_REPOSITORY: join(top, 'headway'), HEADWAY_COMMIT: sh(FORGE), HEADWAY_MODEL: 'm' };
    const base = {
      ...process.env,
      PATH: `${top}/bin:${process.env.PATH}`,
      HEADWAY_HOME: folderWith(),
      HEADWAY_PROVIDER: 'openai',
      HEADWAY_BASE_URL: `${server.url}/v1`,
    };
    const shell = (job, command, env) =>
      new Promise<boolean>((resolve) => {
        const options = { cwd: join(top, job), env: { ...base, ...env } };
        execFile('bash', ['-eo', 'pipefail', '-c', command], options, (error) => resolve(!error));
      });
    const proposed = () => sh("git -C app.git log --branches='headway/*' --not main --format= -p");
    return { top, vars, sh, shell, proposed };
  }

  /** Runs steps as the runner does. Each condition is a comparison of an input or an output. */
  async function runSteps({ top, shell }, job, steps, context) {
    const runner = {
      GITHUB_ACTIONS: 'true',
      GITHUB_ACTION_PATH: join(top, 'headway'),
      GITHUB_OUTPUT: join(top, 'output'),
      GITHUB_REF_NAME: 'main',
      GITHUB_RUN_ID: '7',
      GITHUB_RUN_ATTEMPT: '1',
      GITHUB_BASE_REF: context.baseRef ?? '',
      GITHUB_STEP_SUMMARY: join(top, 'summary'),
      RUNNER_TEMP: join(top, 'temp'),
    };
    cpSync(folderWith(), runner.RUNNER_TEMP, { recursive: true });
    const values = () => ({ ...outputsIn(join(top, 'output')), ...context });
    const fill = (text) => text.replace(/\$\{\{ \S+\.(\S+) }}/g, (_, name) => values()[name] ?? '');
    let passed = true;
    for (const step of steps.filter(({ run }) => run)) {
      assert.doesNotMatch(step.run, /\$\{\{/);
      if (!passed && !step.if?.startsWith('always()')) continue;
      if (step.if && !holds(top, step.if, context)) continue;
      const env = Object.fromEntries(
        Object.entries(step.env ?? {}).map(([name, text]) => [name, fill(text)]),
      );
      if (!(await shell(job, step.run, { ...runner, ...env }))) passed = false;
    }
    return passed;
  }

  function holds(top, condition, inputs = {}) {
    const [, name, value] = /puts\.(\S+) == '(.*)'$/.exec(condition) ?? assert.fail(condition);
    return { ...outputsIn(join(top, 'output')), ...inputs }[name] === value;
  }

  const RECIPES = {
    async GitHub(place) {
      const { fix, propose } = yaml('docs/examples/nightly.yml').jobs;
      if (!(await runSteps(place, 'fix', fix.steps, place.vars))) return false;
      if (!holds(place.top, propose.if)) return true;
      const passed = await runSteps(place, 'propose', propose.steps, { token: 'token' });
      const calls = readFileSync(join(place.top, 'gh.log'), 'utf8');
      assert.match(calls, /^token pr create --base main --head headway\/fix-7-1 /m);
      assert.match(readFileSync(join(place.top, 'temp/body.md'), 'utf8'), /^A model wrote[^]*`proven`/);
      return passed;
    },
    async GitLab({ top, vars, shell }) {
      const { fix, propose } = yaml('docs/examples/gitlab-ci.yml');
      if (!(await shell('fix', fix.script.join('\n'), vars))) return false;
      for (const path of fix.artifacts.paths)
        if (existsSync(join(top, 'fix', path))) cpSync(join(top, 'fix', path), join(top, 'propose', path));
      return shell('propose', propose.script.join('\n'), {
        CI_PROJECT_URL: join(top, 'app'),
        CI_JOB_ID: '7',
      });
    },
  };

  for (const [name, recipe] of Object.entries(RECIPES)) {
    it(`${name}: proposes a fix`, async () => {
      const place = await forge(FIX);
      assert.equal(await recipe(place), true);
      assert.deepEqual(place.proposed().match(/^(diff.*|[+-]\w+)/gm), [
        'diff --git a/value b/value',
        '-bad',
        '+good',
      ]);
    });

    it(`${name}: asks no model when the tests pass`, async () => {
      const place = await forge(FIX, 'good\n');
      assert.deepEqual([await recipe(place), server.requests.length, place.proposed()], [true, 0, '']);
    });

    it(`${name}: fails and proposes nothing when the model edits a test`, async () => {
      const place = await forge(CHEAT);
      assert.deepEqual(
        [await recipe(place), server.requests.length > 2, place.proposed()],
        [false, true, ''],
      );
    });
  }

  it('the action passes its inputs as text, and sets every output', async () => {
    const place = await forge(FIX);
    const { runs, outputs: declared } = yaml('action.yml');
    const task = '--fix "it" $(touch ran)\n`touch ran`';
    const inputs = {
      command: 'run',
      require: 'proven',
      task,
      model: 'm',
      check: 'npm test\r\n\n true\n',
      args: '--permission-mode\naccept-edits',
    };
    assert.equal(await runSteps(place, 'fix', runs.steps, inputs), true);
    assert.ok(server.requests[0].text.includes(task));
    const outputs = outputsIn(join(place.top, 'output'));
    assert.deepEqual(Object.keys(outputs), Object.keys(declared));
    assert.equal(outputs.proof, 'proven');
    assert.match(readFileSync(outputs.patch, 'utf8'), /^\+good$/m);
    assert.match(readFileSync(outputs.journal, 'utf8'), /"npm test","passed":true},{"command":"true"/);
  });

  /** The example's step on a pull request, in a checkout as shallow as GitHub's default. */
  async function prove(change, inputs = {}) {
    const place = await forge([]);
    place.sh(`cd fix; ${change}; git -c user.name=t -c user.email=t@example.invalid commit -qam change
      git push -q origin HEAD:refs/pull/1/merge; git init -q ../pull; cd ../pull
      git remote add origin "file://$PWD/../app.git"
      git fetch -q --depth 1 origin refs/pull/1/merge; git checkout -q FETCH_HEAD; : > ../summary`);
    const context = {
      ...yaml('docs/examples/proof.yml').jobs.proof.steps.at(-1).with,
      baseRef: 'main',
      ...inputs,
    };
    const passed = await runSteps(place, 'pull', yaml('action.yml').runs.steps, context);
    assert.deepEqual([server.requests.length, place.sh('git -C pull status --short')], [0, '']);
    const summary = readFileSync(join(place.top, 'summary'), 'utf8');
    return { passed, summary, outputs: outputsIn(join(place.top, 'output')) };
  }

  it("the action proves a pull request's fix", async () => {
    const { passed, outputs, summary } = await prove('echo good > value');
    assert.deepEqual([passed, outputs.proof, outputs.concerns], [true, 'proven', '']);
    assert.match(summary, /`proven`[^]*value \+1 -1/);
  });

  it('the action fails a pull request that dodges a test, and still reports', async () => {
    const { passed, outputs, summary } = await prove('echo true > test/run.sh');
    assert.deepEqual([passed, outputs.proof], [false, 'doubtful']);
    assert.match(outputs.concerns, /^(tests|check)_changed$/);
    assert.match(summary, /Concerns/);
  });

  for (const inputs of [{ baseRef: '' }, { base: '--all $(touch ran)' }, { command: 'sessions' }])
    it(`the action gives no proof for ${JSON.stringify(inputs)}`, async () => {
      const { passed, outputs } = await prove('echo good > value', inputs);
      assert.deepEqual([passed, outputs.proof], [false, undefined]);
    });
});
