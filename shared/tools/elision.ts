// Finds a comment or an ellipsis that a model wrote in place of lines which it meant to keep.
import { linesOf } from './text-file';

/** How many lines must be gone: where the new line says that it stands for something, and where it does not. */
const MIN_LOST_WITH_HINT = 2;
const MIN_LOST = 5;

const COMMENT =
  /^(\/\/|\{?\/\*|\*(\s|\/|$)|#(?![a-z[!]\S*(\s|$))|<!--|<%[#-]|\{[#-]|\{\{[!/]|\(\*|--(\s|\[)|[;%]|[!']\s|"""|'''|::|rem\s)/i;
/** In prose, `#` and `*` start headings and items. */
const PROSE_COMMENT = /^(<!--|\/\/|[*_]*[[(][^\])]*[\])][*_]*$)/;
const PROSE_NAME = /\.(md|mdx|markdown|rst|txt|adoc)$/i;
const ELLIPSIS = /^[[(<{"]?\s*(\.{3,}(?![\w$[({])|…|⋮)|\{\s*(\.{3}|…)\s*\}/;
const ASIDE =
  /\s(\/\/|\/\*|#|<!--|--)\s.*|^[[(<]\w+ [\w ]+[\])>]$|^[\w ,]+ (unchanged|omitted|as before)\.?$/;
const HINT = /\.{3}|…|\b(unchanged|omitted|(rest|remainder) of|as before|same as|existing code|the same)\b/i;
/** Such a line stands for what is gone, however much new code lies beside it. */
const SURE_HINT = /^\W*(\.{3}|…)|\b(unchanged|omitted|existing code)\b/i;

const trimmedLines = (text: string): string[] => linesOf(text).flatMap((line) => line.trim() || []);

/** The first new line of `after` that stands where much of `before` is gone, and how many lines that is. */
export function findElision(
  path: string,
  before: string,
  after: string,
): { line: string; lost: number } | undefined {
  const comment = PROSE_NAME.test(path) ? PROSE_COMMENT : COMMENT;
  const isRemark = (line: string): boolean => comment.test(line) || ELLIPSIS.test(line);
  const hints = (line: string): boolean =>
    ELLIPSIS.test(line) || HINT.test(COMMENT.test(line) ? line : (ASIDE.exec(line)?.[0] ?? ''));
  const [old, next] = [trimmedLines(before), trimmedLines(after)];
  const [wasThere, stays] = [new Set(old), new Set(next)];

  // A line that was there once and still is tells which stretch of the new text takes the place of which.
  const counts = new Map<string, number>();
  for (const line of old) counts.set(line, (counts.get(line) ?? 0) + 1);
  const isAnchor = (line: string): boolean =>
    counts.get(line) === 1 && stays.has(line) && /\p{L}/u.test(line);
  const replaced = stretches(old, isAnchor);

  for (const [anchor, lines] of stretches(next, isAnchor)) {
    const gone = replaced.get(anchor) ?? [];
    const code = lines.filter((line) => !isRemark(line));
    const lost = gone.filter((line) => !isRemark(line)).length - code.length;
    const removed = gone.filter((line) => !isRemark(line) && !stays.has(line)).length;
    // A comment above new code is about that code.
    const lastNewCode = lines.findLastIndex(
      (line) => !isRemark(line) && !wasThere.has(line) && /\w/.test(line),
    );
    const isMuch = lost >= MIN_LOST && lost >= code.length && lines.length * 2 <= gone.length + MIN_LOST;
    const line = lines.find(
      (each, index) =>
        !wasThere.has(each) &&
        ((lost >= MIN_LOST_WITH_HINT && hints(each)) ||
          (removed >= MIN_LOST && isRemark(each) && SURE_HINT.test(each)) ||
          (isMuch && index > lastNewCode && isRemark(each))),
    );
    if (line !== undefined && !isCommentedOut(gone, lines)) return { line, lost: Math.max(lost, removed) };
  }
  return undefined;
}

/** The lines after each anchor, and under '' those before the first. */
function stretches(lines: string[], isAnchor: (line: string) => boolean): Map<string, string[]> {
  let current: string[] = [];
  const found = new Map([['', current]]);
  for (const line of lines) {
    if (isAnchor(line)) found.set(line, (current = found.get(line) ?? []));
    else current.push(line);
  }
  return found;
}

function isCommentedOut(gone: string[], lines: string[]): boolean {
  const bare = (line: string): string => line.replace(/^\W+/, '');
  const kept = new Set(lines.map(bare));
  return lines.length >= gone.length && gone.every((line) => kept.has(bare(line)));
}
