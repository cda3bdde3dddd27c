// Edits that undo each other. The `modify` of jsonc-parser would reformat the lines beside a change.
import { applyEdits, type Edit, type Node, visit } from 'jsonc-parser';

const BLANKS_AND_COMMENTS = /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*/;

const endOf = ({ offset, length }: Node): number => offset + length;
const insertion = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const deletion = (offset: number, end: number): Edit => ({ offset, length: end - offset, content: '' });
const endOfTextBefore = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length;

export const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? '\n';

export function commentsIn(text: string, node: Node): number {
  let count = 0;
  visit(text, {
    onComment: (offset) => void (count += Number(offset > node.offset && offset < endOf(node))),
  });
  return count;
}

function commaAfter(text: string, node: Node): number | undefined {
  const next = endOf(node) + (BLANKS_AND_COMMENTS.exec(text.slice(endOf(node)))?.[0].length ?? 0);
  return text[next] === ',' ? next : undefined;
}

/** Adds `value` at the end of an array or, under `key`, of an object, laid out like the text around it. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const at = endOfTextBefore(text, close);
  const breaksBeforeClose = /[\r\n]/.test(text.slice(at, close));
  const isInline = last !== undefined && !breaksBeforeClose;
  const step = isInline ? '' : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', parent.offset) + 1))?.[0] ?? '';
  const newLine = lineEndOf(text) + margin;
  const member = (key ? `${JSON.stringify(key)}: ` : '') + JSON.stringify(value, null, step);
  const laidOut = isInline ? member : `\n${member}`.replaceAll('\n', newLine + step);
  if (!last) return applyEdits(text, [insertion(at, breaksBeforeClose ? laidOut : laidOut + newLine)]);
  if (commaAfter(text, last) !== undefined) return applyEdits(text, [insertion(at, `${laidOut},`)]);
  return applyEdits(text, [insertion(endOf(last), ','), insertion(at, laidOut)]);
}

/** Takes a property out of its object, or an item out of its array, with its comma. Comments beside it stay. */
export function remove(text: string, member: Node): string {
  const { parent = member } = member;
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const before = endOfTextBefore(text, member.offset);
  const after = text.slice(endOf(member), endOf(parent));
  if (before === parent.offset + 1 && /^[\s,]*[\]}]$/.test(after))
    return applyEdits(text, [deletion(before, endOf(parent) - 1)]);
  // Otherwise the rest of its line might join a comment on the line above.
  const start = /^,?[ \t]*[\r\n]/.test(after) ? before : member.offset;
  const commas = comma === undefined ? [] : [deletion(comma, comma + 1)];
  return applyEdits(text, [deletion(start, endOf(member)), ...commas]);
}

export function replace(text: string, { offset, length }: Node, value: unknown): string {
  return applyEdits(text, [{ offset, length, content: JSON.stringify(value) }]);
}
