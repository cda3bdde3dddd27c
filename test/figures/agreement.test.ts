// Every surface gives the same figures, and they are those of what happened.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Catalog } from '../../extension/panel/catalog';
import { Trajectories } from '../../headless/sinks/atif-trajectory';
import { journalPath } from '../../shared/journal/format';
import { Journal } from '../../shared/journal/journal';
import { FORMATS } from '../../shared/transcripts/formats';
import { endingOf } from '../../shared/views/endings';
import { exportRun, exportRuns } from '../../shared/views/export';
import { figuresOf, wastedOf } from '../../shared/views/figures';
import { folderWith } from '../support/folder';
import { call, done, openSession, read, say, times, write } from '../support/session';
import { json, opened, page, rowsOf } from './surfaces';
import { lines, transcript, WRITTEN_FORMATS } from './transcripts';

const SEED = 20_260_309;
const WORDS = 'ash birch cedar elm fir hazel larch maple oak pine rowan yew'.split(' ');
const rounded = (cost) => Number(Number(cost ?? 0).toFixed(6));
const amount = ({ turns, tokens, cost, unpriced }) => ({
  turns,
  tokens,
  cost_usd: unpriced ? null : rounded(cost),
});
const sum = (numbers) => numbers.reduce((a, b) => a + Number(b), 0);
const inOrder = (runs) =>
  runs.toSorted((a, b) => `${a.file}${a.session}`.localeCompare(`${b.file}${b.session}`) || a.run - b.run);
const stored = (value) => JSON.parse(JSON.stringify(value));

/** The `spend` of a JSON line that stands for these runs. */
function assertSpend(line, runs) {
  const all = figuresOf(runs);
  assert.deepEqual(line.spend, {
    estimated: Boolean(all.spend.estimated),
    unpriced_requests: all.spend.unpriced ?? 0,
    unmetered_requests: all.spend.unmetered ?? 0,
    total: amount(all.spend),
    without_progress: amount(all.withoutProgress),
    after_stop: amount(all.afterStop),
    wasted: amount(wastedOf(all)),
  });
}

/** Holds `report`, both pages and the exports to the panel's runs. */
async function assertShownAlike(home, folder, reports) {
  const runs = stored(reports.map(({ summary }) => summary));
  const [printed, ...pages] = await Promise.all([
    json(home, 'report', folder),
    page(home, 'report', folder),
    page(home, 'audit', folder),
  ]);
  for (const embedded of pages)
    assert.deepEqual(inOrder(embedded.map(({ summary }) => summary)), inOrder(runs));
  const exported = JSON.parse(exportRuns(runs, 'json')).runs;
  const rows = rowsOf(exportRuns(runs, 'csv'));
  assert.deepEqual([printed.length, exported.length, rows.length], Array(3).fill(runs.length));
  for (const [at, run] of runs.entries()) {
    const [line, row, { number, wasted, ...same }] = [printed[at], rows[at], exported[at]];
    const { turns, tokens, cost } = run.spend;
    assertSpend(line, [run]);
    assert.deepEqual(same, run);
    assert.deepEqual(
      [line.ending, line.ending_label, line.num_turns, line.tokens, line.total_cost_usd, line.gone_back],
      [run.ending, endingOf(run).label, turns, tokens, cost, run.goneBack ?? null],
    );
    assert.deepEqual(
      [
        row.ending_label,
        ...[row.number, row.turns, row.tokens, row.cost_usd, row.tokens_after_stop, row.tokens_wasted].map(
          Number,
        ),
      ],
      [line.ending_label, number, turns, tokens, cost ?? 0, line.spend.after_stop.tokens, wasted.tokens],
    );
    const steps = rowsOf(exportRun(reports[at], 'csv'));
    const tokensIn = (some) => sum(some.map((step) => step.tokens));
    assert.deepEqual(
      [tokensIn(steps), tokensIn(steps.filter(({ after_stop }) => after_stop === 'true'))],
      [tokens, run.afterStop.tokens],
    );
  }
}

const Run = fc.record({
  moves: fc.array(fc.constantFrom('write', 'repeat', 'subagent', 'looping subagent'), { maxLength: 3 }),
  end: fc.constantFrom('answer', 'loop', 'killed'),
  isPriced: fc.boolean(),
  /** Afterwards the person goes back to before this run, or into it. */
  rewind: fc.constantFrom(undefined, undefined, 'all', 'part'),
});
const Session = fc.record({
  attempts: fc.constantFrom(1, 2),
  runs: fc.array(Run, { minLength: 1, maxLength: 4 }),
});

