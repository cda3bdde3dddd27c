/** A notification makes `[label](command:...)` a link, and a message may quote a checkout's text. */
export function inert(message: string): string {
  return message.replaceAll('](', '] (');
}
