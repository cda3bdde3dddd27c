import { fenced } from './fence';

/** A piece of context as it stands in a message's text. */
export interface Attached {
  kind: 'file' | 'selection' | 'problems';
  label: string;
  text: string;
}

export const MAX_ATTACHMENTS = 20;
export const MAX_ATTACHMENT_CHARS = 100_000;
const MAX_MESSAGE_CHARS = 300_000;

const BLOCK = /(?:^|\n\n)Attached (file|selection|problems): (.*)\n(`{3,})\n([^]*?)\n\3(?=\n\n|$)/g;

function refuseOver(limit: number, length: number, name: string): void {
  if (length <= limit) return;
  const [has, most] = [length, limit].map((count) => count.toLocaleString('en-US'));
  throw new Error(`${name} has ${String(has)} characters; the limit is ${String(most)}.`);
}

export function checkSize({ label, text }: Attached): void {
  refuseOver(MAX_ATTACHMENT_CHARS, text.length, label);
}

/** The message as the model gets it. Throws past a limit: what is cut silently misleads. */
export function withAttachments(words: string, attached: Attached[]): string {
  attached.forEach(checkSize);
  const blocks = attached.map(
    ({ kind, label, text }) => `Attached ${kind}: ${label.replace(/\s/g, ' ')}\n${fenced(text)}`,
  );
  const message = [words, ...blocks].filter(Boolean).join('\n\n');
  refuseOver(MAX_MESSAGE_CHARS, message.length, 'With its attachments, the message');
  return message;
}

export function splitAttachments(message: string): { text: string; attached: Attached[] } {
  const attached: Attached[] = [];
  const text = message.replace(BLOCK, (_, kind: Attached['kind'], label: string, _fence, text: string) => {
    attached.push({ kind, label, text });
    return '';
  });
  return { text, attached };
}
