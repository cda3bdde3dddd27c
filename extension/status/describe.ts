import type { Level, Proof } from '../../shared/protocol/proof';
import type { GuardStatus } from '../../shared/views/guard-status';
import { changedWords, checkWords, LEVEL_MEANINGS, remarksOf } from '../../shared/views/proof-words';
import { spendText } from '../../shared/views/spend';
import { clip, spoken } from '../../shared/views/words';
import type { ChatState } from '../chat/live';

const MAX_MESSAGE = 300;

export interface Look {
  icon: string;
  label: string;
  attention?: 'warning' | 'error';
  isGood?: boolean;
}

const LEVELS: Record<Level, Omit<Look, 'label'>> = {
  proven: { icon: 'pass-filled', isGood: true },
  passing: { icon: 'pass', isGood: true },
  doubtful: { icon: 'warning', attention: 'warning' },
  failing: { icon: 'error', attention: 'error' },
  unchecked: { icon: 'question' },
};

const RULES = new Map([
  ['chant', 'replies that do nothing'],
  ['repeat_write', 'same write'],
  ['blocked_streak', 'calls refused'],
  ['oscillation', 'edits back and forth'],
  ['storm', 'same response'],
  ['cycle', 'same steps'],
  ['failure', 'calls failing'],
  ['stall', 'no progress'],
  ['repeat', 'same call'],
  ['readiness', 'answer not ready'],
]);
const ruleWords = (rule: string): string => RULES.get(rule) ?? spoken(rule);

const countWords = ({ count, threshold }: GuardStatus['counters'][number]): string =>
  count > threshold ? `${count} times` : `${count}/${threshold}`;

/** The proof of a run that has ended. None if no check is set, or the run only answered a question. */
export function proofToShow({ result }: GuardStatus): Proof | undefined {
  const { proof, files_changed = [] } = result ?? {};
  const isNews = proof?.level !== 'unchecked' || (proof.checks.length > 0 && files_changed.length > 0);
  return isNews ? proof : undefined;
}

export const levelLook = (level: Level, isStale: boolean): Look =>
  isStale && level !== 'unchecked'
    ? { icon: 'history', label: 'proof out of date' }
    : { ...LEVELS[level], label: level };

export function lookOf(
  { running, mode, prompts }: Pick<ChatState, 'running' | 'mode' | 'prompts'>,
  guard: GuardStatus,
  isStale = false,
): Look {
  const { finding, result, tests } = guard;
  if (prompts.some(({ kind }) => kind === 'pause'))
    return { icon: 'debug-pause', label: 'paused', attention: 'error' };
  if (prompts.length > 0) return { icon: 'bell-dot', label: 'waiting for you', attention: 'warning' };
  // A run that goes on after a pause has had its counters reset.
  if (running && finding && finding.action !== 'pause') {
    const counter = guard.counterOf(finding.rule);
    return {
      icon: 'warning',
      label: [ruleWords(finding.rule), counter && countWords(counter)].filter(Boolean).join(' '),
      attention: finding.action === 'remind' ? 'warning' : 'error',
    };
  }
  if (mode === 'plan') return { icon: running ? 'sync~spin' : 'checklist', label: 'plan mode' };
  if (running) return { icon: 'sync~spin', label: tests ?? 'working' };
  const proof = proofToShow(guard);
  if (!proof) return { icon: result?.is_error ? 'circle-slash' : 'pulse', label: 'idle' };
  const look = levelLook(proof.level, isStale);
  // Checks that pass do not make a success of a run that failed.
  return look.isGood && result?.is_error
    ? { icon: 'circle-slash', label: `${spoken(result.subtype)}, checks pass` }
    : look;
}

/** A hooked agent's run, or a headless one. */
export function otherLook(
  { agent, guard, running }: { agent: string; guard: GuardStatus; running: boolean },
  isStale = false,
): Look {
  const { result } = guard;
  if (result?.subtype === 'error_stuck')
    return { icon: 'circle-slash', label: `${agent} stuck`, attention: 'error' };
  if (!running && (result?.is_error ?? true) && !proofToShow(guard))
    return { icon: 'circle-slash', label: `${agent} ${result ? spoken(result.subtype) : 'interrupted'}` };
  const look = lookOf({ running, mode: 'default', prompts: [] }, guard, isStale);
  return { ...look, label: `${agent} ${look.label}` };
}

/** As Markdown that shows exactly this text. The editor links bare addresses, except in code. */
function literal(text: string): string {
  return `\`${
    clip(
      text
        .replace(/[\s|]+/g, ' ')
        .replaceAll('`', "'")
        .trim(),
      MAX_MESSAGE,
    ) || ' '
  }\``;
}

function meter(count: number, threshold: number): string {
  const size = Math.max(0, Math.min(threshold, 10));
  const filled = Math.min(size, Math.ceil((size * count) / threshold));
  return '●'.repeat(filled) + '○'.repeat(size - filled);
}

function proofParagraphs(proof: Proof, isStale: boolean): string[] {
  return [
    isStale && proof.level !== 'unchecked'
      ? `It was ${proof.level}, but files have changed since. Prove My Changes judges them as they are.`
      : LEVEL_MEANINGS[proof.level],
    ...proof.checks.map((check) => `${literal(check.command)} ${checkWords(check)}`),
    changedWords(proof).replace(/^n/, 'N'),
    ...remarksOf(proof).map(({ text }) => literal(text)),
  ];
}

function guardParagraphs(guard: GuardStatus): (string | false | undefined)[] {
  const { isOff, finding, counters, sinceProgress, tests } = guard;
  // Two rules may share a name.
  const rows = counters
    .filter((counter) => counter === guard.counterOf(counter.rule))
    .map((it) => `| ${literal(ruleWords(it.rule))} | ${countWords(it)} | ${meter(it.count, it.threshold)} |`);
  return [
    isOff && 'The guard is off.',
    tests && `Tests: ${tests}`,
    // Its own figures are those of the turn in which it was made.
    finding && literal(finding.message.replace(/ Spent since the last progress: [^:]*$/, '')),
    rows.length > 0 && ['| Counter | Count | |', '|:--|--:|:--|', ...rows].join('\n'),
    (rows.length > 0 || sinceProgress.turns > 0) && `Since the last progress: ${spendText(sinceProgress)}`,
  ];
}

const markdown = (label: string, paragraphs: (string | false | undefined)[]): string =>
  [`**Headway: ${label.replace(/[^\w ,/→]/g, '')}**`, ...paragraphs].filter(Boolean).join('\n\n');

/** Markdown. */
export function tooltipOf(label: string, guard: GuardStatus, isStale = false): string {
  const { result } = guard;
  const proof = proofToShow(guard);
  return markdown(label, [
    result?.is_error && `Last run: ${spoken(result.subtype)}`,
    ...(proof ? proofParagraphs(proof, isStale) : guardParagraphs(guard)),
    'Click to open the guard panel.',
  ]);
}

/** The same for a proof of the working tree. */
export const treeTooltipOf = (label: string, proof: Proof, isStale: boolean): string =>
  markdown(label, [
    'Your uncommitted changes.',
    ...proofParagraphs(proof, isStale),
    `Click to ${isStale ? 'prove them again' : 'see the result'}.`,
  ]);
