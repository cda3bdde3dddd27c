import { createHash } from 'node:crypto';

/** The longest tool name that every provider takes. */
const MAX_NAME = 64;
/** Leaves the server's name whole in a shortened name, so that a rule on the server still covers it. */
export const MAX_SERVER_NAME = 40;

/** A name that providers accept and that is not yet in `taken`, to which it is added. */
export function claimName(server: string, tool: string, taken: Set<string>): string {
  const plain = `mcp__${server}__${tool.replace(/[^\w-]/g, '_')}`;
  let name = plain;
  for (let attempt = 0; name.length > MAX_NAME || taken.has(name); attempt++) {
    const mark = createHash('sha256').update(`${attempt} ${server} ${tool}`).digest('hex').slice(0, 6);
    name = `${plain.slice(0, MAX_NAME - mark.length - 1)}_${mark}`;
  }
  taken.add(name);
  return name;
}
