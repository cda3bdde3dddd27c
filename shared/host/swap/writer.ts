// Who wrote to a swapped file. The system does not say, so the content must. A wrong guess only
// decides which version stays in place and where the other goes: both are always kept.

/** Programs write these, and people do not. */
const GENERATED = /(\.(snap|ambr|lock|sum)|-lock\.\w+)$/;
/** What formatters add, drop and exchange. */
const LAYOUT = /[\s'"`,;()]/g;

/** `editor` is a person who still had our version open. */
type Writer = 'check' | 'editor' | 'unknown';

export function writerOf(
  path: string,
  versions: Record<'ours' | 'tried' | 'theirs', string | undefined>,
): Writer {
  const { ours, tried, theirs } = versions;
  if (GENERATED.test(path)) return 'check';
  if (theirs === undefined) return 'unknown';
  if (theirs.replace(LAYOUT, '') === tried?.replace(LAYOUT, '')) return 'check';
  const linesOf = (text = ''): Set<string> =>
    new Set(
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    );
  const [inOurs, inTried, inTheirs] = [linesOf(ours), linesOf(tried), linesOf(theirs)];
  const telling = [...inOurs, ...inTried].filter((line) => inOurs.has(line) !== inTried.has(line));
  const likeOurs = telling.filter((line) => inTheirs.has(line) === inOurs.has(line));
  const hasOurLines = inOurs.size > 0 && [...inOurs].some((line) => inTheirs.has(line));
  return hasOurLines && likeOurs.length > telling.length / 2 ? 'editor' : 'unknown';
}
