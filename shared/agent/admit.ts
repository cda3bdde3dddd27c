import { ALLOW, ask, type Decision } from '../policy/decision';
import type { Outcome, Refusal } from '../protocol/outcome';
import type { ToolContext } from '../tools/tool';
import type { Agent } from './agent';
import type { HookVerdict } from './hooks';
import type { ValidCall } from './prepare';

const blocked = (source: Refusal['source'], rule: string, text: string): Outcome => ({
  kind: 'blocked',
  text,
  refusal: { source, rule },
});

/** Heeds the hooks, then asks the policy, the guard and, if need be, the person. Undefined means that the call may run. */
export async function admit(
  agent: Agent,
  call: ValidCall,
  context: ToolContext,
  hooks: HookVerdict,
): Promise<Outcome | undefined> {
  const { run } = agent;
  const deny = (source: Refusal['source'], rule: string, reason: string): Outcome => {
    run.denials.push({ tool_name: call.tool.name, tool_use_id: call.id, tool_input: call.args, reason });
    return blocked(source, rule, `Refused: ${reason}`);
  };

  if (hooks.block !== undefined)
    return deny('hook', hooks.rule ?? '', `A hook blocked this call: ${hooks.block}`);
  if (run.halted) return deny('hook', 'halt', run.halted.reason);
  const decision = withHooks(await run.policy.decide(call.tool.name, call.access, run.plan.mode), hooks);
  if (decision.verdict === 'deny') return deny(decision.source, decision.rule, decision.reason);
  if (decision.verdict === 'ask' && !run.person) {
    return deny(
      'permission',
      decision.rule,
      `${decision.reason} Nobody is here to approve it; the user can allow it with ${decision.remedy}.`,
    );
  }

  const withheld = run.monitor.screen(agent.name, call.tool.name, run.shell.secrets.redact(call.arguments), {
    workspace: run.workspace.fingerprint,
    changesNothing: () => changesNothing(call, context),
  });
  if (withheld) return blocked('guard', withheld.rule, withheld.text);

  return decision.verdict === 'ask' ? askPerson(agent, call, context, decision) : undefined;
}

/** A hook may waive a question or raise one, but never lifts a denial. */
function withHooks(decision: Decision, { permission }: HookVerdict): Decision {
  if (decision.verdict === 'deny' || permission === undefined) return decision;
  return permission === 'allow'
    ? ALLOW
    : ask('hook:ask', 'A hook wants this call approved.', [], 'a change to that hook');
}

function changesNothing({ tool, args }: ValidCall, context: ToolContext): boolean {
  const edit = tool.propose?.(args, context);
  return edit !== undefined && edit.before === edit.after;
}

async function askPerson(
  { name, run }: Agent,
  { id, tool, args }: ValidCall,
  context: ToolContext,
  { reason, rules }: Extract<Decision, { verdict: 'ask' }>,
): Promise<Outcome | undefined> {
  const key = JSON.stringify([tool.name, args]);
  const earlier = run.rejections.get(key);
  if (earlier !== undefined)
    return blocked('person', 'rejected', `The user has already rejected this call. ${earlier}`.trim());

  const edit = tool.propose?.(args, context);
  const request = {
    agent: name,
    callId: id,
    tool: tool.name,
    subject: tool.subject(args),
    reason,
    rules,
    edit,
  };
  const approval = await run.person?.approve(request, run.signal);
  context.approved = edit;
  if (approval?.answer === 'rules') run.policy.grant(rules);
  if (approval?.answer !== 'reject') return undefined;
  const why = approval.reason.trim() && `Their reason: ${approval.reason}`;
  run.rejections.set(key, why);
  return blocked('person', 'rejected', `The user rejected this call. Do not retry it. ${why}`.trim());
}
