// A step is a call with its result, and with all that the rules ask about it.
import type { EventOf } from '../protocol/events';
import { endsInProbe, onlyLooks, secondsSlept } from './commands';
import { classify, DENIED, endsInError, type ErrorClass } from './errors';
import { asJson, callKey, hash, imageMark, type Key, mix } from './keys';
import { NONE, recall, type Tally } from './memory';
import { intentOf, withoutFooters } from './noise';
import { isNewResult, isNewWorkspace, meet, meetStep, type Seen } from './progress';
import { callOf } from './roles';
import { scan, wordsOf } from './scan';
import { failingTests, mayRunTests } from './tests';
import type { Call, Flaw } from './types';
import { compare } from './variation';

export interface Step extends Call {
  /** The host denies a call, and this guard refuses one. A person's rejection is a cancel: it says nothing of the model. */
  status: 'success' | 'failure' | 'denied' | 'refused' | 'cancelled';
  result: EventOf<'tool_result'>;
  /** The same for the same tool and arguments. */
  key: Key;
  /** The same also under another comment, description or timeout. */
  intent: Key;
  /** The result without its noise; for a call that did not run, who stopped it and by which rule. */
  response: Key;
  /** Also set for a success whose output ends in an error. */
  error?: ErrorClass;
  /** For an error: `stuck` if it is known and nothing has got on since, `working` if something has. */
  recurs?: 'stuck' | 'working';
  /** The checks showed this error before the work began. */
  isOld: boolean;
  /** It is the first call to meet the very error that they showed. That is no news, and no fault either. */
  confirmsBaseline: boolean;
  /** How often this call has had this result, this time included. */
  met: Tally;
  /** It had this result before, and nothing new has been done since. */
  isRepeat: boolean;
  /** The workspace that the call met, and the one that it left. */
  before: string;
  after: string;
  newResult: boolean;
  /** The share of the result's lines that the run had not seen. */
  newLines: number;
  /** A number in it has moved steadily on since the same call last ran. */
  advances: boolean;
  newWorkspace: boolean;
  /** It succeeded, was never made before, and may have changed something that the files do not show. */
  newAction: boolean;
  failingTests?: number;
  /** Seconds spent waiting on purpose. */
  waited: number;
}

/** One reply of the model, with its steps. */
export interface Turn {
  number: number;
  steps: Step[];
  flaw?: Flaw;
  progress: boolean;
}

/** A longer result has more to say than an echo of its call. */
const MAX_ECHO = 2000;
const MAX_SAME_WRITES = 10;
/** What a wait of unknown length counts as, unless it reports an error. */
const UNKNOWN_WAIT_SECONDS = 60;

/** A call that keeps giving one result while it changes files is, in the end, only writing a log. */
export const onlyLogs = ({ met }: Step): boolean => met.count > MAX_SAME_WRITES;

/** The rule under which this guard refused the call, if it did. */
export const refusedBy = ({ status, result }: Step): string | undefined =>
  status === 'refused' ? result.refusal?.rule : undefined;

/** The calls that are meant to get the work on. */
export const workOf = ({ steps }: Turn): Step[] =>
  steps.filter(({ status, role }) => status !== 'cancelled' && role !== 'bookkeeping');

export const intentKey = (call: Call, asked = intentOf(call)): Key => hash(asked.trim(), hash(call.tool));

/** The host knows its own tools better than their names tell. */
export function callIn(args: string, { tool, role, written, path }: EventOf<'tool_result'>): Call {
  const call = callOf(tool, args);
  call.role = role ?? call.role;
  call.path = written ?? path ?? call.path;
  return call;
}

function statusOf({ command }: Call, { kind, refusal, exit_code }: EventOf<'tool_result'>): Step['status'] {
  if (kind === 'ok') return 'success';
  if (kind === 'error')
    return exit_code === 1 && command !== undefined && endsInProbe(command) ? 'success' : 'failure';
  if (kind === 'cancelled' || refusal?.source === 'person') return 'cancelled';
  return refusal?.source === 'guard' ? 'refused' : 'denied';
}

/** Also adds what the step brought to `seen`. */
export function stepOf(seen: Seen, call: Call, result: EventOf<'tool_result'>, turn: number): Step {
  const { tool, args, role, path, command } = call;
  const asked = intentOf(call);
  const status = statusOf(call, result);
  const step: Step = {
    // Field by field: a spread of calls of many shapes costs more than all the rest.
    tool,
    args,
    role,
    path,
    command,
    result,
    status,
    key: callKey(tool, args),
    intent: intentKey(call, asked),
    response: 0,
    error: status === 'denied' ? DENIED : undefined,
    recurs: undefined,
    failingTests: undefined,
    isOld: false,
    confirmsBaseline: false,
    met: NONE,
    isRepeat: false,
    before: seen.workspace,
    after: seen.workspace,
    newResult: false,
    newLines: 0,
    advances: false,
    newWorkspace: false,
    newAction: false,
    waited: 0,
  };
  if (status === 'success' || status === 'failure') readResult(seen, step, asked, turn);
  else step.response = hash(`${result.refusal?.source ?? ''} ${result.refusal?.rule ?? ''}`);
  return step;
}

function readResult(seen: Seen, step: Step, asked: string, turn: number): void {
  const { role, command, status, result } = step;
  const images = (result.images ?? []).map((image) => `\n${imageMark(asJson(image))}`).join('');
  const text = withoutFooters(step, result.text.slice(0, result.output_length)) + images;
  const showsFile = role === 'read' && status === 'success';
  const scanned = showsFile
    ? scan(text, undefined, hash(step.path ?? ''))
    : scan(text, text && text.length <= MAX_ECHO ? wordsOf(asked) : undefined, 0);
  step.response = mix(scanned.whole, result.exit_code ?? 0);
  if (status === 'failure' || (role !== 'read' && endsInError(text))) step.error = classify(text, asked);
  if (command !== undefined && mayRunTests(command)) step.failingTests = failingTests(text);
  const seconds = result.duration_ms / 1000 || (step.error ? 0 : UNKNOWN_WAIT_SECONDS);
  step.waited = role === 'wait' ? seconds : secondsSlept(command ?? '');

  const isFirst = meet(seen.calls, step.intent) === 0;
  const change = isFirst || showsFile ? undefined : compare(seen, step, text);
  step.advances = change === 'advance';
  // A second build passes through the percentages of the first, and repeats nothing by that.
  step.met = meetStep(seen, mix(step.intent, mix(step.response, step.advances ? -turn : 1)), turn);
  const isNew = role !== 'bookkeeping' && isNewResult(seen, step, scanned);
  step.newResult = change === undefined ? isNew : step.advances;
  step.newWorkspace = isNewWorkspace(seen, step) && !onlyLogs(step);
  step.after = seen.workspace;
  step.newAction =
    isFirst && step.met.count === 1 && !step.error && step.after === step.before && !onlyLooks(step);
  if (step.newWorkspace || step.newAction) seen.actedIn = turn;
  step.isRepeat = !step.newWorkspace && (step.met.turns.at(-2) ?? -1) >= seen.actedIn;
  if (step.newAction || step.after !== step.before) seen.changes++;
  // What the call itself changes, such as a log, is no reason for it to answer differently.
  const sample = recall(seen.samples, step.intent);
  if (sample && !showsFile) sample.changes = seen.changes;
}
