// What other agents put around a tool's output, in their transcripts and in what they tell a hook.
import type { RecordedCall } from './format';
import { type CallResult, DENIED, REJECTED } from './turns';

/** What Claude Code adds to messages and results, for the model alone. */
const ASIDE = /<(system-reminder|ide_opened_file|ide_selection)>[^]*?(?:<\/\1>|$)|<\/?tool_use_error>/g;

/** What it puts under a subagent's report: an id and a bill, which differ at every call. */
const RECEIPT = /^agentId: \w+ \(.*\n<usage>[^<]*<\/usage>$/m;

const REFUSALS: [RegExp, RecordedCall['refusal']][] = [
  [/^The user doesn't want to (?:proceed|take)|^User rejected/, REJECTED],
  [/^\[Request interrupted by user/, { source: 'person', rule: 'interrupted' }],
  [
    /^(?:Error: )?(?:PreToolUse:|Hook PreToolUse|.{0,60}blocked by (?:a )?hook)/,
    { source: 'hook', rule: 'PreToolUse' },
  ],
  [
    /^(?:Error: )?(?:Claude requested permissions|Permission (?:to use|for this)|This (?:Bash )?command (?:requires approval|contains multiple operations))/,
    DENIED,
  ],
];

export const withoutAsides = (text: string): string => text.replace(ASIDE, '').trim();

export function claudeResult(text: string, isError: boolean): CallResult {
  const output = withoutAsides(text);
  if (!isError) return { output: output.replace(RECEIPT, '').trimEnd() };
  const exit = /^(?:Error: )?Exit code (-?\d+)\n?/.exec(output);
  if (exit) return { output: output.slice(exit[0].length), isError, exitCode: Number(exit[1]) };
  if (/^(?:Sibling tool call errored|Cancelled: parallel tool call)/.test(output))
    return { output, cancelled: true };
  const refusal = REFUSALS.find(([pattern]) => pattern.test(output))?.[1];
  return refusal ? { output, refusal } : { output, isError };
}

/** The lines that newer versions of Codex put before a command's output. They differ at every call. */
const HEADER =
  /^(?:(?:Chunk ID:|Wall time:|Exit code:|Process (?:exited|running) with|Original token count:|Total output lines:) .*\n)+Output:\n?/;

export function codexResult(text: string): (CallResult & { seconds?: number }) | undefined {
  const header = HEADER.exec(text)?.[0];
  if (!header) return undefined;
  const exit = /(?:Exit code:|exited with code) (-?\d+)/.exec(header);
  const time = /Wall time: ([\d.]+)/.exec(header);
  return {
    output: text.slice(header.length),
    exitCode: exit ? Number(exit[1]) : undefined,
    seconds: time ? Number(time[1]) : undefined,
  };
}

/** What Gemini CLI's shell tool puts around a command's output. The process ids differ at every call. */
const SHELL_HEAD = /^(?:Command: [^]*?\nDirectory: .*\n)?(?:Output|Stdout): /;
const SHELL_TAIL =
  /^(?:(?:Exit Code|Signal|Background PIDs|Process Group PGID): |(?:Error|Stderr): \(none\))/;

/** Newer versions of Gemini CLI put this around a result, which would hide its exit code. */
const UNTRUSTED = /^<untrusted_context[^>]*>\n([^]*)\n<\/untrusted_context>/;

export const unmarked = (text: string): string => text.replace(UNTRUSTED, '$1');

export function geminiShellResult(text: string, isError: boolean): CallResult {
  const lines = unmarked(text).replace(SHELL_HEAD, '').split('\n');
  const tail = lines.splice(lines.findLastIndex((line) => !SHELL_TAIL.test(line)) + 1);
  const exit = /Exit Code: (-?\d+)/.exec(tail.join('\n'));
  const exitCode = exit ? Number(exit[1]) : undefined;
  const output = lines.join('\n').replace(/^\(empty\)$/, '');
  return { output, exitCode, isError: isError || Boolean(exitCode) };
}
