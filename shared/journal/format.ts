import { join } from 'node:path';

/**
 * A journal is JSON Lines. The first line is `{"type":"journal","version":N}`; each later one is an event
 * with an `id`, the id of its `parent` (0 for none) and `at`, the time in milliseconds.
 */
export const JOURNAL_VERSION = 1;

export const sessionsFolder = (home: string): string => join(home, 'sessions');
export const journalPath = (home: string, id: string): string => join(sessionsFolder(home), `${id}.jsonl`);
