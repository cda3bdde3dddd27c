/** One that is never closed runs to the end, so that a long text costs linear time. */
const FENCE = /^[ \t]*(`{3}|~{3})[^`\n]*\n[^]*?(?:(^[ \t]*\1[`~]*[ \t\r]*$)|(?![^]))/gm;
const SPAN = /(?<!`)(`{1,3})(?!`).{1,500}?\1/g;

/** Blanks out Markdown's code, where a model shows its tokens instead of using them. Offsets stay. */
export function withoutCode(text: string): string {
  const blank = (code: string): string => '`'.repeat(code.length);
  return text
    .replace(FENCE, (block, _opening, closing?: string) => (closing ? blank(block) : block))
    .replace(SPAN, blank);
}

/** Whether a sentence goes on in `after`, so that the token before it was only one of its words. */
export function continuesSentence(after: string): boolean {
  return /^(?:[.,;:!?)'"”’*。，]| +[(|—–-]| +\p{Ll}+(?:[,.?](?!\S)| (?![{<])))/u.test(after);
}
