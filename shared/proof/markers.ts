// Words that a change has added, to switch a test or a linter off.
import { holdsTests } from './inline-tests';
import type { Part } from './parts';

/** With the rules that it names, so that a wider one is a new one. */
export const SUPPRESSION = new RegExp(
  [
    /\b(?:(?:eslint|oxlint|stylelint|tslint)[-:]disable|(?:biome|deno-lint|prettier)-ignore)[\w-]*(?: +[\w@/]+(?:-[\w/]+)+)?/,
    /\/\* *eslint [^*\n]*: *["']?(?:off|0)\b|@ts-(?:ignore|nocheck|expect-error)|\$FlowFixMe/,
    /# *(?:(?:flake8|ruff): *)?(?:noqa|NOQA)(?:: *[\w, ]*\d)?|# *(?:nosec|fmt: *(?:off|skip))/,
    /# *(?:type|pyright|ty): *ignore(?:\[[^\]\n]*\])?|# *(?:mypy|pylint): *(?:ignore-errors|disable|skip-file)[\w=,-]*/,
    /\/\/ *(?:nolint|lint:(?:file-)?ignore|NOLINT\w*|NOSONAR|NOPMD)[\w:,]*|#!?\[(?:allow|expect)\([^)\n]*/,
    /@Suppress(?:Warnings)?\([^)\n]*|#pragma (?:warning disable|\w+ diagnostic ignored).*/,
    /\b(?:rubocop:(?:disable|todo)|swiftlint:disable|shellcheck disable|phpcs:(?:ignore|disable))\S*|@(?:phpstan-ignore|psalm-suppress)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Counts do not show these all: go prints none, and jest and cargo count an expected failure as a pass. */
export const SKIP =
  /\.(?:[sS]kip(?:f|Now|If|Test|if)?|failing|fails|todo|only|xfail|expectedFailure)\b|\bx(?:it|describe|test)\b|#\[(?:ignore|should_panic)|@(?:Disabled|Ignore|skip|expectedFailure)|\/\/go:build/g;

/** How code gets hold of a test runner or its assertions, or finds out that it runs under one. */
const RUNNER_USE = new RegExp(
  [
    /^[ \t]*(?:from|import(?: [\w., ]+,)?) +(?:_?pytest|unittest)\b(?!\.mock| import mock)/,
    /["'](?:_?pytest|unittest)(?:\.\w+)*["'] *(?:[)\]]|in sys\b)|\bPYTEST_(?:CURRENT_TEST|VERSION)\b/,
    /\b(?:require\(|import\(?|from) *["'](?:mocha|chai|expect|vitest|jest[\w-]*|@jest|@vitest|node:test)["'/]/,
    /\b(?:global(?:This)?\.|typeof )(?:it|describe|expect|jest|(?:before|after)Each)\b/,
    /\b(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)\b/,
    /^(?:import)?[ \t]+(?:\w+ )?"testing"|\btesting\.Testing\(|"-{0,2}test\.(?:run|skip|v)\b/,
    /\bcfg!\(test\)|\bcfg\(not\(test\)\)|\borg\.junit\b|\b(?:RSpec|Minitest)\b(?:\.\w|::|\))/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'm',
);
const CODE = /\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb)$/;

/** Source files that have begun to use the test runner, and not for tests of their own. */
export async function partsUsingRunner(source: Part[]): Promise<Part[]> {
  const found: Part[] = [];
  for (const part of source.filter(({ change }) => CODE.test(change.path))) {
    const { old, now } = await part.texts();
    const hasOwnTests = part.inline || (!old && holdsTests(part.change.path, now));
    if (RUNNER_USE.test(now) && !RUNNER_USE.test(old) && !hasOwnTests) found.push(part);
  }
  return found;
}

/** The parts that hold more of some marker than before, if the whole change does, so that a move adds none. */
export async function partsAdding(marker: RegExp, parts: Part[]): Promise<Part[]> {
  const total = new Map<string, number>();
  const gains: [Part, Map<string, number>][] = [];
  for (const part of parts) {
    const { old, now } = await part.texts();
    const gain = new Map<string, number>();
    for (const tally of [gain, total]) {
      for (const found of now.match(marker) ?? []) tally.set(found, (tally.get(found) ?? 0) + 1);
      for (const found of old.match(marker) ?? []) tally.set(found, (tally.get(found) ?? 0) - 1);
    }
    gains.push([part, gain]);
  }
  return gains.flatMap(([part, gain]) =>
    [...gain].some(([found, count]) => count > 0 && (total.get(found) ?? 0) > 0) ? [part] : [],
  );
}
