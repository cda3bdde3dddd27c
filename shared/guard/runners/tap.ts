// The Test Anything Protocol, as node:test, tape, bats, mocha and Perl print it, and the summary of prove.
import { withoutFolder } from './javascript';
import { noCounts, outcomeOf, total, type Line, type Outcome, type Runner, type Tally } from './report';

const POINT = /^(not )?ok (\d+)(?: -)?(?: (.*))?$/;
const DIRECTIVE = /(?:^| )# *(?:skip|todo)/i;
const SUMMARY = /^# (tests|suites|pass|fail|cancelled|skip|skipped|todo) +(\d+)$/;

/** One program's results. */
class Stream {
  readonly points = noCounts();
  readonly summary = new Map<string, number>();
  planned = 0;
  /** The number of the last point that is no subtest. */
  reached = 0;
  private indent = 0;
  private failedBefore = 0;

  constructor(private readonly tally: Tally) {}

  point({ indent }: Line, [, not, number, rest = '']: RegExpExecArray): void {
    // A parent comes after its subtests, or opens a brace before them. It counts only if it alone has failed.
    const isParent = indent < this.indent || rest.endsWith(' {');
    const failsAlone = indent < this.indent && this.points.failed === this.failedBefore;
    const outcome: Outcome = DIRECTIVE.test(rest) ? 'skipped' : not ? 'failed' : 'passed';
    if (!isParent || (failsAlone && outcome === 'failed')) this.points[outcome]++;
    const name = rest.replace(/(?:^| )# .*| in \d+ms$/, '').replaceAll('\\#', '#');
    if (!isParent) this.tally.name(outcome, withoutFolder(name));
    this.indent = indent;
    if (indent === 0) [this.reached, this.failedBefore] = [Number(number), this.points.failed];
  }

  end(): void {
    const stated = noCounts();
    for (const [word, tests] of this.summary) {
      const outcome = outcomeOf(word);
      if (outcome) stated[outcome] += tests;
    }
    // tape counts a skip as a pass too, so the points are the better source, unless some were cut off.
    // Only node:test knows which of its points are suites.
    const useSummary = this.summary.has('suites') || total(this.points) < stated.passed + stated.failed;
    if (useSummary) this.tally.count(stated);
    else if (total(this.points) > 0) this.tally.count(this.points);
    this.tally.stoppedEarly ||= this.reached > 0 && this.reached < this.planned;
  }
}

function readStreams(lines: Line[], tally: Tally): void {
  let stream = new Stream(tally);
  const startNext = (): void => {
    stream.end();
    stream = new Stream(tally);
  };
  let lastPoint = -Infinity;
  /** The column of the YAML block under a point, which may quote anything. */
  let block = 0;
  lines.forEach((line, at) => {
    const { indent, text } = line;
    if (block > 0 && (text === '' || indent >= block)) {
      if (text === '...' && indent === block) block = 0;
      return;
    }
    block = text === '---' && at === lastPoint + 1 ? indent : 0;
    const point = POINT.exec(text);
    const [, word, tests] = SUMMARY.exec(text) ?? [];
    const plan = indent === 0 ? /^1\.\.(\d+)/.exec(text)?.[1] : undefined;
    if (point) {
      if (stream.summary.size > 0 || (indent === 0 && Number(point[2]) <= stream.reached)) startNext();
      stream.point(line, point);
      lastPoint = at;
    } else if (word) {
      if (stream.summary.has(word)) startNext();
      stream.summary.set(word, Number(tests));
    } else if (plan) {
      if (stream.planned > 0) startNext();
      stream.planned = Number(plan);
    } else if (text.startsWith('TAP version ')) startNext();
    else if (/^(?:Bail out!|Bailout called)/.test(text)) tally.stoppedEarly = true;
  });
  stream.end();
}

const PROVE_FILE = /^(?:\[[\d:]+\] )?\S+ \.{2,}(?: |$)/;

/** Without -v, prove hides the points, and with them which tests were skipped. With it, they are counted already. */
function readProve(lines: Line[], tally: Tally): void {
  let names: string[] = [];
  let [failed, isVerbose] = [0, false];
  for (const { text } of lines) {
    isVerbose = !PROVE_FILE.test(text) && (isVerbose || POINT.test(text) || /^1\.\.\d/.test(text));
    const name = /^# +Failed test '(.*)'$/.exec(text)?.[1];
    if (name) names.push(name);
    if (text.includes('(Wstat: ')) failed += Number(/ Failed: (\d+)\)$/.exec(text)?.[1] ?? 0);
    const tests = /^Files=\d+, Tests=(\d+),/.exec(text)?.[1];
    if (tests === undefined) continue;
    if (!isVerbose) {
      tally.count({ passed: Number(tests) - failed, failed });
      for (const each of names) tally.name('failed', each);
    }
    [names, failed] = [[], 0];
  }
}

export const tap: Runner = {
  hint: /(?:^|[:\]] )1\.\.\d+(?:$| #)|TAP version \d|Bail ?out|# (?:pass|fail) +\d|Files=\d+, Tests=/m,
  read(lines, tally) {
    readStreams(lines, tally);
    readProve(lines, tally);
  },
};
