import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { headerSecrets } from '../../shared/config/headers';
import { changesIn } from '../../shared/protocol/changes';
import { messageOf } from '../../shared/protocol/errors';
import { secretsOf } from '../../shared/tools/mcp/settings';
import { readRegular, tryLstat } from '../../shared/workspace/files';
import { committedMode, earlierContent } from '../../shared/workspace/git';
import { redactor } from '../../shared/workspace/secrets';
import { Tree } from '../../shared/workspace/tree';
import type { Sink, SinkSetting } from '../run/sink';
import { OutputFile } from './output-file';
import { filePatch, type FileState, modePatch, MODES } from './patch-format';

function modeOf(absolute: string): string | undefined {
  const stats = tryLstat(absolute);
  if (stats?.isSymbolicLink()) return MODES.link;
  if (!stats?.isFile()) return undefined;
  return stats.mode & 0o100 ? MODES.executable : MODES.plain;
}

/** Events carry no modes, and the last commit's may not be those that the run found. */
function modesIn(root: string): Map<string, string | undefined> {
  const files = [...new Tree(root).walk()].filter(({ ignored }) => !ignored);
  return new Map(files.map(({ path }) => [path, modeOf(join(root, path))]));
}

function stateOf(absolute: string): FileState | undefined {
  const mode = modeOf(absolute);
  // What lies behind a link that took a folder's place is another file.
  if (!mode || relative(realpathSync(dirname(absolute)), dirname(absolute)) !== '') return undefined;
  const content = mode === MODES.link ? readlinkSync(absolute, 'buffer') : readRegular(absolute, 'it');
  return content && { mode, content };
}

/** Git reads a patch's paths from the top of the repository, and skips in silence those outside its folder. */
function prefixOf(root: string): string {
  let top = root;
  while (!existsSync(join(top, '.git'))) {
    if (top === dirname(top)) return '';
    top = dirname(top);
  }
  return top === root ? '' : `${relative(top, root).replaceAll(sep, '/')}/`;
}

const realPlace = (path: string): string => join(realpathSync(dirname(path)), basename(path));

export function openPatch(setting: SinkSetting, target: string): Sink {
  const { root, env, config, store, journalPath, warn } = setting;
  const file = new OutputFile('--patch', target, env, [journalPath]);
  const prefix = prefixOf(root);
  const modes = modesIn(root);
  const hashes = new Map<string, string | null>();
  const redact = redactor(env, [
    ...headerSecrets(config.headers),
    ...Object.values(config.mcpServers).flatMap((server) => secretsOf(server, env)),
  ]);
  const holdsSecret = (text = ''): boolean => redact(text) !== text;

  async function earlierState(path: string): Promise<FileState | undefined> {
    const hash = hashes.get(path);
    if (hash === null) return undefined;
    const content = hash === undefined ? undefined : await earlierContent(store, root, path, hash);
    if (!content) throw new Error('its earlier content was not kept');
    return { content, mode: modes.get(path) ?? (await committedMode(root, path)) ?? MODES.plain };
  }

  async function patchOf(path: string): Promise<string> {
    try {
      const [old, now] = [await earlierState(path), stateOf(join(root, path))];
      if ([path, old?.content.toString(), now?.content.toString()].some(holdsSecret))
        throw new Error("it holds a secret's value");
      return filePatch(prefix + path, old, now);
    } catch (error) {
      warn(redact(`The patch leaves out ${path}: ${messageOf(error)}`));
      return '';
    }
  }

  /** A bare `chmod` changes no content, so no event tells of it. */
  function modeChange(path: string, old: string | undefined): string {
    const now = modeOf(join(root, path));
    if (!old || !now || old === now || [old, now].includes(MODES.link)) return '';
    return modePatch(prefix + path, old, now);
  }

  return {
    add({ event }) {
      file.start();
      for (const { path, before } of changesIn(event)) if (!hashes.has(path)) hashes.set(path, before);
    },
    async finish({ files_changed: changed }) {
      const ours = [target, journalPath].filter((path) => modeOf(path)).map(realPlace);
      let patch = '';
      for (const path of changed) if (!ours.includes(join(root, path))) patch += await patchOf(path);
      const listed = new Set(changed);
      for (const [path, mode] of modes) if (!listed.has(path)) patch += modeChange(path, mode);
      file.write(Buffer.from(patch, 'latin1'));
    },
  };
}
