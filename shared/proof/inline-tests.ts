// Tests that live inside a source file. Rust's closing test module can be parted from the source; others cannot.

const RUST_MODULE = /^#\[cfg\(test\)\]\s+(?:#\[.*\s+)*(?:pub )?mod \w+ \{/m;
const HOLDS_TESTS: [file: RegExp, sign: RegExp][] = [
  [/\.rs$/, /#\[(?:\w+::)*test\b|^\s*\/\/[/!] ```/m],
  [/\.(?:py|exs?)$/, /^\s*(?:>>>|iex>) |^\s*def test_|\bunittest\.TestCase\b/m],
  [/\.[cm]?[jt]sx?$/, /\bimport\.meta\.vitest\b/],
  [/\.(?:zig|d)$/, /^\s*(?:test "|unittest\b)/m],
];
/** A doctest's expected value stands on the line after its prompt. */
const TEST_LINE =
  /^.*(?:\bassert|\bexpect\b|#\[(?:test|ignore|should_panic)|```|\b(?:it|test|describe)(?:\.\w+)?\().*|^[ \t]*(?:>>>|iex>) .*(?:\n(?![ \t]*(?:>>>|iex>|"""|''')).*)?/gm;

export const holdsTests = (path: string, text: string): boolean =>
  HOLDS_TESTS.some(([file, sign]) => file.test(path) && sign.test(text));

export const mayHoldTests = (path: string): boolean => HOLDS_TESTS.some(([file]) => file.test(path));

/** A file's source, and the test module that ends it, if any. */
export function parted(path: string, text: string): { source: string; tests: string } {
  const start = path.endsWith('.rs') ? (RUST_MODULE.exec(text)?.index ?? text.length) : text.length;
  const tests = text.slice(start);
  const isLast = tests.search(/^\}/m) === tests.trimEnd().length - 1;
  return isLast ? { source: text.slice(0, start), tests } : { source: text, tests: '' };
}

/** What a change did to the tests inside a source text, going by the lines that look like a test's. */
export function inlineChange(path: string, old: string, now: string): 'edited' | 'added' | undefined {
  if (!holdsTests(path, old) && !holdsTests(path, now)) return undefined;
  const linesOf = (text: string): Set<string> => new Set(text.match(TEST_LINE)?.map((line) => line.trim()));
  const [before, after] = [linesOf(old), linesOf(now)];
  if ([...before].some((line) => !after.has(line))) return 'edited';
  return after.size > before.size ? 'added' : undefined;
}
