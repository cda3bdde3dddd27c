import { codeOf, messageOf } from './errors';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is no folder',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** Why a file could not be read or written, for a message that names the file already. */
export const causeOf = (error: unknown): string => CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
