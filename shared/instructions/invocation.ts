// `/name arguments` at the start of a message.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { shownPath } from './places';
import type { Skill } from './skills';

/** A second slash makes it a path. The arguments end at a blank line, after which come attachments or piped input. */
const INVOCATION = /^\s*\/([^\s/]+)(?=\s|$)([^]*?)(?:\n\s*\n|$)/;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$(\d)(?![.,]?\d)|\$\{(CLAUDE_\w+)\}|\$([A-Za-z_]\w*)/g;
const SHELL_LINE = /(^|\s)!`[^`\n]+`|^\s*```!/m;
const NOT_RUN =
  'The commands that it marks with ! have not been run. Run those whose output you need, as any other command.';

/** Split at spaces, except between quotes. */
export const quotedWords = (text: string): string[] =>
  [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);

/** What to send along with a message that names a skill, or what to tell a user who seems to have meant one. */
export function invoke(message: string, skills: Skill[], root: string): { text?: string; warning?: string } {
  const [, name, typed = ''] = INVOCATION.exec(message) ?? [];
  if (name === undefined) return {};
  const offered = skills.filter(({ forUser }) => forUser);
  const exact = offered.find((skill) => skill.name === name);
  // A command in a subfolder also answers to its file's name.
  const matches = exact ? [exact] : offered.filter((skill) => skill.name.endsWith(`:${name}`));
  const [skill] = matches;
  if (skill && matches.length === 1) return { text: broughtIn(skill, typed.trim(), root) };
  if (offered.length === 0 || (!skill && existsSync(`/${name}`))) return {};
  const names = (skill ? matches : offered).slice(0, 20).map((each) => `/${each.name}`);
  return {
    warning: `/${name} names ${skill ? 'several commands' : 'no skill or command'}, so the message is sent as it is. Try ${names.join(', ')}.`,
  };
}

function broughtIn(skill: Skill, typed: string, root: string): string {
  const { kind, name, path, folder, body } = skill;
  return [
    `The user calls the ${kind} /${name}, from ${shownPath(root, path)}. It follows here; carry it out.`,
    folder !== undefined && `Its relative paths start at ${shownPath(root, folder) || '.'}/.`,
    SHELL_LINE.test(body) && NOT_RUN,
    `\n${filledIn(skill, typed, root)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** In one pass, so that what the user typed is never taken for a placeholder. */
function filledIn(skill: Skill, typed: string, root: string): string {
  const { kind, path, folder, body, argumentHint, argumentNames } = skill;
  const words = quotedWords(typed);
  // In a skill that declares no arguments, `$1` belongs to some script.
  const isNumbered = kind === 'command' || argumentHint !== undefined || body.includes('$ARGUMENTS');
  // Files in the wild count from either, and only those that count from 0 have a `$0`.
  const first = /\$0(?![.,]?\d)|\$ARGUMENTS\[0\]/.test(body) ? 0 : 1;
  const variables: Record<string, string> = {
    CLAUDE_SKILL_DIR: folder ?? dirname(path),
    CLAUDE_PROJECT_DIR: root,
  };
  return body.replace(PLACEHOLDER, (whole, index?: string, digit?: string, variable?: string, name = '') => {
    if (index) return words[Number(index)] ?? '';
    if (digit) return (isNumbered ? words[Number(digit) - first] : undefined) ?? whole;
    if (variable) return variables[variable] ?? whole;
    if (name === 'ARGUMENTS') return typed;
    const position = argumentNames.indexOf(String(name));
    return position < 0 ? whole : (words[position] ?? '');
  });
}
