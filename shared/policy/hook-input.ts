// A call's arguments under Claude Code's names as well as ours, and back.
import { resolve } from 'node:path';
import { WRITE_TOOLS } from './rules';

type Args = Record<string, unknown>;

/** Claude Code's name for an argument of this tool, and ours. */
function synonymOf(tool: string): [theirs: string, ours: string] | undefined {
  if (tool === 'bash') return ['run_in_background', 'background'];
  return tool === 'read_file' || WRITE_TOOLS.includes(tool) ? ['file_path', 'path'] : undefined;
}

export function inBothSpellings(tool: string, args: Args, root: string): Args {
  const [theirs, ours] = synonymOf(tool) ?? [];
  if (!theirs || !ours || args[ours] === undefined) return args;
  const value = args[ours];
  return { ...args, [theirs]: typeof value === 'string' ? resolve(root, value) : value };
}

/** A hook often returns all that it was `told` with one value changed, and that one counts. */
export function inOurSpelling(tool: string, updated: Args, told: Args): Args {
  const [theirs, ours] = synonymOf(tool) ?? [];
  if (!theirs || !ours || !(theirs in updated)) return updated;
  const { [theirs]: value, ...rest } = updated;
  return ours in rest && value === told[theirs] ? rest : { ...rest, [ours]: value };
}
