import { wildcard } from './rules';
import type { Run } from './script';
import { programOf } from './words';

/** Variables that change which program runs, or what it loads. */
const STEERING = new RegExp(
  [
    '^(LD_|DYLD_|GIT_|BASH|NPM_|YARN_|PERL|RUBY|GEM_|BUNDLE_|LESS|XDG_|POSIXLY|PS\\d|PYTHON(?!UNBUFFERED|DONTWRITE))',
    '^(ENV|IFS|CC|CXX|LD|MAKE|MAKEFILES|RUSTC|VISUAL|GLOBIGNORE|EXECIGNORE|PWD|OLDPWD|ZDOTDIR)$',
    '(OPTIONS|OPTS|FLAGS|SHELL|PAGER|EDITOR|WRAPPER|RUNNER|LINKER|COMMAND|PLUGINS|_HOME)$',
    '^(PATH|HOME)$|[A-Z_]PATH$|CONFIG',
  ].join('|'),
);
/** The words that say what a command will do, whatever follows them. */
const HAS_SUBCOMMANDS =
  /^(((npm|pnpm|yarn|bun) run|npm|npx|pnpm|yarn|bun|git|cargo|go|make|dotnet|python3? -m) [a-z][\w:-]*|pytest|node --test)(?= |$)/;

export function steeringAssignments({ assignments }: Run): string[] {
  return assignments.filter((text) => {
    const name = text.replace(/\W.*/s, '');
    // npm reads its variables in either case.
    return STEERING.test(name) || /^npm_/i.test(name);
  });
}

/** The command as written, less its redirections. */
export function textOf({ assignments, args }: Run): string {
  return [...assignments, ...args.map(({ text }) => text)].join(' ');
}

/** `touch *` also covers a bare `touch`. So does `touch:*`, which is how Claude Code spells it. */
function matches(pattern: string, text: string): boolean {
  const command = /^(.*\S)[ :]\*$/s.exec(pattern)?.[1];
  const forms = command === undefined ? [pattern] : [pattern, command, `${command} *`];
  return forms.some((form) => wildcard(form, text));
}

export function allows(pattern: string, run: Run): boolean {
  if (/^\w+=/.test(pattern)) return matches(pattern, textOf(run));
  const [name] = run.args;
  if (name?.kind !== 'fixed' || steeringAssignments(run).length > 0) return false;
  if (matches(pattern, textOf({ ...run, assignments: [] }))) return true;
  // `"npm test"` is one word, and no call of npm.
  return !/\s/.test(name.value) && matches(pattern, run.args.map(({ value }) => value).join(' '));
}

export function denies(pattern: string, run: Run): boolean {
  if (matches(pattern, textOf(run))) return true;
  const [name = '', ...rest] = run.args.map(({ value }) => value);
  const open = run.args.findIndex(({ kind }) => kind === 'unknown');
  return [name, programOf(name)].some((program) => {
    const words = [program, ...rest];
    // `git $verb` may turn out to be `git push`.
    const mayMatch = open > 0 && pattern.startsWith(`${words.slice(0, open).join(' ')} `);
    return mayMatch || [pattern, pattern.replace(/\s+/g, ' ')].some((form) => matches(form, words.join(' ')));
  });
}

/** The narrowest useful rule for a command, if one can cover it. */
export function ruleFor(run: Run): string | undefined {
  const steered = steeringAssignments(run).length > 0;
  const text = textOf(steered ? run : { ...run, assignments: [] });
  const family = HAS_SUBCOMMANDS.exec(text)?.[0];
  // In a rule, a `*` of the command would stand for anything.
  if (family === undefined && text.includes('*')) return undefined;
  const pattern = family === undefined ? text : `${family}*`;
  return pattern === pattern.trim() && allows(pattern, run) ? `bash(${pattern})` : undefined;
}

/** A rule for every call of the command's program. */
export function programRuleFor(run: Run): string | undefined {
  const assignments = steeringAssignments(run).length > 0 ? run.assignments : [];
  const start = textOf({ ...run, assignments, args: run.args.slice(0, 1) });
  return /^[ -)+-~]+$/.test(start) && allows(`${start} *`, run) ? `bash(${start} *)` : undefined;
}
