import type { HookEvent } from '../config/extensions';
import { quoted } from '../policy/decision';
import type { HookAnswer } from '../policy/hook-answer';
import { inBothSpellings, inOurSpelling } from '../policy/hook-input';
import { isObject } from '../protocol/json';
import { MAIN_AGENT } from '../protocol/stream';
import type { Tool } from '../tools/tool';
import type { Agent } from './agent';

/** What the hooks of one event said together. `rule` is the command of the one that blocked. */
export type HookVerdict = Pick<HookAnswer, 'block' | 'context' | 'permission' | 'updatedInput'> & {
  rule?: string;
};

/** Runs an event's hooks in order, until one blocks. */
export async function runHooks(
  { name, run }: Agent,
  event: HookEvent,
  fields: object,
  tool?: Tool,
): Promise<HookVerdict> {
  const { hooks, workspace, signal } = run;
  const selected = hooks?.select(event, tool ? [tool.name, ...tool.aliases] : []) ?? [];
  const verdict: HookVerdict = {};
  if (!hooks || selected.length === 0) return verdict;

  const asked = 'tool_input' in fields && isObject(fields.tool_input) ? fields.tool_input : {};
  for (const hook of selected) {
    const args = tool && inBothSpellings(tool.name, verdict.updatedInput ?? asked, workspace.root);
    const input = {
      session_id: run.sessionId,
      transcript_path: run.journalPath,
      cwd: workspace.root,
      hook_event_name: event,
      permission_mode: run.plan.mode,
      ...(name !== MAIN_AGENT && { agent_id: name }),
      ...fields,
      tool_input: args,
    };
    const answer = await workspace.during({ actor: 'hook', command: hook.command }, () =>
      hooks.ask(hook, input, signal),
    );
    if (answer.failed && event !== 'PostToolUse') {
      const caveat = `The ${event} hook ${quoted(hook.command)} failed, so the run went on without its verdict.`;
      if (!run.caveats.includes(caveat)) run.caveats.push(caveat);
    }
    if (answer.warning) run.emit({ type: 'warning', message: answer.warning });
    if (answer.halt)
      run.halted ??= { ending: 'error_blocked', reason: `A ${event} hook ended the run: ${answer.halt}` };
    if (answer.context) verdict.context = [verdict.context, answer.context].filter(Boolean).join('\n');
    if (verdict.permission !== 'ask') verdict.permission = answer.permission ?? verdict.permission;
    if (tool && args && answer.updatedInput)
      verdict.updatedInput = inOurSpelling(tool.name, answer.updatedInput, args);
    verdict.block = answer.block ?? answer.halt;
    verdict.rule = hook.command;
    if (verdict.block !== undefined) break;
  }
  signal.throwIfAborted();
  return verdict;
}
