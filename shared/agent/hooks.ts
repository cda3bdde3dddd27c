import type { HookEvent } from '../config/extensions';
import { quoted } from '../policy/decision';
import type { HookAnswer } from '../policy/hook-answer';
import { inBothSpellings, inOurSpelling } from '../policy/hook-input';
import type { Hooks } from '../policy/hooks';
import type { AgentEvent } from '../protocol/events';
import { isObject } from '../protocol/json';
import { MAIN_AGENT } from '../protocol/stream';
import type { Tool } from '../tools/tool';
import type { Workspace } from '../workspace/workspace';
import type { PlanMode } from './plan';

/** What the hooks of one event said together. `rule` is the command of the one that blocked. */
export type HookVerdict = Pick<HookAnswer, 'block' | 'context' | 'permission' | 'updatedInput'> & {
  rule?: string;
};

interface HookOptions {
  /** Undefined if the user has none. */
  hooks: Hooks | undefined;
  sessionId: string;
  journalPath: string | undefined;
  workspace: Workspace;
  plan: PlanMode;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
}

/** The user's hooks, and what they have done to one run. */
export class RunHooks {
  /** Set once a hook has ended the run. */
  halted: { ending: 'error_blocked'; reason: string } | undefined;
  /** Sentences for the result about hooks that failed. */
  readonly failures = new Set<string>();

  constructor(private readonly options: HookOptions) {}

  halt(reason: string): void {
    this.halted ??= { ending: 'error_blocked', reason };
  }

  /** Runs an event's hooks in order, until one blocks. */
  async run(agent: string, event: HookEvent, fields: object, tool?: Tool): Promise<HookVerdict> {
    const { hooks, sessionId, journalPath, workspace, plan, signal, emit } = this.options;
    const selected = hooks?.select(event, tool ? [tool.name, ...tool.aliases] : []) ?? [];
    const verdict: HookVerdict = {};
    if (!hooks || selected.length === 0) return verdict;

    const asked = 'tool_input' in fields && isObject(fields.tool_input) ? fields.tool_input : {};
    for (const hook of selected) {
      const args = tool && inBothSpellings(tool.name, verdict.updatedInput ?? asked, workspace.root);
      const input = {
        session_id: sessionId,
        transcript_path: journalPath,
        cwd: workspace.root,
        hook_event_name: event,
        permission_mode: plan.mode,
        ...(agent !== MAIN_AGENT && { agent_id: agent }),
        ...fields,
        tool_input: args,
      };
      const answer = await workspace.during({ actor: 'hook', command: hook.command }, () =>
        hooks.ask(hook, input, signal),
      );
      if (answer.failed && event !== 'PostToolUse')
        this.failures.add(
          `The ${event} hook ${quoted(hook.command)} failed, so the run went on without its verdict.`,
        );
      if (answer.warning) emit({ type: 'warning', message: answer.warning });
      if (answer.halt) this.halt(`A ${event} hook ended the run: ${answer.halt}`);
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
}
