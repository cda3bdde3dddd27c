// What a finding of the guard means to a person, in one sentence. Commands and paths stand in backticks.
import type { EventOf } from '../protocol/events';
import type { ToolItem } from './chat-items';
import { clip } from './words';

type Finding = Pick<EventOf<'guard'>, 'rule' | 'message' | 'turns'>;

const MAX_SUBJECT = 60;
/** A finding lists no more turns than this, so a count from them may fall short. */
const LISTED_TURNS = 12;
/** These rules know tools only by name. The others' messages say all that there is to say. */
const ABOUT_CALLS = ['storm', 'cycle', 'failure', 'repeat'];
const TURNS_AND_SPEND = / \(turns? [\d, -]+\)\.( Spent since the last progress: .*)?$/;
const FILE_VERBS = new Map([
  ['read_file', 'reading'],
  ['write_file', 'writing'],
  ['edit_file', 'editing'],
]);
const VERBS = new Map([...FILE_VERBS, ['grep', 'searching for'], ['glob', 'looking for']]);

function nameOf({ tool, subject }: ToolItem): string {
  const code = (text: string): string =>
    `\`${clip(text.trim().replace(/\s+/g, ' ').replaceAll('`', "'"), MAX_SUBJECT)}\``;
  if (!subject.trim()) return code(tool);
  const verb = VERBS.get(tool);
  return verb ? `${verb} ${code(subject)}` : code(tool === 'bash' ? subject : `${tool} ${subject}`);
}

function outcomeOf(rule: string, calls: ToolItem[]): string {
  if (calls.every(({ status }) => status === 'blocked')) return 'met a refusal';
  if (calls.some(({ status }) => status === 'ok')) return 'gave the same result';
  // Failures on one file are counted together, however they differ.
  const mayDiffer =
    rule === 'repeat' || (rule === 'failure' && calls.some(({ tool }) => FILE_VERBS.has(tool)));
  return mayDiffer ? 'failed' : 'failed the same way';
}

function aboutCalls({ rule, turns }: Finding, made: ToolItem[]): string | undefined {
  const calls = made.filter(
    ({ status, refusal }) =>
      (status === 'ok' ? rule !== 'failure' : status === 'error' || status === 'blocked') &&
      refusal?.source !== 'guard' &&
      refusal?.source !== 'person',
  );
  const last = calls.at(-1);
  if (!last || calls.length < 2) return undefined;
  const count = `${turns.length >= LISTED_TURNS ? 'at least ' : ''}${calls.length}`;
  const isLast = ({ tool, subject }: ToolItem): boolean => tool === last.tool && subject === last.subject;
  if (calls.every(isLast)) return `${nameOf(last)} ${outcomeOf(rule, calls)} ${count} times`;
  if (rule === 'repeat') return undefined;
  if (rule !== 'cycle') return `${count} calls ${outcomeOf(rule, calls)}, most recently ${nameOf(last)}`;
  const [first, ...others] = new Set(calls.map(nameOf));
  const rest = others.length > 1 ? `${others.length} other calls` : (others[0] ?? 'others like it');
  return `${first ?? ''} and ${rest} keep giving the same results`;
}

/** `calls` are those that were made in the finding's turns. */
export function guardSentence(finding: Finding, calls: ToolItem[]): string {
  const told = ABOUT_CALLS.includes(finding.rule) ? aboutCalls(finding, calls) : undefined;
  if (told === undefined) return finding.message.replace(TURNS_AND_SPEND, '.');
  return `${told.charAt(0).toUpperCase()}${told.slice(1)}.`;
}
