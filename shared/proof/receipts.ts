import type { Evidence } from '../protocol/todos';
import { hash, type Key, normalPath } from '../guard/keys';
import { emptyMemory, type Memory, recall, remember } from '../guard/memory';
import { preview } from '../guard/words';

const REMEMBERED = 2000;
const OFFERED = 4;

/** A receipt for each write and command that the host saw. Nothing that the model says is in it. */
export interface Ledger {
  /** When each command last ran, or false if it failed then. */
  commands: Memory<number | false>;
  /** When each file was last written. */
  paths: Memory<number>;
  /** Goes up with each record, and is never 0. */
  time: number;
  /** The latest good receipts, in words. */
  latest: string[];
  /** How many calls have changed the workspace. */
  writes: number;
}

export const emptyLedger = (): Ledger => ({
  commands: emptyMemory(),
  paths: emptyMemory(),
  time: 1,
  latest: [],
  writes: 0,
});

const commandKey = (command: string): Key => hash(command.trim().replace(/\s+/g, ' '));
const commandReceipt = (command: string): string => `\`${preview(command, 120)}\` succeeded`;
const writeReceipt = (path: string): string => `${preview(path, 120)} was written`;

function offer(ledger: Ledger, receipt: string): void {
  ledger.latest = [...ledger.latest.filter((other) => other !== receipt), receipt].slice(-OFFERED);
}

export function recordCommand(ledger: Ledger, command: string, succeeded: boolean): void {
  // Only in a plain chain of && does the success of the whole prove that of each part. Its failure takes that back.
  const vouches = succeeded || recall(ledger.commands, commandKey(command));
  const parts = vouches && !/\|\||[;\n'"`(#]/.test(command) ? command.split('&&') : [];
  const commands = [command, ...parts.map((part) => part.trim())];
  const time = ledger.time++;
  for (const each of commands) remember(ledger.commands, commandKey(each), succeeded && time, REMEMBERED);
  if (succeeded) offer(ledger, commandReceipt(command));
  else ledger.latest = ledger.latest.filter((receipt) => !commands.map(commandReceipt).includes(receipt));
}

export function recordWrite(ledger: Ledger, paths: readonly string[]): void {
  if (paths.length > 0) ledger.writes++;
  const time = ledger.time++;
  for (const path of paths) remember(ledger.paths, hash(normalPath(path)), time, REMEMBERED);
  for (const path of paths.slice(-OFFERED)) offer(ledger, writeReceipt(path));
}

export type Confirmation = { receipt: string } | { problem: string };

/** All the evidence that is given must hold, and be no older than `since`. */
export function confirm(ledger: Ledger, { command, path }: Evidence, since = 0): Confirmation {
  const receipts: string[] = [];
  if (command) {
    const time = recall(ledger.commands, commandKey(command));
    if (!time)
      return {
        problem: `\`${preview(command)}\` ${time === false ? 'failed when it last ran' : 'has not been run'}`,
      };
    if (time < since) return { problem: `\`${preview(command)}\` has not run since the item was added` };
    receipts.push(commandReceipt(command));
  }
  if (path) {
    const time = recall(ledger.paths, hash(normalPath(path)));
    if (!time) return { problem: `${preview(path)} has not been written` };
    if (time < since) return { problem: `${preview(path)} has not been written since the item was added` };
    receipts.push(writeReceipt(path));
  }
  return receipts.length > 0
    ? { receipt: receipts.join(' and ') }
    : { problem: 'evidence needs a command or a path' };
}

export function receiptsOnFile({ latest }: Ledger): string {
  return latest.length > 0 ? `Receipts so far: ${latest.join('; ')}.` : 'There are no receipts yet.';
}
