// Most hosts took Claude Code's field names.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { withoutIncidentals } from '../../../shared/guard/envelope';
import { type CallResult, textOf } from '../../../shared/transcripts/turns';
import { type Decision, type Fields, type Happening, type HostCall, type Signal, stringOf } from '../signal';

const TAIL_BYTES = 256 * 1024;

export const callIn = (payload: Fields): HostCall => ({
  id: stringOf(payload.tool_use_id),
  tool: stringOf(payload.tool_name) ?? 'unknown',
  args: payload.tool_input ?? {},
});

/** A result of any shape as text. */
export const printed = (value: unknown): string =>
  typeof value === 'string' ? value : textOf(value) || JSON.stringify(withoutIncidentals(value ?? null));

export function happeningIn(
  payload: Fields,
  resultOf: (payload: Fields) => CallResult,
): Happening | undefined {
  switch (payload.hook_event_name) {
    case 'PreToolUse':
      return { kind: 'pre', call: callIn(payload) };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { kind: 'post', call: callIn(payload), result: resultOf(payload) };
    case 'UserPromptSubmit':
      return { kind: 'prompt', text: stringOf(payload.prompt) ?? '' };
    case 'PreCompact':
      return { kind: 'compaction' };
    case 'Stop':
      return { kind: 'stop', text: stringOf(payload.last_assistant_message) ?? '' };
    case 'SubagentStop':
      return stringOf(payload.agent_id) ? { kind: 'stop', text: '' } : undefined;
    case 'SessionEnd':
      return { kind: 'exit' };
    default:
      return undefined;
  }
}

export function signalOf(
  payload: Fields,
  happening: Happening | undefined,
  sameReply?: Signal['sameReply'],
): Signal | undefined {
  const cwd = stringOf(payload.cwd);
  return (
    happening && {
      ...happening,
      session:
        stringOf(payload.session_id) ??
        stringOf(payload.sessionId) ??
        stringOf(payload.transcript_path) ??
        cwd ??
        process.cwd(),
      subagent: stringOf(payload.agent_id),
      cwd,
      model: stringOf(payload.model),
      sameReply,
    }
  );
}

export const denial = (words: string): Fields => ({
  permissionDecision: 'deny',
  permissionDecisionReason: words,
});

export const specificOutput = ({ words }: Decision, { kind }: Signal, payload: Fields): Fields => ({
  hookSpecificOutput: {
    hookEventName: payload.hook_event_name,
    ...(kind === 'pre' ? denial(words) : { additionalContext: words }),
  },
});

export const haltOutput = ({ halt }: Decision): Fields =>
  halt === undefined ? {} : { continue: false, stopReason: halt };

/** The end of a transcript, or nothing if it cannot be read. */
export function tailOf(path: string | undefined): string {
  if (path === undefined) return '';
  try {
    // Without the flag, a pipe in the file's place would hang the call.
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const { size } = fstatSync(file);
    const bytes = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    const length = readSync(file, bytes, 0, bytes.length, size - bytes.length);
    closeSync(file);
    return bytes.toString('latin1', 0, length);
  } catch {
    return '';
  }
}
