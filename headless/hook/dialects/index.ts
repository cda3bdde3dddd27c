import type { Dialect, Fields } from '../signal';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { vscode } from './vscode';

/** `named` is the command's argument. Both Copilot hosts also run the hooks in Claude Code's settings. */
export function dialectOf(named: string, payload: Fields): Dialect {
  if (named === 'codex') return codex;
  if (named === 'gemini') return gemini;
  if (!('hook_event_name' in payload) || 'toolName' in payload) return copilot;
  return named === 'copilot' || 'timestamp' in payload || 'tool_result' in payload ? vscode : claude;
}
