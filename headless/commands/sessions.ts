import * as z from 'zod';
import { headwayHome } from '../../shared/config/home';
import { nearest } from '../../shared/config/nearest';
import { linesFromEnd, parseLine } from '../../shared/journal/files';
import { journalPath } from '../../shared/journal/format';
import { listSessions, type SessionSummary, storedSessions } from '../../shared/journal/list';
import { pruneSessions } from '../../shared/journal/prune';
import { UsageError } from '../../shared/protocol/errors';
import { Proof } from '../../shared/protocol/proof';
import { Ending } from '../../shared/protocol/result';
import { endingOf } from '../../shared/views/endings';
import { concernKinds } from '../../shared/views/proof-words';
import { costText } from '../../shared/views/spend';
import { titleOf } from '../../shared/views/words';
import { EXIT_FAULT } from '../exit-codes';
import { describeOptions, type Option, parseOptions, wantsJson } from '../options';
import { harmless, jsonLine } from '../output/harmless';
import { table } from '../output/layout';
import { complain, stderr, stdout } from '../output/streams';
import { brief, counted, localTime } from '../output/words';
import { workspaceAt } from '../run/workspace';

const MAX_CELL = 60;

// prettier-ignore
const COMMON = {
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default) or json (an object a line).' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
} satisfies Record<string, Option>;
// prettier-ignore
const LIST = {
  cwd: { group: 'Listing', short: 'C', value: 'DIR', help: 'The workspace. Default: the current folder.' },
  all: { group: 'Listing', help: 'List the sessions of every workspace.' },
} satisfies Record<string, Option>;
// prettier-ignore
const PRUNE = {
  'older-than': { group: 'Pruning', value: 'DAYS', help: 'Remove sessions last written longer ago.' },
  keep: { group: 'Pruning', value: 'N', help: 'Keep the latest N. With --older-than, a session goes only if it is past both.' },
  'dry-run': { group: 'Pruning', help: 'Only say what would be done. Also for undo and redo.' },
} satisfies Record<string, Option>;
// prettier-ignore
const UNDO = {
  'include-unknown': { group: 'Undoing', help: 'Also undo the changes that may be your own.' },
  'to-attempt': { group: 'Undoing', value: 'N', help: 'Go back to the files of that attempt, or with best of the best, and not to the start.' },
} satisfies Record<string, Option>;

function showHelp(): number {
  stdout.write(`Lists stored sessions, latest first, or removes old ones. Pruning covers every workspace,
spares sessions in use, and also removes the stored file contents that no session needs.
To see one, run headless-runner report ID. To go on with it, give a task with --resume ID.

Undo takes back the files of this workspace's latest run, or of that session's, and keeps later
edits. What it removes is stored first, and redo brings it back. Both exit with 1 if they had to
leave a change.

Usage: headless-runner sessions [--all]
       headless-runner sessions prune (--older-than DAYS | --keep N) [--dry-run]
       headless-runner sessions undo [ID] [--to-attempt N] [--include-unknown] [--dry-run]
       headless-runner sessions redo [ID] [--dry-run]

${describeOptions({ ...LIST, ...PRUNE, ...UNDO, ...COMMON })}
`);
  return 0;
}

function refuseExtra(word: string | undefined): void {
  if (word === undefined) return;
  const action = nearest(word, ['prune', 'list', 'undo', 'redo']);
  const advice = action
    ? `Did you mean sessions ${action}? It goes before the options.`
    : 'To see one session, run: headless-runner report ID';
  throw new UsageError(`Unexpected argument ${JSON.stringify(word)}. ${advice}`);
}

function amount(flag: string, text: string | undefined, shape: RegExp, meaning: string): number | undefined {
  if (text === undefined) return undefined;
  if (shape.test(text.trim())) return Number(text);
  throw new UsageError(`${flag} must be ${meaning}, 0 or more, not ${JSON.stringify(text)}.`);
}

type Listed = SessionSummary & { proof?: Proof };
const ResultLine = z.object({ type: z.literal('result'), proof: Proof.optional().catch(undefined) });

/** That of the session's last run, if that has ended. */
function proofOf(home: string, { id, status }: SessionSummary): Proof | undefined {
  if (!Ending.safeParse(status).success) return undefined;
  try {
    for (const line of linesFromEnd(journalPath(home, id))) {
      const result = ResultLine.safeParse(parseLine(line)).data;
      if (result) return result.proof;
    }
  } catch {
    // It was pruned meanwhile.
  }
  return undefined;
}

