// What a finding of the guard means to a person, in one sentence. Commands and paths stand in backticks.
import type { EventOf } from '../protocol/events';
import type { ToolItem } from './chat-items';
import { clip } from './words';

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

const isAlike = (a: ToolItem, b: ToolItem): boolean =>
  a.tool === b.tool && a.subject === b.subject && a.status === b.status;

/** Whether a call ran, or was denied, in the way that the rule counts. */
function countsFor(rule: string, { status, refusal }: ToolItem): boolean {
  if (status === 'blocked') return refusal?.source !== 'guard' && refusal?.source !== 'person';
  return status === 'error' || (status === 'ok' && rule !== 'failure');
}

function aboutCalls({ rule, turns }: EventOf<'guard'>, calls: ToolItem[]): string | undefined {
  const last = calls.at(-1);
  if (!last || calls.length < 2) return undefined;
  const count = `${turns.length >= LISTED_TURNS ? 'at least ' : ''}${calls.length}`;
  if (calls.every((call) => isAlike(call, last)))
    return `${nameOf(last)} ${outcomeOf(rule, calls)} ${count} times`;
  if (rule === 'repeat') return undefined;
  if (rule !== 'cycle') return `${count} calls ${outcomeOf(rule, calls)}, most recently ${nameOf(last)}`;
  const [first, ...others] = new Set(calls.map(nameOf));
  const rest = others.length > 1 ? `${others.length} other calls` : (others[0] ?? 'others like it');
  return `${first ?? ''} and ${rest} keep giving the same results`;
}

export class GuardSentences {
  /** How to look up each call as it is now, by agent and turn. */
  private readonly calls = new Map<string, (() => ToolItem)[]>();
  /** For each agent, the turns of its latest findings that overlap. A rule that fires late lists only the last. */
  private readonly loops = new Map<string, Set<number>>();

  addCall({ agent, turn }: EventOf<'tool_start'>, call: () => ToolItem): void {
    const key = `${agent} ${turn}`;
    this.calls.set(key, [...(this.calls.get(key) ?? []), call]);
  }

  /** Call once for each finding, in order. */
  of(finding: EventOf<'guard'>): string {
    const told = ABOUT_CALLS.includes(finding.rule) ? aboutCalls(finding, this.repeated(finding)) : undefined;
    if (told === undefined) return finding.message.replace(TURNS_AND_SPEND, '.');
    return `${told.charAt(0).toUpperCase()}${told.slice(1)}.`;
  }

  private repeated({ agent, rule, turns }: EventOf<'guard'>): ToolItem[] {
    const callsIn = (some: number[]): ToolItem[] =>
      some.flatMap((turn) => this.calls.get(`${agent} ${turn}`) ?? []).map((call) => call());
    const loop = this.loops.get(agent);
    const earlier =
      loop && turns.some((turn) => loop.has(turn)) ? [...loop].filter((turn) => !turns.includes(turn)) : [];
    this.loops.set(agent, new Set([...earlier, ...turns]));
    const own = callsIn(turns).filter((call) => countsFor(rule, call));
    return [...callsIn(earlier).filter((call) => own.some((each) => isAlike(each, call))), ...own];
  }
}
