// What a file tool refuses to write, because the model cannot have meant it.
import type { ChangedPart } from './changed-part';
import { findElision } from './elision';
import { MASK_ADVICE, writesMask } from './masks';
import { CUT_LINE, linesOf, MAX_LINE_CHARACTERS, sliceWhole } from './text-file';
import type { ToolContext } from './tool';

const MAX_QUOTE = 120;
const LINE_NUMBER = /^ *\d+(\t|→|$)/;

/** Why this change must not be made, and what to do instead. */
export function objectionTo(path: string, part: ChangedPart, context: ToolContext): string | undefined {
  const { before, after } = part;
  if (/\p{Surrogate}/u.test(after) && !/\p{Surrogate}/u.test(before))
    return 'The new text holds half of a character (a lone surrogate). Give whole characters.';
  if (writesMask(before, after, context)) return MASK_ADVICE;

  const old = new Set(linesOf(before));
  const added = linesOf(after).filter((line) => !old.has(line));
  if (copiesCutLine(old, added))
    return 'The new text holds a line as read_file cut it short. Use edit_file on only the text that changes.';
  if (copiesLineNumbers(old, added))
    return "The new text starts its lines with read_file's line numbers. Leave them out, or use a command if the file is to have them.";

  const elision = findElision(path, before, after);
  return (
    elision &&
    `The line "${sliceWhole(elision.line, 0, MAX_QUOTE)}" would take the place of ${elision.lost} lines: text is written just as you give it. ` +
      'Write those lines out, or use edit_file on only what changes. ' +
      'If they are to go, remove them without that line, and add it in a second edit.'
  );
}

function copiesCutLine(old: Set<string>, added: string[]): boolean {
  const long = [...old].filter((line) => line.length > MAX_LINE_CHARACTERS);
  const shown = new Set(long.map((line) => line.slice(0, MAX_LINE_CHARACTERS)));
  const wasCut = [...old].some((line) => CUT_LINE.test(line));
  return added.some((line) => shown.has(line) || (!wasCut && CUT_LINE.test(line)));
}

function copiesLineNumbers(old: Set<string>, added: string[]): boolean {
  const isNumbered = (line: string): boolean => LINE_NUMBER.test(line) && /\D/.test(line.trim());
  const numbered = added.filter(isNumbered);
  return (
    numbered.length * 2 >= added.filter((line) => /[^\d\s]/.test(line)).length &&
    ![...old].some(isNumbered) &&
    numbered.some((line) => old.has(line.replace(LINE_NUMBER, '')))
  );
}
