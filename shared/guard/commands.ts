// What a command line gives away without being run or fully parsed.

/** Programs whose exit code 1 is an answer ("no match", "they differ", "not installed"). */
const PROBE = /^\s*(?:!\s*)?(?:git\s+)?(?:[efzp]?grep|rg|diff|cmp|test|\[\[?|which|command -v)(?:\s|$)/;

export function endsInProbe(command: string): boolean {
  const parts = command.replace(/'[^']*'|"[^"]*"|\d?>&\d|\\./g, '').split(/[|&;\n]+/);
  return PROBE.test(parts.findLast((part) => part.trim()) ?? '');
}

const REDIRECTS = /^[^\n]*(?:^|[^\d&>=\n-])>>?\s*(?!\/dev\/)[\w/.'"$~]/;
const EDITS =
  /\b(?:sed -[a-zE]*i|perl -\w*i|tee|patch|apply_patch|git apply)\b|^(?:edit|create|insert|str_replace_editor(?! +view))\s|\.write(?:_text|FileSync)?\(/;

/** For hosts that cannot say what changed. */
export function looksLikeWrite(command: string): boolean {
  return REDIRECTS.test(command) || EDITS.test(command);
}

const SLEEP = /(?:^|[;&|(\n]|\b(?:do|then))\s*sleep\s+(\d+(?:\.\d+)?)([mh]?)/g;
const UNITS: Partial<Record<string, number>> = { m: 60, h: 3600 };

export function secondsSlept(command: string): number {
  if (!command.includes('sleep')) return 0;
  return [...command.matchAll(SLEEP)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 1),
    0,
  );
}
