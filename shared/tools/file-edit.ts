import type { Outcome } from '../protocol/outcome';
import { writeAtomically } from '../workspace/files';
import type { Location } from '../workspace/paths';
import { type ChangedPart, changedPart, CONTEXT_LINES } from './changed-part';
import { sliceWhole } from './text-file';
import { ok, type ProposedEdit, type Tool, type ToolContext } from './tool';
import { objectionTo } from './write-checks';

const MAX_DIFF_CHARACTERS = 20_000;
/** Comparing takes time by the square of this. */
const MAX_DIFF_CHANGED_LINES = 1000;

/** A write that is worked out but not yet made. */
export interface FileEdit extends Omit<ProposedEdit, 'path'> {
  location: Location;
  /** Undefined when the file already holds them. */
  bytes: Buffer | undefined;
  /** The hash of the result, if the model then knows what the file holds. */
  known: string | undefined;
  /** What the model is told. */
  summary: string;
}

/** All that write_file and edit_file share, so that what is proposed is what is written. */
export function editing<Args extends { path: string }>(
  plan: (args: Args, context: ToolContext) => FileEdit,
): Pick<Tool<Args>, 'access' | 'subject' | 'propose' | 'run'> {
  const checked = (args: Args, context: ToolContext): FileEdit & { part: ChangedPart } => {
    const edit = plan(args, context);
    const part = changedPart(edit.before ?? '', edit.after);
    const objection = objectionTo(args.path, part, context);
    if (objection) throw new Error(`${args.path} was not written. ${objection}`);
    return { ...edit, part };
  };
  return {
    access: ({ path }) => ({ kind: 'write', path }),
    subject: ({ path }) => path,
    propose(args, context) {
      const { location, before, after } = checked(args, context);
      return { path: location.absolute, before, after };
    },
    async run(args, context): Promise<Outcome> {
      const edit = checked(args, context);
      const { location, bytes, known } = edit;
      const outcome = ok(edit.summary);
      if (known) outcome.seen = [{ path: location.relative, hash: known }];
      if (!bytes) return outcome;
      writeAtomically(location.absolute, bytes);
      return { ...outcome, diff: await diffOf(edit, edit.part) };
    },
  };
}

async function diffOf({ location, before }: FileEdit, part: ChangedPart): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const from = before === undefined ? '/dev/null' : `a/${location.relative}`;
  const to = `b/${location.relative}`;
  const options = {
    context: CONTEXT_LINES,
    maxEditLength: MAX_DIFF_CHANGED_LINES,
    headerOptions: FILE_HEADERS_ONLY,
  };
  const diff =
    createTwoFilesPatch(from, to, part.before, part.after, undefined, undefined, options)?.replace(
      /^@@ .*/gm,
      (header) => header.replace(/(?<=[-+])\d+/g, (line) => String(Number(line) + part.skipped)),
    ) ?? `--- ${from}\n+++ ${to}\n[more than ${MAX_DIFF_CHANGED_LINES} lines changed]\n`;
  return diff.length > MAX_DIFF_CHARACTERS
    ? `${sliceWhole(diff, 0, MAX_DIFF_CHARACTERS)}\n[diff cut]\n`
    : diff;
}
