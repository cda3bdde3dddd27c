import { UsageError } from '../protocol/errors';
import { parseDomain } from './domains';

export const READ_TOOLS = ['read_file', 'glob', 'grep'];
export const WRITE_TOOLS = ['write_file', 'edit_file'];
const TAKES_PATTERN = ['bash', ...READ_TOOLS, ...WRITE_TOOLS];
const MCP = 'mcp__';

export interface Rule {
  /** As the user wrote it. */
  text: string;
  tool: string;
  /** Undefined for a rule on the whole tool. */
  pattern: string | undefined;
}

export interface Rules {
  allow: Rule[];
  deny: Rule[];
}

export type ToolName = (nameOrAlias: string) => string | undefined;

export function parseRule(text: string, toolName: ToolName): Rule {
  const bad = (problem: string): UsageError => new UsageError(`Permission rule "${text}": ${problem}.`);
  const [, name, inner] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (name === undefined) throw bad('write TOOL or TOOL(PATTERN), one rule at a time, as in bash(npm test*)');
  const tool = name.startsWith(MCP)
    ? name.replaceAll('.', '_')
    : toolName(name === 'MultiEdit' ? 'Edit' : name);
  if (tool === undefined) throw bad(`there is no tool named ${name}`);
  const pattern = inner?.trim();
  if (pattern === '') throw bad(`the pattern is empty; for the whole tool, write ${name}`);
  if (pattern !== undefined && tool === 'web_fetch') {
    if (!parseDomain(pattern))
      throw bad('write domain:HOST, domain:*.HOST or domain:HOST:PORT, with no scheme or path');
  } else if (pattern !== undefined && !TAKES_PATTERN.includes(tool)) throw bad(`${name} takes no pattern`);
  return { text, tool, pattern };
}

/** The rule that names the whole of this tool, or its MCP server. */
export function wholeToolRule(rules: Rule[], tool: string): Rule | undefined {
  const covers = (name: string): boolean =>
    wildcard(name, tool) || (!name.includes('__', MCP.length) && wildcard(`${name}__*`, tool));
  return rules.find((rule) => rule.pattern === undefined && covers(rule.tool));
}

type PatternRule = Rule & { pattern: string };

export function patternRules(rules: Rule[], tools = TAKES_PATTERN): PatternRule[] {
  return rules.filter((rule): rule is PatternRule => rule.pattern !== undefined && tools.includes(rule.tool));
}

/** `*` stands for any text. No regular expression, so that no input can make it backtrack. */
export function wildcard(pattern: string, text: string): boolean {
  const [head = '', ...pieces] = pattern.split('*');
  const tail = pieces.pop();
  if (tail === undefined) return text === head;
  let position = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.startsWith(head) && text.slice(position).endsWith(tail);
}
