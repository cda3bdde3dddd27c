export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function tokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function percent(part: number, whole: number): string {
  return whole > 0 ? `${Math.round((100 * part) / whole)}%` : '–';
}

/** The start of a text, never ending in half a character. */
export function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** A name from the protocol, such as `error_stuck` or `wrap_up`, as people say it. */
export const spoken = (name: string): string => name.replace(/^error_/, '').replaceAll('_', ' ');

/** A step of the guard. In a replay it was never taken. */
export function actionName(action: string, isReplay = false): string {
  if (isReplay) return `would ${spoken(action)}`;
  return action === 'rescue' ? 'fresh start' : spoken(action);
}

export const folderName = (path: string): string => path.split(/[\\/]/).at(-1) ?? '';

// eslint-disable-next-line no-control-regex -- escape sequences are the subject
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?/g;

/** Without a terminal's colour codes and other escape sequences. */
export const uncoloured = (text: string): string => text.replace(ESCAPE, '');

const ATTACHMENT = /(?:^|\n\n)Attached (?:file|selection|problems): (.*)\n```/;

/** The person's own words in a message, or else the name of what they attached. The message may be cut short. */
export function titleOf(message: string): string {
  const attached = ATTACHMENT.exec(message);
  return uncoloured(message.slice(0, attached?.index).trim() || (attached?.[1] ?? ''));
}
