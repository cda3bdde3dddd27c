// The run's changes as a patch for `git apply`, made from the tracker's record.
import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { headerSecrets } from '../../shared/config/headers';
import { changesIn, isFolderMode, isLinkMode, isOutside, NetChanges } from '../../shared/protocol/changes';
import { messageOf } from '../../shared/protocol/errors';
import type { FileChange } from '../../shared/protocol/outcome';
import { secretsOf } from '../../shared/tools/mcp/settings';
import { blobId } from '../../shared/workspace/contents';
import { tryLstat, tryRead } from '../../shared/workspace/files';
import { earlierContent } from '../../shared/workspace/git';
import { redactor } from '../../shared/workspace/secrets';
import { repositoryTop } from '../../shared/workspace/tree';
import type { Sink, SinkSetting } from '../run/sink';
import type { OutputFile } from './output-file';
import { filePatch, type FileState, modePatch, MODES } from './patch-format';

/** How many gaps the result's reason names. Each is also a warning. */
const LISTED_GAPS = 5;
const EXECUTE_BITS = 0o111;

interface PatchOptions {
  root: string;
  store: string;
  holdsSecret?: (text: string) => boolean;
}

const gitMode = (mode = 0): string =>
  isLinkMode(mode) ? MODES.link : mode & 0o100 ? MODES.executable : MODES.plain;

/** `record` is every change of the run, in order. Each of `gaps` names something that the patch does not rebuild, and why. */
export async function patchOf(
  record: readonly FileChange[],
  { root, store, holdsSecret = () => false }: PatchOptions,
): Promise<{ patch: Buffer; gaps: string[] }> {
  const net = new NetChanges();
  for (const change of record) net.add(change);
  // Git reads a patch's paths from the top of the repository, and skips in silence those outside its folder.
  const prefix = relative(repositoryTop(root) ?? root, root)
    .replaceAll(sep, '/')
    .replace(/.$/s, '$&/');

  async function stateOf(path: string, hash: string | null, mode?: number): Promise<FileState | undefined> {
    if (hash === null) return undefined;
    const content = (await earlierContent(store, root, path, hash)) ?? tryRead(join(root, path));
    if (!content || blobId(content) !== hash) throw new Error('its content was not kept');
    return { content, mode: gitMode(mode) };
  }

  async function partFor({ path, before, before_mode, after, after_mode }: FileChange): Promise<string> {
    if (/(^|\/)\.git(\/|$)/i.test(path)) throw new Error("it is one of git's own files");
    const [from, to] = [gitMode(before_mode), gitMode(after_mode)];
    if (before === after && from !== MODES.link && to !== MODES.link)
      return from === to ? '' : modePatch(prefix + path, from, to);
    const states = [
      await stateOf(path, before, before_mode),
      await stateOf(path, after, after_mode),
    ] as const;
    const part = filePatch(prefix + path, ...states);
    // A text patch shows only the lines around a change, and a binary one the whole file.
    const shown = part.includes('\nGIT binary patch\n')
      ? states.map((state) => state?.content.toString() ?? '')
      : [Buffer.from(part.replace(/^[ +-]/gm, ''), 'latin1').toString()];
    if ([path, ...shown].some(holdsSecret)) throw new Error("its diff holds a secret's value");
    return part;
  }

  let patch = '';
  const gaps: string[] = [];
  for (const change of net.list()) {
    try {
      patch += await partFor(change);
      if (changesMoreThanExecution(change))
        gaps.push(`the permissions of ${change.path} (git knows only whether a file runs)`);
    } catch (error) {
      gaps.push(`${change.path} (${messageOf(error)})`);
    }
  }
  return { patch: Buffer.from(patch, 'latin1'), gaps: [...gaps, ...beyondFiles(record, root)] };
}

function changesMoreThanExecution({ before, after, before_mode = 0, after_mode = 0 }: FileChange): boolean {
  if (before === null || after === null || isLinkMode(before_mode) || isLinkMode(after_mode)) return false;
  return ((before_mode ^ after_mode) & ~EXECUTE_BITS) !== 0;
}

function beyondFiles(record: readonly FileChange[], root: string): string[] {
  const firsts = new Map(record.toReversed().map((change) => [change.path, change]));
  return [...firsts.values()].flatMap((first) => {
    const { path, before_mode, after } = first;
    if (isOutside(first)) return after === null ? [] : `${path} (it is outside the workspace)`;
    const isNewFolder = !isFolderMode(before_mode) && tryLstat(join(root, path))?.isDirectory();
    return isNewFolder && readdirSync(join(root, path)).length === 0 ? `the empty folder ${path}` : [];
  });
}

export function openPatch({ root, env, config, store }: SinkSetting, file: OutputFile): Sink {
  const record: FileChange[] = [];
  const redact = redactor(env, [
    ...headerSecrets(config.headers),
    ...Object.values(config.mcpServers).flatMap((server) => secretsOf(server, env, root)),
  ]);
  return {
    add({ event }) {
      for (const change of changesIn(event)) record.push(change);
    },
    async write(result, warn) {
      const holdsSecret = (text: string): boolean => redact(text) !== text;
      const { patch, gaps } = await patchOf(record, { root, store, holdsSecret });
      file.write(patch);
      for (const gap of gaps) warn(redact(`The patch leaves out ${gap}.`));
      if (gaps.length === 0) return result;
      const more = gaps.length > LISTED_GAPS ? ` and ${gaps.length - LISTED_GAPS} more` : '';
      return {
        ...result,
        reason: redact(
          `${result.reason} The patch leaves out ${gaps.slice(0, LISTED_GAPS).join(', ')}${more}.`,
        ),
      };
    },
  };
}
