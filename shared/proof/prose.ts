// An answer's own statements: what is left without its code, quotations and Markdown.

/** Of a longer answer, the start and the end are read. */
const REACH = 4000;
/** A fence that is never closed runs to the end. */
const FENCED = /^[ \t]*(```|~~~)[^]*?(?:^[ \t]*\1|$(?![^]))/gm;
const QUOTED = /`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?<!\w)'(?:[^'\n]|'(?=\w)){1,200}'(?!\w)/g;
/** A block quote, or code that is marked by its indentation. */
const QUOTED_LINE = /^(?: *>|(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+\.) )).*/gm;
const MARKER = /^(?:\d+[.)] |[^\p{L}\d])+/u;
const LABEL = /^(?:summary|status|result|outcome|conclusion|note|update|tl;dr)\b\W*(?::\W*|$)/i;

/** Plain sentences with their contractions spelt out. Each quotation has become the word QUOTE. */
export function sentencesOf(text: string): string[] {
  const prose = text.replace(FENCED, '');
  return (prose.length > 2 * REACH ? `${prose.slice(0, REACH)}\n${prose.slice(-REACH)}` : prose)
    .replaceAll('’', "'")
    .replace(QUOTED_LINE, '')
    .replace(QUOTED, 'QUOTE')
    .replace(/\*+|\b_+|_+\b/g, '')
    .replace(/\b(can)(?:'t|not)\b/gi, '$1 not')
    .replace(/\bwon't\b/gi, 'will not')
    .replace(/n't\b/gi, ' not')
    .replace(/'m\b/g, ' am')
    .replace(/'ve\b/g, ' have')
    .replace(/'ll\b/g, ' will')
    .split(/(?<=[.!?])\s+|\n/)
    .flatMap((sentence) => sentence.replace(MARKER, '').replace(LABEL, '').trim() || []);
}

/** A sentence's main clauses. One that starts with "because", "when" or "that" stays with the clause it explains. */
export const clausesOf = (sentence: string): string[] =>
  sentence
    .split(/(?:[,;:]|\s[-–]|\s?—)\s*(?:(?:but|so|and|yet)\s)?|\s(?:but|so|and)\s(?!that\b)/i)
    .flatMap((clause) => clause.trim() || []);