function tableOf(sessions: Listed[], withWorkspace: boolean): string {
  const hasProofs = sessions.some(({ proof }) => proof);
  const heading = [
    'ID',
    'WHEN',
    'ENDING',
    ...(hasProofs ? ['PROOF'] : []),
    'TURNS',
    'COST',
    ...(withWorkspace ? ['WORKSPACE'] : []),
    'TASK',
  ];
  const rows = sessions.map(({ id, updatedAt, status, proof, turns, costUsd, isCostPartial, cwd, task }) => [
    id,
    localTime(updatedAt),
    endingOf({ ending: status }).label,
    ...(hasProofs ? [proof?.level ?? '-'] : []),
    String(turns),
    costUsd === null
      ? '-'
      : costText({ turns, tokens: 0, cost: costUsd, unpriced: Number(isCostPartial ?? 0) }),
    ...(withWorkspace ? [cwd ?? '-'] : []),
    task ?? '-',
  ]);
  const cells = [heading, ...rows].map((row) => row.map((cell) => brief(cell, MAX_CELL)));
  return `${table(cells).join('\n')}\n`;
}

function record({ id, updatedAt, status, proof, turns, costUsd, isCostPartial, cwd, task }: Listed): string {
  const updated_at = new Date(updatedAt).toISOString();
  return jsonLine({
    type: 'session',
    session_id: id,
    updated_at,
    status,
    proof: proof ? { level: proof.level, concerns: concernKinds(proof) } : null,
    num_turns: turns,
    total_cost_usd: costUsd,
    is_cost_partial: isCostPartial ?? false,
    cwd,
    task,
  });
}

function list(home: string, args: string[]): number {
  const { given, positionals } = parseOptions({ ...LIST, ...PRUNE, ...COMMON }, args);
  if (given.help) return showHelp();
  refuseExtra(positionals[0]);
  const stray = Object.keys(PRUNE).find((name) => name in given);
  if (stray) throw new UsageError(`--${stray} is an option of sessions prune.`);
  const isJson = wantsJson(given['output-format']?.at(-1));
  const workspace = given.all ? undefined : workspaceAt(given.cwd?.at(-1));
  const sessions = Array.from(listSessions(home, workspace), (session) => ({
    ...session,
    task: session.task && titleOf(session.task),
    proof: proofOf(home, session),
  }));
  if (isJson) stdout.write(sessions.map(record).join(''));
  else if (sessions.length > 0) stdout.write(tableOf(sessions, !workspace));
  else
    stderr.write(
      storedSessions(home).length > 0
        ? 'This workspace has no sessions. --all lists those of others.\n'
        : 'No sessions are stored.\n',
    );
  return 0;
}

function prune(home: string, args: string[]): number {
  const { given, positionals } = parseOptions({ ...PRUNE, ...COMMON }, args);
  if (given.help) return showHelp();
  refuseExtra(positionals[0]);
  const isJson = wantsJson(given['output-format']?.at(-1));
  const olderThanDays = amount(
    '--older-than',
    given['older-than']?.at(-1),
    /^\d*\.?\d+$/,
    'a number of days',
  );
  const keep = amount('--keep', given.keep?.at(-1), /^\d+$/, 'a whole number');
  if ((olderThanDays ?? keep) === undefined)
    throw new UsageError('Say what to prune: --older-than DAYS or --keep N.');
  const dryRun = given['dry-run'] !== undefined;
  const { sessions, contents, bytes, problems } = pruneSessions(home, { olderThanDays, keep, dryRun });
  const total = `${dryRun ? 'Would remove' : 'Removed'} ${counted(sessions.length, 'session')} and ${counted(contents, 'stored file')} (${(bytes / 1e6).toFixed(1)} MB).`;
  stdout.write(
    isJson
      ? jsonLine({ type: 'prune', dry_run: dryRun, sessions, contents, bytes })
      : harmless([...sessions, total, ''].join('\n')),
  );
  problems.forEach(complain);
  return problems.length > 0 ? EXIT_FAULT : 0;
}

async function undo(action: 'undo' | 'redo', home: string, args: string[]): Promise<number> {
  const options = { cwd: LIST.cwd, 'dry-run': PRUNE['dry-run'], ...UNDO, ...COMMON };
  const { given, positionals } = parseOptions(options, args);
  if (given.help) return showHelp();
  const [prefix, extra] = positionals;
  if (extra !== undefined)
    throw new UsageError(
      `Unexpected argument ${JSON.stringify(extra)}. sessions ${action} takes one session's id.`,
    );
  const includeUnknown = given['include-unknown'] !== undefined;
  const toAttempt = given['to-attempt']?.at(-1);
  if ((includeUnknown || toAttempt !== undefined) && action === 'redo')
    throw new UsageError(
      `--${includeUnknown ? 'include-unknown' : 'to-attempt'} is an option of sessions undo.`,
    );
  const { undoOrRedo } = await import('./sessions-undo');
  return undoOrRedo({
    action,
    home,
    which: prefix === undefined ? { workspace: workspaceAt(given.cwd?.at(-1)) } : { prefix },
    dryRun: given['dry-run'] !== undefined,
    includeUnknown,
    toAttempt,
    isJson: wantsJson(given['output-format']?.at(-1)),
  });
}

export function execute(args: string[]): Promise<number> {
  const home = headwayHome(process.env);
  const [first, ...rest] = args;
  if (first === 'undo' || first === 'redo') return undo(first, home, rest);
  return Promise.resolve(first === 'prune' ? prune(home, rest) : list(home, first === 'list' ? rest : args));
}
