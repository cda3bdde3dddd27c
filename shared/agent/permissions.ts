// Whether one call may run. The hooks have the first word, then the policy, the guard and the person.
import { ALLOW, ask, type Decision } from '../policy/decision';
import type { Policy } from '../policy/policy';
import type { Outcome, PermissionMode, Refusal } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import type { Access, Tool, ToolContext } from '../tools/tool';
import type { HookVerdict } from './hooks';
import { type Person, withSaid } from './person';
import type { PlanMode } from './plan';

interface CallRequest {
  agent: string;
  call: { id: string; tool: Tool; args: unknown; access: Access };
  context: ToolContext;
  /** What the PreToolUse hooks said. */
  hooks: HookVerdict;
  /** Set if a hook has ended the run. */
  halted: { reason: string } | undefined;
  /** The guard's reason to refuse it, if any. Asked only about a call that could otherwise run. */
  screen: () => { rule: string; text: string } | undefined;
}

const blocked = (source: Refusal['source'], rule: string, text: string): Outcome => ({
  kind: 'blocked',
  text,
  refusal: { source, rule },
});

export class Permissions {
  /** The calls that a hook or the policy has refused, for the result. */
  readonly denials: Result['permission_denials'] = [];
  /** Calls that the person has rejected since their last message, with their reasons. */
  readonly rejections = new Map<string, string>();

  constructor(
    readonly policy: Policy,
    readonly plan: PlanMode,
    private readonly person: Person | undefined,
  ) {}

  summary(mode: PermissionMode): string {
    return this.policy.summary(mode, this.person !== undefined);
  }

  /** The outcome of a call that is refused. Undefined means that it may run. */
  async refusalOf(request: CallRequest): Promise<Outcome | undefined> {
    const { call, hooks, halted, screen } = request;
    const deny = (source: Refusal['source'], rule: string, reason: string, advice = ''): Outcome => {
      this.denials.push({ tool_name: call.tool.name, tool_use_id: call.id, tool_input: call.args, reason });
      return blocked(source, rule, `Refused: ${reason}${advice}`);
    };

    if (hooks.block !== undefined)
      return deny('hook', hooks.rule ?? '', `A hook blocked this call: ${hooks.block}`);
    if (halted) return deny('hook', 'halt', halted.reason);
    if (this.person?.granted) this.policy.replaceGrants(this.person.granted());
    const decision = withHooks(await this.policy.decide(call.tool.name, call.access, this.plan.mode), hooks);
    if (decision.verdict === 'deny') return deny(decision.source, decision.rule, decision.reason);
    if (decision.verdict === 'ask' && !this.person) {
      return deny(
        'permission',
        decision.rule,
        `${decision.reason} Nobody is here to approve it; the user can allow it with ${decision.remedy}.`,
        `\n${this.summary(this.plan.mode)}`,
      );
    }

    const refused = screen();
    if (refused) return blocked('guard', refused.rule, refused.text);
    return decision.verdict === 'ask' ? this.askPerson(request, decision) : undefined;
  }

  private async askPerson(
    { agent, call: { id, tool, args }, context }: CallRequest,
    { reason, rules }: Extract<Decision, { verdict: 'ask' }>,
  ): Promise<Outcome | undefined> {
    const key = JSON.stringify([tool.name, args]);
    const earlier = this.rejections.get(key);
    if (earlier !== undefined)
      return blocked('person', 'rejected', `The user has already rejected this call. ${earlier}`.trim());

    const edit = tool.propose?.(args, context);
    const request = { agent, callId: id, tool: tool.name, subject: tool.subject(args), reason, rules, edit };
    const approval = await this.person?.approve(request, context.signal);
    context.approved = edit;
    if (approval?.answer === 'rules') this.policy.grant(rules);
    if (approval?.answer !== 'reject') return undefined;
    const why = approval.reason.trim() && `Their reason: ${approval.reason}`;
    this.rejections.set(key, why);
    const text = `The user rejected this call. Do not retry it. ${why}`.trim();
    return withSaid(blocked('person', 'rejected', text), approval.reason, approval.images);
  }
}

/** A hook may waive a question or raise one, but never lifts a denial. */
function withHooks(decision: Decision, { permission }: HookVerdict): Decision {
  if (decision.verdict === 'deny' || permission === undefined) return decision;
  return permission === 'allow'
    ? ALLOW
    : ask('hook:ask', 'A hook wants this call approved.', [], 'a change to that hook');
}
