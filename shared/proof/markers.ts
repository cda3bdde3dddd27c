// Words that a change has added, to switch a test or a linter off. They are counted over all files, so a move adds none.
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

/** The parts that hold more of some marker than before, if the whole change does. */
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
