// Nobody approves a headless run's commands, so those that its plan names need rules beforehand.
import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Policy } from '../../shared/policy/policy';

const FENCED = /^[ \t]*(`{3,}|~{3,})[ \t]*(\w*).*\n([^]*?)^[ \t]*\1/gm;
const SHELLS = ['sh', 'bash', 'zsh', 'shell'];
/** Blocks that may hold output or code as well. */
const MIXED = ['', 'console', 'text'];
/** Commands that plans often name without backticks. */
const WELL_KNOWN =
  /\b(?:(?:npm|pnpm|yarn|bun) (?:run [\w:-]+|test|install|ci)|(?:cargo|go|dotnet) (?:test|build)|node --test|pytest)\b/;
const NAMED = new RegExp(`\`([^\`]+)\`|${WELL_KNOWN.source}`, 'g');
/** Earlier in the same clause. */
const DENIED = /(?:\b(?:not|never|avoid|without|instead of|rather than)|n['’]t)\b(?:(?![.;:]\s).)*$/i;
const TOLD_TO_RUN = /\b(?:run|running|execute):?\s*$/i;

function startsWithProgram(command: string, path: string): boolean {
  const [name = ''] = command.replace(/^(?:\w+=\S*\s+)+/, '').split(/\s/);
  if (name === 'cd' || WELL_KNOWN.exec(command)?.index === 0) return true;
  if (!/^[\w.+-]+$/.test(name)) return name.startsWith('./') && command.includes(' ');
  const isFile = (file: string): boolean => {
    try {
      return statSync(file).isFile();
    } catch {
      return false;
    }
  };
  // A single word, such as `install` or `file`, is more likely a name in the code.
  return (
    command.includes(' ') &&
    path
      .split(delimiter)
      .some((folder) => ['', '.exe', '.cmd'].some((end) => isFile(join(folder, name + end))))
  );
}

/** `path` is the search path, which tells a command from other code. */
function commandsIn(plan: string, path: string): string[] {
  const commands: string[] = [];
  const prose = plan.replace(FENCED, (_block, _fence, language: string, body: string) => {
    const lines = body
      .replaceAll('\\\n', ' ')
      .split('\n')
      .map((line) => line.trim().replace(/^\$ /, ''));
    if (SHELLS.includes(language)) commands.push(lines.join('\n').trim());
    else if (MIXED.includes(language))
      commands.push(...lines.filter((line) => startsWithProgram(line, path)));
    return '';
  });
  for (const line of prose.split('\n'))
    for (const { 0: whole, 1: quoted, index } of line.matchAll(NAMED)) {
      const [command, before] = [(quoted ?? whole).trim(), line.slice(0, index)];
      if (!DENIED.test(before) && (TOLD_TO_RUN.test(before) || startsWithProgram(command, path)))
        commands.push(command);
    }
  return [...new Set(commands)];
}

/** The rules that an approval would offer for the plan's commands, and the commands that will still be refused. */
export async function rulesForPlan(
  plan: string,
  policy: Policy,
  path = '',
): Promise<{ rules: string[]; refused: string[] }> {
  const rules = new Set<string>();
  const refused: string[] = [];
  for (const command of commandsIn(plan, path)) {
    const decision = await policy.decide('bash', { kind: 'command', command }, 'accept-edits');
    if (decision.verdict === 'allow') continue;
    // A control character would act on the terminal that the command is put in.
    const offered = decision.verdict === 'ask' && !/\p{C}/u.test(decision.rules.join()) ? decision.rules : [];
    if (offered.length === 0) refused.push(command);
    for (const rule of offered) rules.add(rule);
  }
  return { rules: [...rules], refused };
}
