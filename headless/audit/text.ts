// The audit for people: where the money went.
import { basename } from 'node:path';
import { FORMATS } from '../../shared/transcripts/formats';
import { endingOf } from '../../shared/views/endings';
import { shareOf } from '../../shared/views/figures';
import { costText, hasCost, type Spend, spendNotes, tokensText } from '../../shared/views/spend';
import { percent, spoken } from '../../shared/views/words';
import { harmless } from '../output/harmless';
import { table, wrap } from '../output/layout';
import { brief, counted } from '../output/words';
import type { RunReport } from './report';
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
const described = (spend: Spend): string =>
  [
    counted(spend.turns, 'turn'),
    ...(spend.tokens > 0 ? [`${tokensText(spend)} tokens`] : []),
    ...(spend.cost ? [costText(spend)] : []),
  ].join(', ');

/** Names to the left, figures to the right. */
const figures = (rows: string[][]): string[] => table(rows, 'l'.padEnd(rows[0]?.length ?? 0, 'r'));

function agents({ all, byFormat }: Totals): string[] {
  const row = (name: string, { runs, stopped, spend, withoutProgress, afterStop }: Group): string[] => [
    name,
    ...[runs, stopped, spend.turns].map(whole),
    tokensText(spend),
    hasCost(spend) ? costText(spend) : 'unknown',
    ...[withoutProgress, afterStop].map((part) => percent(...shareOf(part, spend))),
  ];
  const groups = [...byFormat].sort(([, a], [, b]) => b.spend.tokens - a.spend.tokens);
  return figures([
    ['AGENT', 'RUNS', 'STUCK', 'TURNS', 'TOKENS', 'COST', 'NO PROGRESS', 'AFTER STOP'],
    ...groups.map(([format, group]) => row(agentOf(format), group)),
    ...(groups.length > 1 ? [row('All', all)] : []),
  ]);
}

function headline({ all: { runs, stopped }, byRule, stoppedLive }: Totals): string[] {
  const live = stoppedLive.map(([ending, count]) => `${whole(count)} ${spoken(ending)}`).join(', ');
  const lines = [
    ...(stopped > 0 ? [`The guard would have stopped ${whole(stopped)} of ${counted(runs, 'run')}.`] : []),
    ...(live
      ? [
          `Headway ${stopped > 0 ? 'also ' : ''}stopped runs as they ran: ${live}.`,
          'A replay does not repeat these stops. headless-runner report shows them, with their findings.',
        ]
      : []),
  ];
  if (lines.length > 0) return lines;
  return byRule.size > 0
    ? ['No run was stuck. The guard would have spoken up, but stopped none.']
    : [`Nothing looped: the guard would have stayed silent in ${counted(runs, 'run')}.`];
}

function verdict(totals: Totals): string[] {
  const { all, unanswered } = totals;
  const unit = all.spend.tokens > 0 ? 'tokens' : 'turns';
  const share = (label: string, part: Spend): string[] =>
    part.turns > 0
      ? [`${label}: ${described(part)} (${percent(...shareOf(part, all.spend))} of ${unit}).`]
      : [];
  return [
    ...headline(totals),
    ...(unanswered > 0
      ? [`Not judged: ${counted(unanswered, 'turn')} whose calls have no result in the transcript.`]
      : []),
    ...share('Spent without progress', all.withoutProgress),
    ...share('Spent after it would have stopped', all.afterStop),
  ];
}

function rules({ byRule }: Totals): string[] {
  const rows = [...byRule]
    .sort(([, a], [, b]) => b.findings - a.findings)
    .map(([rule, { findings, runs, stops }]) => [rule, ...[findings, runs, stops].map(whole)]);
  return rows.length > 0 ? figures([['RULE', 'FINDINGS', 'RUNS', 'STOPS'], ...rows]) : [];
}

function worstRun(
  { id, format, file, task, turns, findings, stoppedAt, withoutProgress, afterStop, recorded }: RunReport,
  index: number,
): string[] {
  const last = findings.at(-1);
  const endings = [...new Set(recorded.map((run) => endingOf(run).label))].join(' and ');
  const ending =
    stoppedAt === null
      ? `${counted(findings.length, 'finding')} in ${counted(turns, 'turn')}${recorded.length > 0 ? `, recorded as ${endings}` : ', not stopped'}`
      : `stuck at turn ${stoppedAt} of ${turns}`;
  const isNamedByFile = id === basename(file) || (id.length >= MIN_TELLING_ID && file.includes(id));
  const facts = {
    Task: task && wrapped(brief(task, MAX_TASK)),
    Found: last && wrapped(`${last.rule}: ${brief(last.message, MAX_QUOTE)}`),
    Spent: [
      ...(withoutProgress.turns > 0 ? [`${described(withoutProgress)} without progress`] : []),
      ...(afterStop.turns > 0 ? [`${described(afterStop)} after the stop`] : []),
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

function notes({ all: { spend }, copied, goneBack }: Totals): string[] {
  const { estimated = 0, unpriced = 0, unmetered = 0 } = spend;
  const wanted: [boolean, string][] = [
    [
      true,
      `Shares are of ${spend.tokens > 0 ? 'tokens' : 'turns'}. A replay assumes that the model ignores every reminder.`,
    ],
    [Boolean(spend.cost), 'Cost is as recorded, or else at list prices, which a subscription does not pay.'],
    [copied > 0, `History that sessions share counts once, which leaves out ${counted(copied, 'turn')}.`],
    [goneBack > 0, `The spend includes ${counted(goneBack, 'turn')} that a person went back on.`],
    ...spendNotes(spend).map((note): [boolean, string] => [true, note]),
    [
      unpriced > estimated + unmetered,
      'A model without a list price can be given one under "prices" in the config.',
    ],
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
