// What a rollout logs of the calls that a script makes.
import * as z from 'zod';
import { Amount, Anything, Count, fieldOf, maybe, Text } from '../fields';
import type { OpenCall } from '../recording';
import { DENIED, textOf } from '../turns';

const Item = z.object({
  type: Text,
  status: Text,
  command: Anything,
  aggregated_output: Text,
  exit_code: Amount,
  duration: maybe(z.object({ secs: Count, nanos: Count })),
  changes: maybe(z.record(z.string(), z.unknown())),
  stderr: Text,
  server: Text,
  tool: Text,
  arguments: Anything,
  result: Anything,
  error: Anything,
});
type Item = z.infer<typeof Item>;

function partsOf(item: Item): [tool: string, args: unknown, output: string] | undefined {
  switch (item.type) {
    case 'CommandExecution': {
      const { command } = item;
      // The shell and its flags come first.
      const cmd: unknown =
        Array.isArray(command) && /^-(?:l?c|Command)$/.test(String(command.at(-2)))
          ? command.at(-1)
          : command;
      return ['exec_command', { cmd }, item.aggregated_output ?? ''];
    }
    case 'FileChange':
      return [
        'apply_patch',
        { path: Object.keys(item.changes ?? {})[0], changes: item.changes },
        item.stderr ?? '',
      ];
    case 'McpToolCall': {
      const output = textOf(fieldOf(item.error, 'message') ?? fieldOf(item.result, 'content'));
      return [`mcp__${item.server}__${item.tool}`, item.arguments ?? {}, output];
    }
    default:
      return undefined;
  }
}

/** Nothing for any other item, such as a call of the model's own, which has a request and an output. */
export function nestedCall(value: unknown): OpenCall | undefined {
  if (!String(fieldOf(value, 'id')).startsWith('exec-')) return undefined;
  const item = Item.parse(value);
  const parts = partsOf(item);
  if (!parts) return undefined;
  const [tool, args, output] = parts;
  if (item.status === 'declined') return { tool, args, result: { output, refusal: DENIED } };
  const { duration, changes, exit_code: exitCode } = item;
  const isError = item.status === 'failed';
  const seconds = duration && duration.secs + duration.nanos / 1e9;
  const changed = changes && !isError ? Object.keys(changes) : undefined;
  return { tool, args, result: { output, isError, exitCode, seconds, changed } };
}
