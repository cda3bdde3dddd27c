// How instructions and skills are put to the model.
import type { InstructionFile } from './files';
import { markedAsCut, type Search, shownPath } from './places';
import type { Skill } from './skills';

const MAX_LISTED_SKILLS = 200;
/** All descriptions share this many characters. */
const DESCRIPTIONS = 24_000;

function heading({ path, folder, importedBy }: InstructionFile, root: string): string {
  const name = shownPath(root, path);
  if (importedBy !== undefined) return `${name}, which ${shownPath(root, importedBy)} imports:`;
  if (folder === undefined) return `The user's own instructions for every project, from ${name}:`;
  const scope = shownPath(root, folder);
  return scope ? `Instructions for all work under ${scope}/, from ${name}:` : `The project's ${name}:`;
}

/** The files under headings, with `limit` characters of text in all. The longest are cut first. */
export function instructionsText(
  { root, problems }: Search,
  files: InstructionFile[],
  limit: number,
): string {
  const share = shareOf(
    files.map(({ text }) => text.length),
    limit,
  );
  const parts = files.map((file) => {
    const { path, text } = file;
    if (text.length <= share) return `${heading(file, root)}\n${text}`;
    const message = `is cut to ${share} characters, since the instructions may have ${limit} together.`;
    problems.push({ path, message });
    return `${heading(file, root)}\n${markedAsCut(text.slice(0, share))}`;
  });
  return parts.join('\n\n');
}

/** A line for each skill that the model may choose. Empty if there is none. */
export function skillsText({ root, problems }: Search, skills: Skill[]): string {
  const offered = skills.filter(({ forModel }) => forModel);
  if (offered.length === 0) return '';
  const listed = offered.slice(0, MAX_LISTED_SKILLS);
  const unlisted = offered[MAX_LISTED_SKILLS];
  if (unlisted) {
    const message = `and all later skills work only as /name: the model is told of ${MAX_LISTED_SKILLS}.`;
    problems.push({ path: unlisted.path, message });
  }
  const share = shareOf(
    listed.map(({ description }) => description.length),
    DESCRIPTIONS,
  );
  return [
    "Skills. When one fits the task, first read its file and follow it. Its relative paths start at that file's folder.",
    ...listed.map(
      ({ name, path, description }) => `- ${name} (${shownPath(root, path)}): ${description.slice(0, share)}`,
    ),
  ].join('\n');
}

/** The greatest length that, as a cap on each, keeps the sum within `total`. */
function shareOf(lengths: number[], total: number): number {
  let left = total;
  for (const [index, length] of [...lengths].sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
