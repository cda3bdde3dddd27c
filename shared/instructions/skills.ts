// Finds skills, as the Agent Skills specification defines them, and commands, which are skills of one file.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { causeOf } from '../protocol/causes';
import { messageOf } from '../protocol/errors';
import { splitFrontMatter } from './front-matter';
import { isInside, kindOf, readWithin, realPathOf, type Search } from './places';

const MAX_FILE_BYTES = 131_072;
const MAX_DEPTH = 4;
const MAX_FOLDERS = 2000;
const MAX_DESCRIPTION = 1024;
const SPECIFIED_NAME = /^(?=.{1,64}$)[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u;
const TYPABLE_NAME = /^[^\s/]{1,64}$/;

/** A folder that holds skills or commands. */
export interface Shelf {
  kind: 'skill' | 'command';
  path: string;
  /** Links may not lead out of this. The user's own shelf has none. */
  bound?: string;
}

export interface Skill {
  kind: Shelf['kind'];
  name: string;
  /** On one line. */
  description: string;
  /** The real paths of its file, and of the folder with what it bundles. */
  path: string;
  folder: string | undefined;
  body: string;
  argumentHint: string | undefined;
  argumentNames: string[];
  /** Who may bring it in. */
  forModel: boolean;
  forUser: boolean;
}

/** Of two with one name, that on the earlier shelf wins. */
export async function skillsOn(search: Search, shelves: Shelf[]): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  const paths = new Set<string>();
  for (const shelf of shelves) {
    for (const steps of filesOn(search, shelf)) {
      const path = realPathOf(join(shelf.path, ...steps));
      if (paths.has(path)) continue;
      const skill = await readSkill(search, shelf, steps);
      if (!skill) continue;
      paths.add(path);
      const winner = skills.get(skill.name);
      if (winner) search.problems.push({ path, message: `is hidden by ${winner.path}.`, harmless: true });
      else skills.set(skill.name, skill);
    }
  }
  return [...skills.values()];
}

/** Each as its steps from the shelf, in an order that is the same every time. */
function filesOn({ problems }: Search, { kind, path: shelf, bound }: Shelf): string[][] {
  const visited = new Set<string>();
  const walk = (steps: string[]): string[][] => {
    const path = join(shelf, ...steps);
    const leftOut = (why: string): [] => {
      problems.push({ path, message: `is left out: ${why}.` });
      return [];
    };
    if (kindOf(path) !== 'folder') return kind === 'command' && isMarkdown(path) ? [steps] : [];
    if (visited.has(realPathOf(path)) || visited.size > MAX_FOLDERS) return [];
    visited.add(realPathOf(path));
    if (bound !== undefined && !isInside(bound, path)) return leftOut(`it leads outside ${bound}`);
    if (visited.size > MAX_FOLDERS) return leftOut(`the search ends after ${MAX_FOLDERS} folders`);
    if (kind === 'skill' && steps.length > 0 && isMarkdown(join(path, 'SKILL.md')))
      return [[...steps, 'SKILL.md']];
    if (steps.length === MAX_DEPTH) return [];
    try {
      const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
      return names.sort().flatMap((name) => walk([...steps, name]));
    } catch (error) {
      return leftOut(causeOf(error));
    }
  };
  return walk([]);
}

const isMarkdown = (path: string): boolean => path.endsWith('.md') && kindOf(path) === 'file';

async function readSkill(
  search: Search,
  { kind, path: shelf, bound }: Shelf,
  steps: string[],
): Promise<Skill | undefined> {
  const path = join(shelf, ...steps);
  const note = (message: string, harmless?: boolean): void =>
    void search.problems.push({ path, message, harmless });
  const text = readWithin(search, path, bound, MAX_FILE_BYTES);
  if (text === undefined) return undefined;
  const parts = await splitFrontMatter(text).catch((error: unknown) =>
    note(`is left out: its front matter is no YAML: ${messageOf(error).replace(/\n[^]*/, '')}.`),
  );
  if (!parts) return undefined;
  const { fields, body } = parts;
  const stated = fields.description?.replace(/\s+/g, ' ').trim();
  const place = kind === 'skill' ? basename(dirname(path)) : steps.join(':').slice(0, -'.md'.length);
  if (kind === 'skill') {
    if (fields.name !== place || !SPECIFIED_NAME.test(place))
      note("should have its folder's name, in lower-case letters, digits and hyphens.", true);
    if (!stated) note('has no description, so its first line stands in.', true);
  }
  const description = stated || /[^\s#].*/.exec(body)?.[0];
  if (!description) {
    note('is left out: it is empty.');
    return undefined;
  }
  if (description.length > MAX_DESCRIPTION)
    note(`has a description of over ${MAX_DESCRIPTION} characters, which is cut.`, true);
  const name = kind === 'skill' && fields.name && TYPABLE_NAME.test(fields.name) ? fields.name : place;
  return {
    kind,
    name: name.replace(/\s+/g, '-'),
    description: description.slice(0, MAX_DESCRIPTION),
    path: realPathOf(path),
    folder: kind === 'skill' ? realPathOf(dirname(path)) : undefined,
    body,
    argumentHint: fields['argument-hint'],
    argumentNames: fields.arguments,
    forModel: fields['disable-model-invocation'] !== true,
    forUser: fields['user-invocable'] !== false,
  };
}
