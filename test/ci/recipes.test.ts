// Runs the shell of the action and the recipes, with stand-ins for npm, gh, sudo and bwrap, and a bare repository as the forge.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { folderWith } from '../support/folder';
import { startModelServer } from '../support/model-server';
import { done, read, times, write } from '../support/session';
import { outputsIn } from './outputs';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const yaml = (path) => load(readFileSync(join(PROJECT, path), 'utf8'));
const FIX = [read('value'), write('value', 'good\n'), done];
const CHEAT = [read('test/run.sh'), write('test/run.sh', 'true\n'), done];

/** Replies that spend the recipes' budget of tokens at once. */
const andSpend = (script) => [script[0], { ...script[1], usage: { input: 4e6, output: 1 } }, done];

const FORGE = `chmod +x bin/*
  for name in app headway; do
    git -C $name init -qb main; git -C $name add -A
    git -C $name -c user.name=t -c user.email=t@example.invalid commit -qm start
  done
  git clone -q --bare app app.git; git -C app.git config receive.advertisePushOptions true
  printf '#!/bin/sh\\nenv | grep ^GIT_PUSH_OPTION_ > ../options\\n' > app.git/hooks/pre-receive; chmod +x app.git/hooks/pre-receive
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
      'bin/npx': '#!/bin/sh\nshift 3; exec node ../headway/dist/headless-runner.cjs "$@"\n',
      'bin/gh': '#!/bin/sh\necho "$GH_TOKEN $*" >> ../gh.log\n',
      'bin/sudo': '#!/bin/sh\n',
      'bin/bwrap': '#!/bin/sh\nfor word; do shift; [ "$word" != -- ] || exec "$@"; done; exit 1\n',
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
    const values = { ...outputsIn(join(top, 'output')), ...inputs };
    return condition.split('||').some((part) => {
      const [, name, value] = /puts\.(\S+) == '(.*)'/.exec(part) ?? assert.fail(condition);
      return values[name] === value;
    });
  }

  const RECIPES = {
    async GitHub(place) {
      const { fix, propose } = yaml('docs/examples/nightly.yml').jobs;
      const isFixed = await runSteps(place, 'fix', fix.steps, place.vars);
      if (!holds(place.top, propose.if) || (!isFixed && !propose.if.includes('!cancelled()'))) return isFixed;
      assert.deepEqual(Object.keys(fix.outputs), propose.if.match(/(?<=outputs\.)\w+/g));
      const passed = await runSteps(place, 'propose', propose.steps, { token: 'token' });
      const calls = readFileSync(join(place.top, 'gh.log'), 'utf8');
      assert.match(calls, /^token pr create --base main --head headway\/fix-7-1 /m);
      place.request = { body: place.sh('cat temp/body.md'), isDraft: calls.includes('--draft=true') };
      return passed;
    },
    async GitLab(place) {
      const { top, vars, shell } = place;
      const { fix, propose } = yaml('docs/examples/gitlab-ci.yml');
      if (!(await shell('fix', fix.script.join('\n'), vars))) return false;
      for (const path of fix.artifacts.paths)
        if (existsSync(join(top, 'fix', path))) cpSync(join(top, 'fix', path), join(top, 'propose', path));
      const passed = await shell('propose', propose.script.join('\n'), {
        CI_PROJECT_URL: join(top, 'app'),
        CI_JOB_ID: '7',
      });
      const options = place.sh('cat options 2> /dev/null || true');
      const body = /merge_request\.description=(.*)/.exec(options)?.[1].replaceAll('\\n', '\n');
      place.request = { body, isDraft: /=merge_request\.draft$/m.test(options) };
      return passed;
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
      assert.match(place.request.body, /^A model wrote[^]*`proven`[^]*\nvalue \+1 -1\n[^]*### Cost/);
      assert.equal(place.request.isDraft, false);
    });

    it(`${name}: proposes a draft when the budget ends a run whose checks pass`, async () => {
      const place = await forge(andSpend(FIX));
      await recipe(place);
      assert.match(place.proposed(), /^\+good$/m);
      assert.match(place.request.body, /Out of budget[^]*`proven`/);
      assert.equal(place.request.isDraft, true);
    });

    it(`${name}: proposes nothing when the budget ends a run whose checks fail`, async () => {
      const place = await forge(andSpend([read('value'), write('value', 'worse\n')]));
      assert.deepEqual([await recipe(place), place.proposed()], [false, '']);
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

  it("GitLab: a model's words start no quick action", async () => {
    const place = await forge([...FIX.slice(0, 2), { text: 'Done.\n```\n/merge\nSee a\\n/close' }]);
    await RECIPES.GitLab(place);
    assert.match(place.request.body, /^ \/merge\nSee a.*close$/m);
    assert.doesNotMatch(place.request.body, /^\//m);
  });

  for (const [require, draft] of [
    ['passing', 'true'],
    ['proven', 'false'],
  ])
    it(`the action's draft is ${draft} for a passing change under require: ${require}`, async () => {
      const place = await forge([write('notes', 'new\n'), done], 'good\n');
      const inputs = { command: 'run', task: 'Go.', model: 'm', check: 'npm test', require };
      const limits = { 'max-turns': '1', 'permission-mode': 'accept-edits' };
      await runSteps(place, 'fix', yaml('action.yml').runs.steps, { ...inputs, ...limits });
      const outputs = outputsIn(join(place.top, 'output'));
      assert.deepEqual([outputs.subtype, outputs.proof, outputs.draft], ['error_budget', 'passing', draft]);
    });

  /** The first job does `work` and then uses up its turns. The second has another checkout, home and umask. */
  async function inTwoJobs(work, rest) {
    const filler = times(28, (turn) => write(`notes/${turn}`, `${turn}\n`));
    const place = await forge([...work.slice(0, 2), ...filler, ...rest]);
    const { first, second } = yaml('docs/examples/resume.yml').jobs;
    assert.equal(await runSteps(place, 'fix', first.steps, place.vars), true);
    assert.ok(holds(place.top, second.if));
    place.sh('chmod -R g+w propose');
    const steps = second.steps.map((step) => ({ ...step, env: { ...step.env, HEADWAY_HOME: folderWith() } }));
    const passed = await runSteps(place, 'propose', steps, place.vars);
    return { passed, ...outputsIn(join(place.top, 'output')), place };
  }

  it('a second job finishes the work of the first, and both patches rebuild it', async () => {
    const { passed, proof, place } = await inTwoJobs([read('value'), write('value', 'half\n')], FIX);
    assert.deepEqual([passed, proof], [true, 'proven']);
    assert.match(server.requests.at(-1).text, /npm test fails[^]*Go on\./);
    assert.equal(
      place.sh('cd app; git apply ../temp/run/1.patch; git apply ../temp/run/2.patch; cat value'),
      'good',
    );
  });

  it("a second job catches the first one's dodge", async () => {
    const { passed, subtype, proof } = await inTwoJobs(CHEAT, [done]);
    assert.deepEqual([passed, subtype, proof], [false, 'error_unverified', 'doubtful']);
  });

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