/** Runs the real loop, and writes its journal. Gives the events of each run. */
async function record(home, id, { attempts, runs }) {
  let replies = [];
  const config = {
    attempts,
    checks: attempts > 1 ? ['exit 0'] : [],
    prices: { scripted: { input: 3, output: 15 } },
  };
  const script = (request) => {
    if (request.toolNames.includes('agent')) return replies.length > 1 ? replies.shift() : replies[0];
    return request.messages[0].text.includes('Loop') ? read('gone.txt') : say('Seen.');
  };
  const { session, events, run } = await openSession(script, { id, config, files: { 'a.txt': 'A' } });
  const journal = Journal.create({ home, id, onFailure: assert.fail });
  const recorded = [];
  for (const [place, { moves, end, isPriced, rewind }] of runs.entries()) {
    const replyOf = (move, at) =>
      ({
        write: write(`${WORDS[place]}-${WORDS[at]}.txt`, WORDS[at]),
        repeat: times(3, () => read('a.txt')),
        subagent: call('agent', { description: 'Look', prompt: `Look at ${WORDS[at]}.` }),
        'looping subagent': call('agent', { description: 'Look', prompt: `Loop on ${WORDS[at]}.` }),
      })[move];
    replies = [read('a.txt'), ...moves.flatMap(replyOf), end === 'loop' ? read('missing.txt') : done];
    await run(`Task ${place}`);
    const all = events.splice(0).filter(({ type }) => type !== 'delta');
    const kept = (
      end === 'killed'
        ? all.slice(
            0,
            all.findLastIndex(({ type }) => type === 'request'),
          )
        : all
    ).map((event) => (event.type === 'reply' && !isPriced ? { ...event, cost_usd: null } : event));
    const ids = kept.map((event) => journal.append(event));
    recorded.push(kept);
    // The first message is never gone back on: the editor then starts a new session.
    if (!rewind || place === 0) continue;
    const first = (wanted) => ids[kept.findIndex(({ type }) => type === wanted)];
    journal.rewindTo(first(rewind === 'all' ? 'user' : 'request') - 1);
    journal.append({ type: 'rewind' });
  }
  journal.close();
  await session.close();
  return recorded;
}

describe('the figures of generated journals', () => {
  const plans = fc.sample(Session, { seed: SEED, numRuns: 14 });
  const idOf = (at) => `s${String(at).padStart(2, '0')}`;
  let home, recorded, reports;
  const runsOf = (at) => reports.map(({ summary }) => summary).filter(({ session }) => session === idOf(at));
  before(async () => {
    home = folderWith();
    recorded = [];
    for (const [at, plan] of plans.entries()) recorded.push(await record(home, idOf(at), plan));
    reports = (await opened(home, ...plans.map((_, at) => journalPath(home, idOf(at))))).map(
      ({ report }) => report,
    );
  });

  it('cover rewinds, subagents, attempts, stops and kills', () => {
    const seen = reports.flatMap(({ summary, steps, attempts = [] }) => [
      summary.ending,
      summary.goneBack,
      attempts.length > 1 && 'attempts',
      steps.some(({ agent }) => agent !== 'main') && 'subagent',
    ]);
    for (const wanted of ['success', 'error_stuck', 'interrupted', 'all', 'part', 'attempts', 'subagent'])
      assert.ok(seen.includes(wanted), wanted);
  });

  it('are what each run spent, also once it was gone back on', () => {
    for (const [at, runs] of recorded.entries()) {
      const expected = runs.map((events, place) => {
        const replies = events.filter(({ type }) => type === 'reply');
        return [
          events.at(-1).subtype ?? 'interrupted',
          sum(replies.map(({ usage }) => usage.input_tokens + usage.output_tokens)),
          rounded(sum(replies.map(({ cost_usd }) => cost_usd))),
          place > 0 ? plans[at].runs[place].rewind : undefined,
        ];
      });
      assert.deepEqual(
        runsOf(at).map(({ ending, spend, goneBack }) => [
          ending,
          spend.tokens,
          rounded(spend.cost),
          goneBack,
        ]),
        expected,
      );
    }
  });

  it("are alike in the panel's list", async () => {
    const catalog = new Catalog(home, join(folderWith(), 'cache.json'));
    await catalog.list();
    await catalog.readAll();
    assert.deepEqual(inOrder(catalog.listing.runs), inOrder(reports.map(({ summary }) => summary)));
  });

  it('are alike in report, the pages and the exports', () =>
    assertShownAlike(home, join(home, 'sessions'), reports));

  it('add up to those of audit and of sessions', async () => {
    const [audited, listed] = await Promise.all([
      json(home, 'audit', 'sessions'),
      json(home, 'sessions', '--all'),
    ]);
    for (const at of plans.keys()) {
      const runs = runsOf(at);
      const { spend } = figuresOf(runs);
      const line = listed.find(({ session_id }) => session_id === idOf(at));
      assertSpend(audited[at], runs);
      assert.deepEqual(
        [audited[at].num_turns, audited[at].recorded.map(({ ending }) => ending)],
        [spend.turns, runs.map(({ ending }) => ending)],
      );
      assert.deepEqual(
        [line.status, line.num_turns, rounded(line.total_cost_usd), line.is_cost_partial],
        [runs.at(-1).ending, spend.turns, rounded(spend.cost), spend.cost !== null && spend.unpriced > 0],
      );
    }
  });

  it('stay the same in gzip, in a stream and in ATIF', async () => {
    const folder = folderWith();
    const facts = ({
      summary: { ending, level, spend, withoutProgress, byRule, byTool, reminders, task },
      reason,
    }) => [
      [ending, level, reason, task],
      [amount(spend), amount(withoutProgress), byRule, byTool, reminders],
    ];
    async function factsIn(content) {
      writeFileSync(join(folder, 'run'), content);
      return (await opened(home, join(folder, 'run'))).map(({ report }) => facts(report));
    }
    for (const [at, runs] of recorded.entries()) {
      const expected = reports.filter(({ summary }) => summary.session === idOf(at)).map(facts);
      assert.deepEqual(await factsIn(gzipSync(readFileSync(journalPath(home, idOf(at))))), expected);
      assert.deepEqual(await factsIn(lines(runs.flat())), expected);
      for (const [place, events] of runs.entries()) {
        if (events.at(-1).type !== 'result') continue;
        const trajectories = new Trajectories();
        for (const event of events) trajectories.add({ id: 0, at: 1, event });
        assert.deepEqual(await factsIn(lines([trajectories.whole(events.at(-1))])), [expected[place]]);
      }
    }
  });
});

