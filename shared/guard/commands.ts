// What a command line gives away without being run or fully parsed.
import type { Call } from './types';

const partsOf = (command: string): string[] =>
  command
    .replace(/'[^']*'|"[^"]*"|\d?>&\d|\\./g, '')
    .split(/[|&;\n]+/)
    .filter((part) => part.trim() && !part.trim().startsWith('#'));

/** Programs whose exit code 1 is an answer ("no match", "they differ", "not installed"). */
const PROBE = /^\s*(?:!\s*)?(?:git\s+)?(?:[efzp]?grep|rg|diff|cmp|test|\[\[?|which|command -v)(?:\s|$)/;

export function endsInProbe(command: string): boolean {
  return PROBE.test(partsOf(command).at(-1) ?? '');
}

const LOOKERS =
  /^\s*(?:cat|head|tail|less|sed|awk|[efz]?grep|rg|find|ls|tree|wc|echo|printf|pwd|cd|which|type|file|stat|du|df|ps|sort|uniq|cut|tr|diff|cmp|test|\[|true|:|sleep|date|env|nl|od|xxd|strings|jq|curl|wget|git (?:status|log|diff|show|grep|ls-files|blame))(?:\s|$)/;
/** With one of these curl sends something, or measures. */
const CURL_ACTS = /\bcurl\b.*(?: -[a-zA-Z]*[dFT]\b| --(?:data|json|form)|POST|PUT|PATCH|DELETE|%\{time_)/;
const LOOKING_TOOL =
  /(?:^|[_.-])(?:get|list|search|find|read|query|fetch|view|show|browse)|^(?:agent|task|web)/i;

/** Whether a call plainly changes nothing. Its result alone can then be progress. */
export function onlyLooks({ role, tool, command }: Call): boolean {
  if (command === undefined) return role !== 'other' || LOOKING_TOOL.test(tool);
  return partsOf(command).every((part) => LOOKERS.test(part)) && !CURL_ACTS.test(command);
}

const REDIRECTS = /^[^\n]*(?:^|[^\d&>=\n-])>>?\s*(?!\/dev\/)[\w/.'"$~]/;
const EDITS =
  /\b(?:sed -[a-zE]*i|perl -\w*i|tee|patch|apply_patch|git apply)\b|^(?:edit|create|insert|str_replace_editor(?! +view))\s|\.write(?:_text|FileSync)?\(/;

/** For hosts that cannot say what changed. */
export function looksLikeWrite(command: string): boolean {
  return REDIRECTS.test(command) || EDITS.test(command);
}

const FILE_PROGRAM =
  /^\s*(?:sudo |xargs )?(?:rm|rmdir|mv|cp|ln|touch|mkdir|chmod|truncate|tee|patch|apply_patch|git (?:apply|rm|mv|restore)|(?:sed|perl)(?: -\w+)* (?:-[a-zA-Z]*i|--in-place)\S*)(?:\s|$)|\s--(?:write|fix)(?:\s|$)/;
const WRITING_SCRIPT = /(?<!std(?:out|err))\.write(?:_text|File|FileSync)?\(|\bwriteFileSync\(/;

/** Whether changing files is what a command is for. The > of `awk '$1 > 5'` redirects nothing, and `grep patch` patches nothing. */
export function changesFiles(command: string): boolean {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, 'text');
  return (
    REDIRECTS.test(unquoted) ||
    WRITING_SCRIPT.test(command) ||
    partsOf(unquoted).some((part) => FILE_PROGRAM.test(part))
  );
}

const LAUNCHER =
  /^(?:-.*|\w+=.*|\d+s?|(?:.*\/)?(?:timeout|time|env|(?:ba)?sh|python[\d.]*|node|deno|bun|ruby|php|npx|npm|pnpm|yarn|uv|poetry|bundle|run|exec|make|just|rake|cargo|go|mvnw?|gradlew?|dotnet|mix|swift|bazel|manage\.py))$/;
const TEST_PROGRAM =
  /(?:^|[/_.:-])(?:(?:py|unit|vi|c|run|next)?tests?|r?spec|jest|mocha|tox|phpunit|bats)(?:$|[_.:-])/;

/** Whether a command runs tests, by the name of the program, script or target that it starts. */
export function runsTests(command: string): boolean {
  return partsOf(command).some((part) => {
    const words = part.trim().split(/\s+/);
    const started = words.find((word) => word === '--test' || !LAUNCHER.test(word)) ?? '';
    return words[0] !== 'test' && TEST_PROGRAM.test(started);
  });
}

/** Of `sed -i … && npm test`, the part that checks. */
export const lastCommand = (line: string): string =>
  line
    .split(/&&|[;\n]/)
    .at(-1)
    ?.trim() ?? line;

/** The file that such a command seems to write. */
export const writtenPath = (command: string): string =>
  /^[^\n]*?(?:>>?|\btee|-i\b.*\s)\s*['"]?([\w./-]+)/.exec(command.slice(0, 500))?.[1] ?? '';

const SLEEP = /(?:^|[;&|(\n]|\b(?:do|then))\s*sleep\s+(\d+(?:\.\d+)?)([mh]?)/g;
const UNITS: Partial<Record<string, number>> = { m: 60, h: 3600 };

export function secondsSlept(command: string): number {
  if (!command.includes('sleep')) return 0;
  return [...command.matchAll(SLEEP)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 1),
    0,
  );
}
