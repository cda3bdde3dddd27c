import { scriptsRunBy } from './scripts-run';

/** What comes before a name that a command reads, as opposed to one that it searches for. */
const READS = String.raw`(?:\$\{?|%|env[.:]|[[({]\\?['"]|printenv\s+)`;

/** The variables that are set, but that commands do not get. */
export class Withheld {
  private readonly untold: Set<string>;

  constructor(
    private readonly root: string,
    env: NodeJS.ProcessEnv,
    inherited: NodeJS.ProcessEnv,
    private readonly inEditor: boolean,
  ) {
    const names = Object.keys(env).filter((name) => env[name] && !(name in inherited));
    this.untold = new Set(names.filter((name) => /^\w+$/.test(name)));
  }

  /** A line on those that a failed command, its scripts or its output name. Each is told of once. */
  explain(command: string, output: string): string | undefined {
    if (this.untold.size === 0) return undefined;
    const texts = [output, ...scriptsRunBy(command, this.root)];
    const missed = [...this.untold].filter((name) => {
      if (new RegExp(`${READS}${name}\\b`).test(command)) return true;
      const named = new RegExp(`\\b${name}\\b`);
      return !new RegExp(`\\b${name}=`).test(command) && texts.some((text) => named.test(text));
    });
    if (missed.length === 0) return undefined;
    for (const name of missed) this.untold.delete(name);
    const [is, it] = missed.length === 1 ? ['is', 'it'] : ['are', 'them'];
    const remedy = this.inEditor
      ? `add ${it} to the setting headway.passEnv`
      : `pass ${it} with --pass-env ${missed.join(',')} (passEnv in the config)`;
    return `${missed.join(', ')} ${is} set, but Headway withholds ${it} from commands. If this failure is due to that, the user can ${remedy}.`;
  }
}
