import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { UsageError } from '../protocol/errors';
import { isObject } from '../protocol/json';
import { isList, type KeyPath, type Layer } from './layer';
import { keyOf, type Locate } from './validate';

const MAX_DEPTH = 32;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

const HINTS: Record<string, string> = {
  InvalidSymbol: 'unexpected text; keys and strings need straight double quotes',
  InvalidEscapeCharacter: 'unknown escape; write a backslash as \\\\',
};

function inWords({ error }: Pick<ParseError, 'error'>): string {
  const name = printParseErrorCode(error);
  return HINTS[name] ?? name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}

/** Stops at the first fault. The parser alone would recover from it, and would let a key hide its twin. */
export function checkSyntax(text: string, path: string): void {
  const open: Set<string>[] = [];
  const refuse = (line: number, column: number, problem: string): never => {
    throw new UsageError(`${path}:${line + 1}:${column + 1}: ${problem}.`);
  };
  const begin = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.push(new Set()) > MAX_DEPTH)
      refuse(line, column, `nested deeper than the limit of ${MAX_DEPTH} levels`);
  };
  const end = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(key, _offset, _length, line, column) {
        // The schema's tables would drop this name in silence.
        if (key === '__proto__') refuse(line, column, '__proto__ is not a known key, nor a possible name');
        if (open.at(-1)?.has(key)) refuse(line, column, `the key "${keyOf([key])}" is given twice`);
        open.at(-1)?.add(key);
      },
      onError: (error, _offset, _length, line, column) =>
        refuse(line, column, `not valid JSON: ${inWords({ error })}`),
    },
    SYNTAX,
  );
}

/** The node at `path`, or at its closest parent if it is missing. */
function nodeNear(tree: Node, path: KeyPath): Node {
  const segments = path.filter((part) => typeof part !== 'symbol');
  return findNodeAtLocation(tree, segments) ?? nodeNear(tree, path.slice(0, -1));
}

/** Undefined for a text of nothing but blanks and comments. */
export function treeOf(text: string, path: string): { tree: Node; locate: Locate } | undefined {
  const tree = parseTree(text, [], SYNTAX);
  if (!tree) return undefined;
  const locate: Locate = (keys) => {
    const line = text.slice(0, nodeNear(tree, keys).offset).split('\n').length;
    return `${path}:${line}: ${keyOf(keys) || 'the configuration'}`;
  };
  return { tree, locate };
}

/** Of a key that is given twice, both lists or both sections count. */
function joined(earlier: unknown, later: unknown): unknown {
  if (isList(earlier) && isList(later)) return [...earlier, ...later];
  if (!isObject(earlier) || !isObject(later)) return later;
  const entries = Object.entries(later).map(([key, value]) => [key, joined(earlier[key], value)] as const);
  return { ...earlier, ...Object.fromEntries(entries) };
}

export function valueOf({ type, children = [], value }: Node): unknown {
  if (type === 'array') return children.map(valueOf);
  if (type !== 'object') return value;
  const section: Layer = {};
  for (const [name, child] of children.map((property) => property.children ?? [])) {
    const key = String(name?.value);
    if (child && key !== '__proto__') section[key] = joined(section[key], valueOf(child));
  }
  return section;
}
