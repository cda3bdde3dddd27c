// Puts our hooks into another agent's settings, and takes them out.
import { isUtf8 } from 'node:buffer';
import { rmSync } from 'node:fs';
import { findNodeAtLocation, type Node } from 'jsonc-parser';
import { checkSyntax, treeOf } from '../../shared/config/file';
import { messageOf, UsageError } from '../../shared/protocol/errors';
import { readRegular, tryLstat, writeAtomically } from '../../shared/workspace/files';
import { locate } from '../../shared/workspace/paths';
import {
  type Agent,
  type AgentName,
  AGENTS,
  callsGuard,
  type CommandLine,
  hasChecks,
  isGenerated,
} from './install-agents';
import { append, commentsIn, lineEndOf, remove, replace } from './install-json';

const COMMAND_KEYS = ['command', 'bash', 'powershell'];
const TIMEOUT_KEYS = ['timeout', 'timeoutSec'];

const child = (node: Node | undefined, key: string): Node | undefined =>
  node && findNodeAtLocation(node, [key]);
const items = (node: Node | undefined): Node[] => (node?.type === 'array' ? (node.children ?? []) : []);
const commandsOf = (handler: Node): string[] =>
  COMMAND_KEYS.map((key): unknown => child(handler, key)?.value).filter((value) => typeof value === 'string');
const isOurs = (handler: Node): boolean => commandsOf(handler).every(isGenerated);

/** The handlers in one event's list that run the guard. */
function guardsIn(list: Node | undefined, name: AgentName): Node[] {
  return items(list)
    .flatMap((entry) => [entry, ...items(child(entry, 'hooks'))])
    .filter((handler) => commandsOf(handler).some((command) => callsGuard(command, name)));
}

function allGuards(root: Node | undefined, name: AgentName): Node[] {
  return (child(root, 'hooks')?.children ?? []).flatMap((event) => guardsIn(event.children?.[1], name));
}

function expect(node: Node, type: 'object' | 'array', what: string, file: string): void {
  if (node.type !== type) throw new UsageError(`${file}: ${what} must be an ${type}.`);
}

/** The text after one more edit towards having the hooks, or undefined once it has them. */
function addition(text: string, file: string, name: AgentName, line: CommandLine): string | undefined {
  const agent: Agent = AGENTS[name];
  const root = treeOf(text, file)?.tree;
  if (!root)
    return text + (/[^\r\n]$/.test(text) ? lineEndOf(text) : '') + (agent.ownFile ?? `{}${lineEndOf(text)}`);
  expect(root, 'object', 'the top level', file);
  const handler = agent.handler(line, process.platform === 'win32');
  const entry = agent.ownFile ? handler : { hooks: [handler] };
  const isChecking = hasChecks(line.posix);
  const events = [...agent.events, ...((isChecking && agent.checkEvents) || [])];
  const hooks = child(root, 'hooks');
  if (!hooks) return append(text, root, Object.fromEntries(events.map((event) => [event, [entry]])), 'hooks');
  expect(hooks, 'object', '"hooks"', file);
  for (const event of events) {
    const list = child(hooks, event);
    if (!list) return append(text, hooks, [entry], event);
    expect(list, 'array', `"hooks.${event}"`, file);
    if (guardsIn(list, name).length === 0) return append(text, list, entry);
  }
  // A matcher or timeout that the user chose stays, unless the checks need more time.
  for (const ours of allGuards(root, name).filter(isOurs)) {
    for (const key of TIMEOUT_KEYS.filter((it) => isChecking && it in handler)) {
      const timeout = child(ours, key);
      if (!timeout) return append(text, ours, handler[key], key);
      if (Number(timeout.value) < Number(handler[key])) return replace(text, timeout, handler[key]);
    }
    for (const key of COMMAND_KEYS) {
      const command = child(ours, key);
      if (command && key in handler && command.value !== handler[key])
        return replace(text, command, handler[key]);
    }
  }
  return undefined;
}

/** The largest part of the file that holds nothing but this: no other hook, and no comment. */
function outermost(text: string, node: Node): Node {
  const { parent } = node;
  if (!parent?.parent) return node;
  const isGroupsList = node.children?.[0]?.value === 'hooks';
  const isAlone = parent.type === 'property' || parent.children?.length === 1 || isGroupsList;
  if (isAlone && commentsIn(text, parent) === commentsIn(text, node)) return outermost(text, parent);
  return node.parent?.type === 'property' ? node.parent : node;
}

function removal(text: string, file: string, name: AgentName): string | undefined {
  const ours = allGuards(treeOf(text, file)?.tree, name).find(isOurs);
  return ours && remove(text, outermost(text, ours));
}

/** Applies `step` until it has nothing to do, and saves the text if it then differs. */
function edit(file: string, name: AgentName, step: (text: string) => string | undefined): Outcome {
  try {
    const target = locate(process.cwd(), file).absolute;
    const bytes = readRegular(target, file) ?? Buffer.alloc(0);
    if (!isUtf8(bytes)) throw new UsageError(`${file} is not text in UTF-8.`);
    const mark = bytes.toString().startsWith('\ufeff') ? '\ufeff' : '';
    const original = bytes.toString().slice(mark.length);
    let text = original;
    for (let next: string | undefined = text; next !== undefined; next = step(text)) {
      checkSyntax(next, file);
      text = next;
    }
    const agent: Agent = AGENTS[name];
    const changed = text !== original;
    if (changed && text === agent.ownFile && tryLstat(file)?.isFile()) rmSync(file);
    else if (changed) writeAtomically(target, Buffer.from(mark + text));
    return { changed, custom: allGuards(treeOf(text, file)?.tree, name).filter((it) => !isOurs(it)).length };
  } catch (error) {
    const cause = error instanceof UsageError ? error.message : `Cannot edit ${file}: ${messageOf(error)}.`;
    throw new UsageError(`${cause} The file was left as it is.`, { cause: error });
  }
}

export interface Outcome {
  changed: boolean;
  /** How many hooks run the guard by a command that a person wrote. They are never touched. */
  custom: number;
}

export const install = (file: string, name: AgentName, line: CommandLine): Outcome =>
  edit(file, name, (text) => addition(text, file, name, line));

export const uninstall = (file: string, name: AgentName): Outcome =>
  edit(file, name, (text) => removal(text, file, name));
