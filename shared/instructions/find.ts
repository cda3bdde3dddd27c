// Lists what the user and their team have written down for an agent.
import { join } from 'node:path';
import { type InstructionFile, standingInstructions } from './files';
import { foldersDownTo, kindOf, type Problem, realPathOf, type Search } from './places';
import type { Shelf, Skill } from './skills';

export interface Found {
  /** Those that hold from the start. A subfolder's come once it is touched. */
  instructions: InstructionFile[];
  /** Commands too: see `kind`. */
  skills: Skill[];
  /** Each message continues a sentence that starts with its path. */
  problems: Problem[];
}

/** `home` is `HEADWAY_HOME`. Never throws for a bad file: that is one of the problems. */
export async function findInstructions(
  root: string,
  home: string,
  mayRead: Search['mayRead'] = () => true,
): Promise<Found> {
  const search: Search = { root: realPathOf(root), home: realPathOf(home), mayRead, problems: [] };
  const instructions = standingInstructions(search);
  const shelves = shelvesOf(search).filter(({ path }) => kindOf(path) === 'folder');
  const skills = shelves.length > 0 ? await (await import('./skills')).skillsOn(search, shelves) : [];
  return { instructions, skills, problems: search.problems };
}

/** The nearest first. */
function shelvesOf({ root, home }: Search): Shelf[] {
  const ofTeam = foldersDownTo(root)
    .reverse()
    .flatMap((bound): Shelf[] => [
      { kind: 'skill', path: join(bound, '.agents', 'skills'), bound },
      { kind: 'skill', path: join(bound, '.claude', 'skills'), bound },
      { kind: 'command', path: join(bound, '.claude', 'commands'), bound },
    ]);
  return [...ofTeam, { kind: 'skill', path: join(home, 'skills') }];
}
