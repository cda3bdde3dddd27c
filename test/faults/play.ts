// Plays one seed: a run with faults, then its resumption.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from '../support/folder';
import { assertValidHistory } from './history';
import { launch, type Run, wholeLines } from './launch';
import { agentOf, replyTo } from './model';
import { FILES, isWhole, type Plan, planFor, RUNNING } from './plan';

const SIGNAL_CODES = { SIGINT: 130, SIGTERM: 143 };
const LONGEST_DELAY_MS = 600;
const LINES_PER_TURN = 7;

function runWithFaults(plan: Plan, place) {
  const { at, share } = plan.moment;
  const turns = Object.values(plan.agents).flat().length + 1;
  let strike;
  const script = (request, number) => {
    if (at === 'request' && number > share * turns) strike();
    return replyTo(plan, request, number);
  };
  const during = async (child) => {
    let struck = !plan.signal;
    strike = () => (struck ||= child.kill(plan.signal));
    // A delay counts from the first output, or a busy machine would see only killed start-ups.
    let start = at === 'start' ? Date.now() : Infinity;
    let lines = 0;
    child.stdout.on('data', (text) => {
      if (at === 'delay' && lines === 0) start = Date.now();
      lines += text.split('\n').length - 1;
      if (at === 'line' && lines > share * turns * LINES_PER_TURN) strike();
    });
    while (!struck && child.exitCode === null && child.signalCode === null) {
      if (Date.now() - start > share * LONGEST_DELAY_MS) strike();
      if (at === 'command' && existsSync(join(place.cwd, RUNNING))) strike();
      await sleep(5);
    }
  };
  const isSilent = plan.faults.some(({ kind }) => kind === 'stall' || kind === 'mute');
  const args = [...(isSilent ? ['--stream-timeout', '1'] : []), 'Task of main.'];
  return launch(plan.protocol, script, args, { ...place, during });
}

/** `endings` maps each subtype that may occur to its exit code. */
function assertEnding(run: Run, endings) {
  const results = run.events.filter(({ type }) => type === 'result');
  assert.ok(results.length <= 1, 'More than one result');
  // Another signal can kill only while Node starts or exits.
  if (run.diedOf === 'SIGKILL' || (run.diedOf && run.stdout === '')) return;
  assert.ok(run.stdout.endsWith('\n'), `No whole output; exit ${run.code}: ${run.stderr}`);
  const { type, subtype, reason, is_error } = run.events.at(-1);
  assert.equal(type, 'result', `The last line is no result; exit ${run.code ?? run.diedOf}: ${run.stderr}`);
  assert.ok(subtype in endings, `Ended as ${subtype}: ${reason}`);
  assert.equal(is_error, subtype !== 'success');
  if (!run.diedOf) assert.equal(run.code, endings[subtype]);
}

function assertWholeFiles({ cwd, diedOf }: Run) {
  const names = readdirSync(cwd).filter((name) => name !== RUNNING);
  for (const name of new Set([...Object.keys(FILES), ...names])) {
    // Nothing can remove the draft of a write that was killed before its rename.
    if (diedOf === 'SIGKILL' && /^\.headway-\w+\.tmp$/.test(name)) continue;
    assert.ok(isWhole(name, readFileSync(join(cwd, name), 'utf8')), `${name} is half written`);
  }
}

const finishedIn = (events) =>
  events
    .filter(({ type, agent }) => agent === 'main' && ['user', 'reply', 'tool_result'].includes(type))
    .map(({ text }) => text);

function journalOf(home: string) {
  const folder = join(home, 'sessions');
  const name = existsSync(folder) && readdirSync(folder).find((name) => name.endsWith('.jsonl'));
  return name ? join(folder, name) : undefined;
}

const storedIn = (journal?: string) => (journal ? finishedIn(wholeLines(readFileSync(journal, 'utf8'))) : []);

async function assertResumes(plan: Plan, journal: string, place) {
  const finished = storedIn(journal);
  const args = ['--resume', basename(journal, '.jsonl'), 'Carry on.'];
  const run = await launch(plan.protocol, [{ text: 'Finished.' }], args, place);
  assert.equal(run.code, 0, `The resumed run failed: ${run.stderr}${run.stdout.slice(-500)}`);
  assertEnding(run, { success: 0 });
  run.requests.forEach(assertValidHistory);
  let from = 0;
  for (const text of finished.filter((text) => /^T(ask|urn \d+) of main/.test(text))) {
    from = run.requests[0].text.indexOf(text, from);
    assert.ok(from >= 0, `The resumed history lacks, or misplaces: ${text}`);
  }
  for (const text of [...finished, 'Carry on.'])
    assert.ok(run.requests[0].text.includes(text), `The resumed history lacks: ${text}`);
}

/** Returns words for what happened, or throws. */
export async function play(seed: number): Promise<string[]> {
  const plan = planFor(seed);
  const home = folderWith();
  const place = { cwd: folderWith(FILES), env: { HEADWAY_HOME: home } };
  try {
    const run = await runWithFaults(plan, place);
    const faults = plan.faults.filter(({ request }) => request <= run.requests.length);
    assertEnding(run, {
      success: 0,
      ...(faults.some(({ kind }) => kind === 401) && { error_provider: 1 }),
      ...(plan.signal && { error_interrupted: SIGNAL_CODES[plan.signal] }),
    });
    assertWholeFiles(run);
    run.requests.forEach(assertValidHistory);

    const journal = journalOf(home);
    const sent = run.requests.filter((request) => agentOf(request) === 'main').at(-1)?.text ?? '';
    const stored = storedIn(journal);
    for (const text of sent.match(/T(ask|urn \d+) of main\./g) ?? [])
      assert.ok(stored.includes(text), `The journal lacks: ${text}`);
    if (!run.diedOf) assert.deepEqual(stored, finishedIn(run.events), 'The journal differs from the output');

    const isTorn = journal && plan.tear !== undefined;
    if (isTorn) truncateSync(journal, Math.floor(statSync(journal).size * plan.tear));
    const holdsTask = storedIn(journal).length > 0;
    if (holdsTask) await assertResumes(plan, journal, place);
    return [
      plan.protocol,
      run.diedOf ?? run.events.at(-1).subtype,
      ...faults.map(({ kind }) => `wire ${kind}`),
      ...(holdsTask ? [isTorn ? 'resumed torn' : 'resumed'] : []),
    ];
  } finally {
    for (const folder of [home, place.cwd]) rmSync(folder, { recursive: true, force: true });
  }
}
