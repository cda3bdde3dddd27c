// What evaluation harnesses say in a person's place, and put around a command's output.
import type { CallResult } from './turns';

/** How harnesses open the messages that they send in a person's place. */
const NUDGE = new RegExp(
  `^\\s*(?:${[
    'Please continue (?:working on the task )?on whatever approach',
    'Your last response did not include a function call',
    'Please always provide EXACTLY ONE action',
    'Your output was not formatted correctly',
    '(?:Format|Tool call) error:',
    'No tool calls found',
    'Previous response had (?:parsing errors|warnings)',
    'New Terminal Output:',
    'Current terminal (?:state|screen):',
    'Are you sure you want to mark the task as complete',
    'OBSERVATION:',
    'EXECUTION RESULT of',
    '<(?:returncode|tool_response)>',
  ].join('|')})`,
  'i',
);

/** A person's message resets the guard, so a harness's own must not pass for one. */
export const isNudge = (text: string): boolean => NUDGE.test(text);

const CODE_BEFORE = /^(?:<exception>[^]*?<\/exception>\s*)?<returncode>(-?\d+)<\/returncode>\s*/;
const CODE_AFTER = /\(exit_code=(-?\d+)\)\s*$|\[Command finished with exit code (-?\d+)\]\s*$/;
const SHELL_NOTES = /^\[(?:The command completed with|Current working directory:|Python interpreter:).*\]$/gm;

/** A command's output without what its harness put around it. */
export function unwrapped(text: string): CallResult {
  const before = CODE_BEFORE.exec(text);
  if (before) {
    const rest = text.slice(before[0].length);
    return {
      output: /^<output>\n?([^]*)<\/output>\s*$/.exec(rest)?.[1] ?? rest,
      exitCode: Number(before[1]),
    };
  }
  const after = CODE_AFTER.exec(text);
  if (!after) return { output: text };
  const output = text.slice(0, after.index).replace(SHELL_NOTES, '').trimEnd();
  return { output: output === '(no output)' ? '' : output, exitCode: Number(after[1] ?? after[2]) };
}
