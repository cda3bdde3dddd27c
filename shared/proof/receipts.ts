import type { Evidence } from '../protocol/todos';
import { hash, type Key, normalPath } from '../guard/keys';
import { emptyMemory, type Memory, recall, remember } from '../guard/memory';
import { preview } from '../guard/words';

const REMEMBERED = 2000;
const OFFERED = 4;

/** A receipt for each write and command that the host saw. Nothing that the model says is in it. */
export interface Ledger {
  /** Whether each command's latest run succeeded. */
  commands: Memory<boolean>;
  paths: Memory<true>;
  /** The latest good receipts, in words. */
  latest: string[];
  /** How many calls have changed the workspace. */
  writes: number;
}

export const emptyLedger = (): Ledger => ({
  commands: emptyMemory(),
  paths: emptyMemory(),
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
  for (const each of commands) remember(ledger.commands, commandKey(each), succeeded, REMEMBERED);
  if (succeeded) offer(ledger, commandReceipt(command));
  else ledger.latest = ledger.latest.filter((receipt) => !commands.map(commandReceipt).includes(receipt));
}

export function recordWrite(ledger: Ledger, paths: readonly string[]): void {
  if (paths.length > 0) ledger.writes++;
  for (const path of paths) remember(ledger.paths, hash(normalPath(path)), true, REMEMBERED);
  for (const path of paths.slice(-OFFERED)) offer(ledger, writeReceipt(path));
}

export type Confirmation = { receipt: string } | { problem: string };

/** All the evidence that is given must hold. */
export function confirm(ledger: Ledger, { command, path }: Evidence): Confirmation {
  const receipts: string[] = [];
  if (command) {
    const succeeded = recall(ledger.commands, commandKey(command));
    if (!succeeded)
      return {
        problem: `\`${preview(command)}\` ${succeeded === false ? 'failed when it last ran' : 'has not been run'}`,
      };
    receipts.push(commandReceipt(command));
  }
  if (path) {
    if (!recall(ledger.paths, hash(normalPath(path))))
      return { problem: `${preview(path)} has not been written` };
    receipts.push(writeReceipt(path));
  }
  return receipts.length > 0
    ? { receipt: receipts.join(' and ') }
    : { problem: 'evidence needs a command or a path' };
}

export function receiptsOnFile({ latest }: Ledger): string {
  return latest.length > 0 ? `Receipts so far: ${latest.join('; ')}.` : 'There are no receipts yet.';
}