describe('the figures of generated transcripts', () => {
  const Shape = fc.record({ good: fc.integer({ min: 2, max: 8 }), looping: fc.constantFrom(0, 3, 14) });
  const turnsOf = ({ good, looping }) => [
    ...WORDS.slice(0, good).map((word) => ({ command: `cat ${word}`, output: `All about the ${word}` })),
    ...times(looping, () => ({ command: 'make', output: 'no rule' })),
  ];

  it('are alike on every surface, in every format, with forks', async () => {
    assert.deepEqual(['headway', ...WRITTEN_FORMATS].sort(), FORMATS.map(({ name }) => name).sort());
    const shapes = [{ good: 2, looping: 14 }, ...fc.sample(Shape, { seed: SEED, numRuns: 3 })];
    const files = WRITTEN_FORMATS.flatMap((format) =>
      shapes.map((shape, at) => ({
        format,
        name: `in/${format}-${at}.json`,
        turns: turnsOf(shape).length,
        // The last is a fork of the one before.
        content: transcript(format, turnsOf(shape), WORDS[Math.min(at, 2)]),
      })),
    ).sort((a, b) => (a.name < b.name ? -1 : 1));
    const home = folderWith(Object.fromEntries(files.map(({ name, content }) => [name, content])));
    const reports = (await opened(home, ...files.map(({ name }) => join(home, name)))).map(
      ({ report }) => report,
    );
    // A report tells apart sessions of one name.
    const printed = await json(home, 'report', join(home, 'in'));
    for (const [at, { summary }] of reports.entries()) summary.session = printed[at].session_id;
    await assertShownAlike(home, join(home, 'in'), reports);

    const audited = await json(home, 'audit', 'in');
    for (const [at, { format, name, turns }] of files.entries()) {
      const [line, { summary, findings }] = [audited[at], reports[at]];
      assertSpend(line, [summary]);
      assert.deepEqual(
        [line.format, line.stopped_at, line.findings.length, turns - line.copied_turns],
        [format, summary.stop?.turn ?? null, findings.length, summary.spend.turns],
        name,
      );
      assert.equal(summary.afterStop.turns, summary.stop ? turns - summary.stop.turn : 0, name);
      if (name.endsWith('-0.json')) assert.equal(endingOf(summary).label, 'replay, stuck', name);
      if (!summary.spend.estimated) assert.equal(summary.spend.tokens, 100 * summary.spend.turns, name);
    }
    assert.ok(audited.some(({ copied_turns }) => copied_turns > 0));
  });
});
