// Rules that are well formed, but do not say what their author is likely to have meant.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { patternRules, type Rules } from './rules';

type Slip = [sign: RegExp, advice: string];

const ANY_SLIPS: Slip[] = [
  [/\)[\s,]+\w+\(/, 'give each rule by itself'],
  [/^!(?!\()\S/, 'there is no negation, so name only what is denied'],
  [/^\^|[^\\]\$$|\\[sdb][+*]|^\.\*[^/]/, 'it is no regular expression, and * stands for any text'],
  [/^(["'])[^"']*\1$/, 'leave out the quotes'],
];
const COMMAND_SLIPS: Slip[] = [
  [/^[\w -]+:\*\s/, ':* stands for arguments only at the end, so write a space and * instead'],
  [/\s:\*$/, 'leave out the space before :*'],
  [/^[\w -]+ \.\*$/, 'for any arguments, write * without the dot'],
  [/^[\w -]*(\w\|\w|\{[\w -]+,)|\*,\s*\w/, 'give each command a rule of its own'],
];
const PATH_SLIPS: Slip[] = [
  [/:\*$/, ':* is for commands, so write * or /** instead'],
  [/^(\$\{?[A-Z_]+\}?|%\w+%)([\\/]|$)/, 'variables are not expanded, so start with ~/ or ./'],
  [/^[^{(]*[,|]|\*\s+\S*[*/]/, 'give each path a rule of its own, or write {a,b}'],
  [/\{[^}]*$|\{[^}]*,\s/, 'write alternatives as {a,b}, without spaces'],
];

export function ruleWarnings(root: string, rules: Rules): string[] {
  const denials = patternRules(rules.deny).flatMap(({ text, tool, pattern }) => {
    const isCommand = tool === 'bash';
    if (!isCommand && existsSync(join(root, pattern))) return [];
    const slip = [...ANY_SLIPS, ...(isCommand ? COMMAND_SLIPS : PATH_SLIPS)].find(([sign]) =>
      sign.test(pattern),
    );
    return slip ? `The deny rule ${text} may match nothing as written: ${slip[1]}.` : [];
  });
  const grants = patternRules(rules.allow).flatMap(({ text, tool, pattern }) => {
    const top = tool === 'bash' ? undefined : /^\/[^/]+/.exec(pattern)?.[0];
    return top && !existsSync(top) && existsSync(join(root, top))
      ? `The allow rule ${text} starts at the top of the file system. For the workspace, write .${pattern}.`
      : [];
  });
  return [...denials, ...grants];
}
