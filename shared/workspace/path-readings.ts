// What the author of a path pattern may have meant by it.
const PARENTHESES = /\\.|[()]/gs;
const BRACKETS = /\\.|[()[\]!+@|]/gs;
const ALL_BUT_STARS = /\\.|[()[\]!+@|{}?]/gs;

const escaping = (signs: RegExp, pattern: string): string =>
  pattern.replace(signs, (sign) => (sign.length > 1 ? sign : `\\${sign}`));

/** With parentheses and brackets as part of a name, as in `app/(auth)/[id]`. */
export function literalReading(pattern: string): string {
  return escaping(BRACKETS, pattern);
}

/** For a pattern that forbids, where covering too little is the worse mistake. */
export function everyReading(pattern: string): string[] {
  const readings = [pattern, pattern.replaceAll('\\', '/')]
    .flatMap((text) => [text, ...fromElsewhere(text)])
    .flatMap((text) => [
      text,
      ...[PARENTHESES, BRACKETS, ALL_BUT_STARS].map((signs) => escaping(signs, text)),
    ]);
  return [...new Set(readings)];
}

/** As in .gitignore and Claude Code's rules, one leading slash is the workspace, and a bare name is at any depth. */
function fromElsewhere(pattern: string): string[] {
  if (/^\/[^/]/.test(pattern)) return [`.${pattern}`];
  return /^(?!(\.\.?|~)\/*$)[^/]+\/*$/.test(pattern) ? [`**/${pattern}`] : [];
}
