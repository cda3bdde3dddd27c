// OpenHands stores a conversation as a folder with a file for each event.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { isOpenHandsEvent } from '../../shared/transcripts/formats/openhands';
import type { Source } from './sources';

const EVENT_NAME = /^(?:event-(\d+)-.*|(\d+))\.json$/;
/** The first may be damaged. */
const FILES_ASKED = 3;

const numberOf = ({ path }: Source): number => Number(EVENT_NAME.exec(basename(path))?.slice(1).join(''));
const folderOf = ({ path }: Source): string => resolve(dirname(path));

function holdsEvent({ path }: Source): boolean {
  try {
    return isOpenHandsEvent(parse(readFileSync(path, 'utf8').trim()));
  } catch {
    // What is wrong with it is told when it is read.
    return false;
  }
}

/** Makes one source of each conversation's files. Older versions keep a second copy of the events, in pages. */
export function withEventsJoined(sources: Source[], onCopy: (path: string) => void): Source[] {
  const folders = new Map<string, Source[]>();
  for (const source of sources.filter((source) => numberOf(source) >= 0)) {
    const files = folders.get(folderOf(source)) ?? [];
    files.push(source);
    folders.set(folderOf(source), files);
  }
  for (const [folder, files] of folders)
    if (!files.slice(0, FILES_ASKED).some(holdsEvent)) folders.delete(folder);

  return sources.flatMap((source) => {
    const folder = folderOf(source);
    if (!source.isNamed && basename(folder) === 'event_cache' && folders.has(join(folder, '..', 'events'))) {
      onCopy(source.path);
      return [];
    }
    const files = numberOf(source) >= 0 ? folders.get(folder) : undefined;
    if (!files) return source;
    if (source !== files[0]) return [];
    return {
      path: dirname(source.path),
      parts: files.toSorted((a, b) => numberOf(a) - numberOf(b)).map(({ path }) => path),
      bytes: files.reduce((sum, { bytes = 0 }) => sum + bytes, 0),
      isNamed: files.some(({ isNamed }) => isNamed),
    };
  });
}
