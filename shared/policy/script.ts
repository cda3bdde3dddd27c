import { forEachChild, parse, type Command, type Redirect, type SyntaxNode } from 'unbash';
import { toArg, type Arg } from './words';
import { unwrap } from './wrappers';

const MAX_LENGTH = 100_000;
const MAX_DEPTH = 200;
const MAX_WRAPPERS = 8;
const MAX_PARTS = 2000;

interface Context {
  /** Run by a wrapper, `sh -c` or `eval`, this many deep. Only deny rules look there. */
  wrappers: number;
  /** Inside the exact text of a declared check. */
  check: boolean;
  /** In a loop or function. */
  repeats: boolean;
}

export type Run = Context & { kind: 'run'; assignments: string[]; args: Arg[] };
export type Redirection = Context & { kind: 'read' | 'write'; target: Arg };
/** An expansion that takes a variable's value as code, as arithmetic does. */
type Evaluation = Context & { kind: 'evaluation' };
export type Part = Run | Redirection | Evaluation;

export interface Script {
  parts: Part[];
  /** Why the parts may not be all that the command does. */
  problem?: string;
}

/** All that a command would run, read and write. */
export function readScript(command: string, checks: string[]): Script {
  const reader = new ScriptReader(checks);
  try {
    reader.read(command, { wrappers: 0, check: false, repeats: false });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.problem = error.message;
  }
  return reader;
}

class ScriptReader implements Script {
  readonly parts: Part[] = [];
  problem?: string;
  private depth = 0;

  constructor(private readonly checks: string[]) {}

  read(source: string, context: Context): void {
    if (source.length > MAX_LENGTH) throw new RangeError(`it is longer than ${MAX_LENGTH} characters`);
    if (source.includes('\0')) throw new RangeError('it holds a NUL character');
    this.visit(parse(source), source, context);
  }

  private visit(node: SyntaxNode, outerSource: string, outer: Context): void {
    if (++this.depth > MAX_DEPTH) throw new RangeError(`its syntax nests deeper than ${MAX_DEPTH} levels`);
    const source = (node.type === 'Script' ? node.source : undefined) ?? outerSource;
    const whole = ['Script', 'AndOr', 'Pipeline', 'Command'].includes(node.type);
    const context = {
      ...outer,
      check: outer.check || (whole && this.checks.includes(source.slice(node.pos, node.end).trim())),
      repeats: outer.repeats || ['For', 'ArithmeticFor', 'While', 'Select', 'Function'].includes(node.type),
    };
    this.problem ??= problemOf(node);
    const variable = variableSetBy(node);
    if (variable !== undefined) this.run([`${variable}=`], [], context);
    if (evaluates(node)) this.add({ ...context, kind: 'evaluation' });
    if (node.type === 'Command') this.command(node, context);
    if (node.type === 'Redirect') this.redirect(node, context);
    forEachChild(node, (child) => this.visit(child, source, context));
    this.depth--;
  }

  private command({ prefix, name, args }: Command, context: Context): void {
    const assignments = prefix.flatMap((item) => (item.type === 'Assignment' ? [item.text] : []));
    this.run(assignments, name ? [name, ...args].map(toArg) : [], context);
  }

  private run(assignments: string[], args: Arg[], context: Context): void {
    if (context.wrappers > MAX_WRAPPERS)
      throw new RangeError(`it has more than ${MAX_WRAPPERS} nested wrappers`);
    this.add({ ...context, kind: 'run', assignments, args });
    const inner = { ...context, wrappers: context.wrappers + 1 };
    for (const wrapped of unwrap(args)) {
      if (typeof wrapped === 'string') this.read(wrapped, inner);
      else this.run([], wrapped, inner);
    }
  }

  private redirect({ operator, target: word }: Redirect, context: Context): void {
    if (!word) return;
    const target = toArg(word);
    if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.value)) return;
    this.add({ ...context, kind: operator.includes('>') ? 'write' : 'read', target });
  }

  private add(part: Part): void {
    if (this.parts.push(part) > MAX_PARTS) throw new RangeError(`it has more than ${MAX_PARTS} parts`);
  }
}

function problemOf(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case 'Script':
      return node.errors?.[0]?.message;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
    case 'ArithmeticCommandExpansion':
      return node.script ? undefined : 'a substitution nests too deeply';
    case 'Unknown':
      return 'it has a parameter expansion of an unknown form';
    default:
      return undefined;
  }
}

function variableSetBy(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case 'For':
    case 'Select':
    case 'Coproc':
      return node.name?.value;
    case 'FileDescriptorVariable':
      return node.name;
    case 'ParameterExpansion':
      return node.operation?.operator.endsWith('=') ? node.parameter : undefined;
    default:
      return undefined;
  }
}

/** With `x='a[$(cmd)]'`, even `$((x))` runs a command. */
function evaluates(node: SyntaxNode): boolean {
  const open = (word?: { value: string }): boolean => word !== undefined && !/^[\d\s@*-]*$/.test(word.value);
  switch (node.type) {
    case 'ArithmeticWord':
      return open(node);
    case 'ArithmeticCommandExpansion':
    case 'Transform':
      return true;
    case 'ParameterExpansion':
      return node.prefix === '!' || open(node.index);
    case 'Assignment':
      return open(node.index);
    case 'ArrayValue':
      return node.elements.some(({ text }) => text.startsWith('['));
    case 'Slice':
      return open(node.offset) || open(node.length);
    case 'TestUnary':
      return node.operator === '-v';
    case 'TestBinary':
      return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) && (open(node.left) || open(node.right));
    default:
      return false;
  }
}
