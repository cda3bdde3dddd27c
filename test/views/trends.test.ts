import assert from 'node:assert/strict';
import { LATEST_FIRST, mostWasteful, nextSort, sortRuns } from '../../shared/views/sorting';
import { byDay, byModel, caveatsOf, wasteText } from '../../shared/views/trends';
import { batch, begin, summaryOf } from './entries';

/** Two turns, of which the second is wasted. */
function run(cost: number | null, more = {}) {
  const priced = (events) =>
    events.map((event) => (event.type === 'reply' ? { ...event, cost_usd: cost && cost / 2 } : event));
  return { ...summaryOf(begin(), priced([...batch(1, true), ...batch(2, false)])), ...more };
}

describe('figures by day', () => {
  it('part the runs at local midnight, latest first, and keep those without a time', () => {
    const zone = process.env.TZ;
    process.env.TZ = 'Pacific/Auckland';
    try {
      const at = (time: string) => Date.parse(`2026-${time}+13:00`);
      const days = byDay([
        run(1, { startedAt: null }),
        run(2, { startedAt: at('01-09T23:59'), level: 'failing' }),
        run(4, { startedAt: at('01-10T00:01'), level: 'passing' }),
        run(8, { startedAt: at('01-09T00:01'), level: 'proven' }),
        run(16, { startedAt: 1e17 }),
      ]);
      assert.deepEqual(
        days.map(({ day, runs, good, levels, figures }) => [
          day,
          runs,
          good,
          levels.join(' '),
          figures.spend.cost,
          figures.withoutProgress.cost,
        ]),
        [
          ['2026-01-10', 1, 1, 'passing,1', 4, 2],
          ['2026-01-09', 2, 1, 'proven,1 failing,1', 10, 5],
          [null, 2, 0, '', 17, 8.5],
        ],
      );
    } finally {
      if (zone === undefined) delete process.env.TZ;
      else process.env.TZ = zone;
    }
  });
});

describe('figures by model', () => {
  const compared = (...runs) =>
    byModel(runs).map(({ model, costPerGood, isIncomplete }) => [model, costPerGood, isIncomplete]);

  it("charge a model's failures to its good runs", () => {
    assert.deepEqual(
      compared(
        run(1, { model: 'cheap', level: 'passing' }),
        run(5, { model: 'cheap', level: 'doubtful' }),
        run(4, { model: 'dear', level: 'proven' }),
        run(4, { model: 'dear', level: 'passing' }),
      ),
      [
        ['dear', 4, false],
        ['cheap', 6, false],
      ],
    );
  });

  it('never let a missing price look cheap', () => {
    assert.deepEqual(
      compared(
        run(null, { model: 'unpriced', level: 'proven' }),
        run(3, { model: 'useless', level: 'failing' }),
        run(null, { model: 'half', level: 'proven' }),
        run(2, { model: 'half', level: 'proven' }),
        run(9, { model: 'whole', level: 'proven' }),
        run(0, { model: 'free', level: 'proven' }),
      ),
      [
        ['free', 0, false],
        ['whole', 9, false],
        ['half', 1, true],
        ['unpriced', null, true],
        ['useless', null, false],
      ],
    );
  });
});

describe('what totals lack', () => {
  it('is told, and waste that nobody judged is not "none"', () => {
    const off = { ...summaryOf(begin(), batch(1, true)), guardMode: 'off' };
    assert.deepEqual([wasteText(off, false), wasteText(off, true)], ['not judged', 'none']);
    assert.deepEqual(caveatsOf([run(1)]), []);
    assert.match(
      caveatsOf([run(1, { goneBack: 'all' }), run(null), off]).join(' '),
      /cost is unknown.*1 run with the guard off.*1 run gone back on/,
    );
  });
});

describe('the order of runs', () => {
  const long = summaryOf(begin('long'), ...Array.from({ length: 9 }, (_, at) => batch(at + 1, at > 1)));
  const runs = [
    run(null, { task: 'unpriced', level: 'failing' }),
    run(1, { task: 'short', level: 'proven' }),
    { ...summaryOf(begin('off'), batch(1, true)), guardMode: 'off' },
    long,
    summaryOf(begin('clean'), batch(1, true)),
  ];
  const tasks = (some) => some.map(({ task }) => task).join(' ');
  const clicked = (...columns) => tasks(sortRuns(runs, columns.reduce(nextSort, LATEST_FIRST)));

  it('goes by the amount wasted and not its share, with the unknown last both ways', () => {
    assert.equal(clicked('wasted'), 'long short unpriced clean off');
    assert.equal(clicked('wasted', 'wasted'), 'clean unpriced short long off');
    assert.equal(clicked('cost', 'cost'), 'off clean short long unpriced');
    assert.equal(clicked('proof'), 'short unpriced off long clean');
    assert.equal(clicked('task'), 'clean long off short unpriced');
  });

  it('names the worst of the unpriced beside the worst of the priced', () => {
    assert.equal(tasks(mostWasteful(runs)), 'long unpriced');
    assert.deepEqual(mostWasteful(runs.slice(-1)), []);
  });
});
