// The audit for people: where the money went.
import { basename } from 'node:path';
import { FORMATS } from '../../shared/transcripts/formats';
import { percent } from '../../shared/views/words';
import { harmless } from '../output/harmless';
import { table, wrap } from '../output/layout';
import { brief, counted, dollars, tokens } from '../output/words';
import type { RunReport } from './report';
import type { Amount } from './spend';
import type { Group, Totals } from './totals';

const MAX_QUOTE = 300;
const MAX_TASK = 140;
const MAX_PATH = 1000;
/** What is left of 80 columns beside a label. */
const WIDTH = 70;
const NEXT_LINE = `\n${' '.repeat(10)}`;
/** A shorter id may stand in a path by chance. */
const MIN_TELLING_ID = 16;

const agentOf = (format: string): string => FORMATS.find(({ name }) => name === format)?.title ?? format;
const wrapped = (text: string): string => wrap(text, WIDTH).join(NEXT_LINE);
const whole = (count: number): string => count.toLocaleString('en');
const tokensOf = (amount: Amount): string => `${amount.estimated > 0 ? '~' : ''}${tokens(amount.tokens)}`;
const hasCost = ({ cost, unpriced }: Amount): boolean => cost > 0 || unpriced === 0;
const costOf = (amount: Amount): string =>
  hasCost(amount) ? `${dollars(amount.cost)}${amount.unpriced > 0 ? '+' : ''}` : 'unknown';
const described = (amount: Amount): string =>
  `${counted(amount.turns, 'turn')}, ${tokensOf(amount)} tokens${amount.cost > 0 ? `, ${costOf(amount)}` : ''}`;

/** Names to the left, figures to the right. */
const figures = (rows: string[][]): string[] => table(rows, 'l'.padEnd(rows[0]?.length ?? 0, 'r'));

function agents({ all, byFormat }: Totals): string[] {
  const row = (name: string, { runs, stopped, spend: { total, idle, afterStop } }: Group): string[] => [
    name,
    ...[runs, stopped, total.turns].map(whole),
    tokensOf(total),
    costOf(total),
    ...[idle, afterStop].map((part) => percent(part.tokens, total.tokens)),
  ];
  const groups = [...byFormat].sort(([, a], [, b]) => b.spend.total.tokens - a.spend.total.tokens);
  return figures([
    ['AGENT', 'RUNS', 'STUCK', 'TURNS', 'TOKENS', 'COST', 'NO PROGRESS', 'AFTER STOP'],
    ...groups.map(([format, group]) => row(agentOf(format), group)),
    ...(groups.length > 1 ? [row('All', all)] : []),
  ]);
}

function verdict({ all: { runs, stopped, spend }, byRule, unanswered }: Totals): string[] {
  const share = (label: string, part: Amount): string[] =>
    part.turns > 0
      ? [`${label}: ${described(part)} (${percent(part.tokens, spend.total.tokens)} of tokens).`]
      : [];
  const headline =
    stopped > 0
      ? `The guard would have stopped ${whole(stopped)} of ${counted(runs, 'run')}.`
      : byRule.size > 0
        ? 'No run was stuck. The guard would have spoken up, but stopped none.'
        : `Nothing looped: the guard would have stayed silent in ${counted(runs, 'run')}.`;
  return [
    headline,
    ...(unanswered > 0
      ? [`Not judged: ${counted(unanswered, 'turn')} whose calls have no result in the transcript.`]
      : []),
    ...share('Spent without progress', spend.idle),
    ...share('Spent after it would have stopped', spend.afterStop),
  ];
}

function rules({ byRule }: Totals): string[] {
  const rows = [...byRule]
    .sort(([, a], [, b]) => b.findings - a.findings)
    .map(([rule, { findings, runs, stops }]) => [rule, ...[findings, runs, stops].map(whole)]);
  return rows.length > 0 ? figures([['RULE', 'FINDINGS', 'RUNS', 'STOPS'], ...rows]) : [];
}

function worstRun(
  { id, format, file, task, turns, findings, stoppedAt, spend }: RunReport,
  index: number,
): string[] {
  const last = findings.at(-1);
  const ending =
    stoppedAt === null
      ? `${counted(findings.length, 'finding')} in ${counted(turns, 'turn')}, not stopped`
      : `stuck at turn ${stoppedAt} of ${turns}`;
  const isNamedByFile = id === basename(file) || (id.length >= MIN_TELLING_ID && file.includes(id));
  const facts = {
    Task: task && wrapped(brief(task, MAX_TASK)),
    Found: last && wrapped(`${last.rule}: ${brief(last.message, MAX_QUOTE)}`),
    Spent: [
      ...(spend.idle.turns > 0 ? [`${described(spend.idle)} without progress`] : []),
      ...(spend.afterStop.turns > 0 ? [`${described(spend.afterStop)} after the stop`] : []),
    ].join(NEXT_LINE),
    File: brief(file, MAX_PATH),
    Run: !isNamedByFile && brief(id, MAX_QUOTE),
  };
  return [
    ...(index === 0 ? ['Worst runs'] : []),
    `${index + 1}. ${agentOf(format)}, ${ending}`,
    ...Object.entries(facts).flatMap(([label, text]) => (text ? `   ${label.padEnd(7)}${text}` : [])),
  ];
}

function notes({ all, copied }: Totals): string[] {
  const { estimated, unpriced, cost } = all.spend.total;
  const wanted: [boolean, string][] = [
    [true, 'Shares are of tokens. A replay assumes that the model ignores every reminder.'],
    [cost > 0, 'Cost is as recorded, or else at list prices, which a subscription does not pay.'],
    [copied > 0, `History that sessions share counts once, which leaves out ${counted(copied, 'turn')}.`],
    [estimated > 0, `~ Estimated from characters for ${counted(estimated, 'turn')} that recorded no tokens.`],
    [cost > 0 && unpriced > 0, `+ Without ${counted(unpriced, 'turn')} whose cost is unknown.`],
    [unpriced > estimated, 'A model without a list price can be given one under "prices" in the config.'],
  ];
  return wanted.flatMap(([applies, note]) => (applies ? note : []));
}

export function summaryOf(totals: Totals): string {
  const sections = [
    verdict(totals),
    agents(totals),
    rules(totals),
    ...totals.worst.map(worstRun),
    notes(totals),
  ];
  return harmless(
    `${sections
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n')}\n`,
  );
}
