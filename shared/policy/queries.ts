// Programs that report on the machine or on themselves, in the only forms that do nothing else.

/** Not yarn, pnpm, cargo, mvn, pytest and the like, where a project's files choose code that runs even for this. */
const TELLS_VERSION =
  /^(node|npm|deno|bun|python[\d.]*|pip3?|uv|ruby|perl|php|javac?|R|git|gcc|g\+\+|cc|clang|c?make|bash|curl|jq|rg|sqlite3|docker)$/;

/** Each is matched against the arguments, with a space before each. */
const FORMS = new Map(
  Object.entries({
    // An operand without `+` sets the clock.
    date: /^( (-[uR]|--utc|-I[a-z]*|--(iso-8601|rfc-3339|date)(=\S+)?|-d [^\s-]\S*|\+\S*))*$/,
    df: /^( -[hkmiPT]+)*( \.)?$/,
    free: /^( -[hkmg])*$/,
    go: /^ version$/,
    hostname: /^( -s)?$/,
    java: /^ -version$/,
    node: /^ -v$/,
    npm: /^ (-v|(ls|list)( (--depth[= ]\d+|--all|--json|(@[\w-]+\/)?\w[\w.-]*))*)$/,
    pip: /^ (list|freeze|show( \w[\w.-]*)+)$/,
    // Not all of the environment at once, where a secret with an ordinary name would be among the rest.
    printenv: /^( \w+)+$/,
    // With `e`, it prints the environment of other processes, and so the keys that commands are not given.
    ps: /^( (-?[aux]+w*|-ef|-A|-p \d+))?$/,
    python: /^ -V$/,
    ruby: /^ -v$/,
    type: /^( -[apPt])?( \w[\w.+-]*)+$/,
  }),
);

export function isQuery(program: string, words: string[]): boolean {
  const line = words.map((word) => ` ${word.replace(/\s/g, '_')}`).join('');
  if (line === ' --version' && TELLS_VERSION.test(program)) return true;
  return FORMS.get(program.replace(/^(pip|python)3$/, '$1'))?.test(line) ?? false;
}
