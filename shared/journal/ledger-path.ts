import { join } from 'node:path';
import { JOURNAL_EXTENSION } from './format';

/** Where a session's keeps, undos and redos are written down. It is pruned with the session's journal. */
export const ledgerPath = (home: string, id: string): string => join(home, 'undo', id + JOURNAL_EXTENSION);
