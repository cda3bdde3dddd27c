// Codex's code mode: the model's one tool is `exec`, a JavaScript program that calls the others and prints what it likes.
import { steadyText } from '../../guard/envelope';
import { parseJson } from '../../protocol/json';
import { fieldOf } from '../fields';
import type { OpenCall, Result } from '../recording';
import { textOf } from '../turns';

const HEADER = /^Script (completed|failed|terminated|running)\b.*\nWall time:? ([\d.]+) seconds\nOutput:\n?/;
const STRING = ['"', "'", '`']
  .map((mark) => String.raw`${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark}`)
  .join('|');
/** Strings and comments are matched only to be passed over, since a patch may hold any code. */
const TOKEN = new RegExp(String.raw`${STRING}|//.*|/\*[^]*?\*/|\btools\.(\w+)\s*\(\s*`, 'g');
const LITERAL = new RegExp(String.raw`^(?:\{[^{}]*?\bcmd["']?\s*:\s*)?(${STRING})\s*[,})]`);
const PATCH = 'apply_patch';
/** The tools whose calls from a script Codex may log by themselves. */
const LOGGED = /^(?:exec_command|apply_patch|mcp__)/;

/** The command or patch that a call's arguments begin with, unless the script computes it. */
function literalIn(args: string): string | undefined {
  const literal = LITERAL.exec(args)?.[1];
  if (literal === undefined || (literal.startsWith('`') && literal.includes('${'))) return undefined;
  return literal
    .slice(1, -1)
    .replace(/\\([nt\\"'`])/g, (_, mark: string) => ({ n: '\n', t: '\t' })[mark] ?? mark);
}

/** The script is never run. Where it does not spell out a call's arguments, its whole text stands for them. */
function callsIn(script: string): OpenCall[] {
  return [...script.matchAll(TOKEN)].flatMap(({ 0: { length }, 1: tool, index }) => {
    if (tool === undefined) return [];
    const literal = LOGGED.test(tool) ? literalIn(script.slice(index + length)) : undefined;
    if (literal !== undefined && tool === 'exec_command') return { tool, args: { cmd: literal } };
    return { tool, args: literal !== undefined && tool === PATCH ? literal : script };
  });
}

/** A command's result is an object, which a script may print alone, in a list or as a settled promise. */
function commandResult(printed: unknown): Result | undefined {
  const value = fieldOf(printed, 'value') ?? printed;
  const [output, code] = [fieldOf(value, 'output'), fieldOf(value, 'exit_code')];
  if (typeof output !== 'string' || (code ?? fieldOf(value, 'wall_time_seconds')) === undefined)
    return undefined;
  return { output, exitCode: typeof code === 'number' ? code : undefined };
}

function resultsIn(text: string): Result[] {
  const value = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  const isGroup = typeof value === 'object' && value !== null && !commandResult(value);
  const results = (isGroup ? Object.values(value) : [value]).map(commandResult);
  if (results.length > 0 && results.every((result) => result !== undefined)) return results;
  // All that a patch answers is `{}`.
  if (text === '' || text === '{}') return [];
  const plain = steadyText(text);
  return [{ output: plain.replace(/\\?"(?:chunk_id|wall_time_seconds)\\?": ?\\?"?[\w.-]+\\?"?,?/g, '') }];
}

/**
 * The calls to judge in place of a script, or of a wait for one. Nothing, if `body` is not a script's output.
 * `logged` are those that Codex logged while it ran, which not every version does.
 */
export function scriptCalls(call: OpenCall, body: unknown, logged: OpenCall[]): OpenCall[] | undefined {
  const [first = '', ...rest] = [body].flat().map(textOf);
  const header = HEADER.exec(first);
  if (!header) return undefined;
  const results = [first.slice(header[0].length), ...rest].flatMap(resultsIn);
  const hasFailed = header[1] === 'failed';
  const whole: Result = {
    output: results.map(({ output }) => output).join('\n'),
    exitCode: results.every(({ exitCode }) => exitCode) ? results.at(-1)?.exitCode : undefined,
    isError: hasFailed,
    seconds: Number(header[2]),
  };
  const written = call.tool === 'exec' && typeof call.args === 'string' ? callsIn(call.args) : [];

  if (logged.length > 0) {
    if (hasFailed) return [...logged, { ...call, result: whole }];
    // A script may pick something new out of an old output, or call a tool that is not logged.
    const showsMore =
      written.some(({ tool }) => !LOGGED.test(tool)) ||
      logged.some(({ result }) => !whole.output.includes(result?.output.trim() ?? ''));
    return showsMore && whole.output ? [...logged, { ...call, result: { ...whole, role: 'read' } }] : logged;
  }
  if (written.length <= 1) return [{ ...(written[0] ?? call), result: whole }];
  // Which of its calls were made before the failure is not known.
  if (hasFailed) return [{ ...call, result: whole }];
  const others = written.filter(({ tool }) => tool !== PATCH);
  if (others.length === results.length)
    return written.map((made) => ({
      ...made,
      result: made.tool === PATCH ? { output: '' } : results.shift(),
    }));
  const patches = written.filter(({ tool }) => tool === PATCH);
  return [...patches.map((made) => ({ ...made, result: { output: '' } })), { ...call, result: whole }];
}
