// What the agents of one run are told of instructions and skills, and when.
import { join } from 'node:path';
import { tryLocate } from '../workspace/path-pattern';
import { instructionsIn } from './files';
import { findInstructions, type Found } from './find';
import { invoke } from './invocation';
import { realPathOf, type Search } from './places';
import { instructionsText, skillsText } from './words';

const MAX_STANDING_CHARACTERS = 65_536;
const PRECEDENCE = 'Follow these instructions. Where they differ, the one nearest to a file wins.';
/** What lies below these was written for another project. */
const FOREIGN = /(^|\/)(node_modules|site-packages|\.git|\.(agents|claude)\/skills)$/;

interface BriefingOptions extends Omit<Search, 'problems'> {
  /** The warnings that the session has had, which are not repeated. */
  warned: Set<string>;
  warn: (message: string) => void;
}

export class Briefing {
  /** For the system prompt. Empty if nothing was found. */
  readonly opening: string;
  /** The files and folders that the model is pointed to, which it may read wherever they are. */
  readonly readable: string[];
  private readonly search: Search;

  static async open(options: BriefingOptions): Promise<Briefing> {
    return new Briefing(options, await findInstructions(options.root, options.home, options.mayRead));
  }

  private constructor(
    private readonly options: BriefingOptions,
    private readonly found: Found,
  ) {
    const { instructions, skills, problems } = found;
    this.search = { ...options, root: realPathOf(options.root), problems };
    this.opening = [
      instructions.length > 1 && PRECEDENCE,
      instructionsText(this.search, instructions, MAX_STANDING_CHARACTERS),
      skillsText(this.search, skills),
    ]
      .filter(Boolean)
      .join('\n\n');
    this.readable = [...instructions, ...skills]
      .map(({ path }) => path)
      .concat(skills.flatMap(({ folder }) => folder ?? []));
    this.report();
  }

  /** The skill that a message calls as `/name`, ready for the model. */
  skillFor(message: string): string | undefined {
    const { text, warning } = invoke(message, this.found.skills, this.search.root);
    if (warning) this.options.warn(warning);
    return text;
  }

  /** The instructions of the subfolders that hold `touched`, less those `given`, in about `limit` characters. */
  forPaths(touched: string[], given: Iterable<string>, limit: number): { text: string; paths: string[] } {
    const known = new Set([...given, ...this.found.instructions.map(({ path }) => path)]);
    const folders = new Set([...new Set(touched)].flatMap((path) => this.stepsTo(path)));
    const files = [...folders].flatMap((folder) => instructionsIn(this.search, folder, known));
    const text = instructionsText(this.search, files, limit);
    this.report();
    return { text, paths: files.map(({ path }) => path) };
  }

  /** From below the workspace down to the path itself, which may be a folder. */
  private stepsTo(path: string): string[] {
    const { root } = this.search;
    const place = tryLocate(root, path);
    if (!place?.inside || place.relative === '') return [];
    const steps = place.relative.split('/').map((_, index, all) => all.slice(0, index + 1).join('/'));
    const foreign = steps.findIndex((step) => FOREIGN.test(step));
    return (foreign < 0 ? steps : steps.slice(0, foreign)).map((step) => join(root, step));
  }

  private report(): void {
    const { warned, warn } = this.options;
    for (const { path, message, harmless } of this.search.problems.splice(0)) {
      const warning = `${path} ${message}`;
      if (!harmless && !warned.has(warning)) warn(warning);
      warned.add(warning);
    }
  }
}
