import type { Outcome } from '../protocol/outcome';
import { writeAtomically } from '../workspace/files';
import type { Location } from '../workspace/paths';
import { sliceWhole } from './text-file';
import { ok, type ProposedEdit, type Tool, type ToolContext } from './tool';

const MAX_DIFF_CHARACTERS = 20_000;
/** Comparing takes time by the square of this. */
const MAX_DIFF_CHANGED_LINES = 1000;

/** A write that is worked out but not yet made. */
export interface FileEdit extends Omit<ProposedEdit, 'path'> {
  location: Location;
  /** Undefined when the file already holds them. */
  bytes: Buffer | undefined;
  /** What the model is told. */
  summary: string;
}

/** All that write_file and edit_file share, so that what is proposed is what is written. */
export function editing<Args extends { path: string }>(
  plan: (args: Args, context: ToolContext) => FileEdit,
): Pick<Tool<Args>, 'access' | 'subject' | 'propose' | 'run'> {
  return {
    access: ({ path }) => ({ kind: 'write', path }),
    subject: ({ path }) => path,
    propose(args, context) {
      const { location, before, after } = plan(args, context);
      return { path: location.absolute, before, after };
    },
    async run(args, context): Promise<Outcome> {
      const edit = plan(args, context);
      if (!edit.bytes) return ok(edit.summary);
      writeAtomically(edit.location.absolute, edit.bytes);
      return { ...ok(edit.summary), diff: await diffOf(edit) };
    },
  };
}

async function diffOf({ location, before, after }: FileEdit): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const from = before === undefined ? '/dev/null' : `a/${location.relative}`;
  const to = `b/${location.relative}`;
  const options = { context: 3, maxEditLength: MAX_DIFF_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const diff =
    createTwoFilesPatch(from, to, before ?? '', after, undefined, undefined, options) ??
    `--- ${from}\n+++ ${to}\n[more than ${MAX_DIFF_CHANGED_LINES} lines changed]\n`;
  return diff.length > MAX_DIFF_CHARACTERS
    ? `${sliceWhole(diff, 0, MAX_DIFF_CHARACTERS)}\n[diff cut]\n`
    : diff;
}
