import { closeTodo, rewriteTodos, unfinished } from '../proof/todos';
import type { Outcome } from '../protocol/outcome';
import type { Evidence, Todo } from '../protocol/todos';
import { failed, ok, type ToolContext } from '../tools/tool';
import type { Agent } from './agent';
import { type Person, withSaid } from './person';
import { webAccess } from './web-access';

/** Runs a subagent for a call of `parent`. */
export type Delegate = (
  parent: Agent,
  callId: string,
  prompt: string,
  outputLimit: number,
) => Promise<Outcome>;

/** What one call may use of the loop and the host. */
export function toolContext(
  agent: Agent,
  callId: string,
  outputLimit: number,
  delegate: Delegate,
  remark: (text: string) => void,
): ToolContext {
  const { workspace, shell, signal, models, emit } = agent.run;
  const { policy, plan } = agent.run.permissions;
  return {
    workspace,
    shell,
    signal,
    outputLimit,
    takesImages: models.current.limits.images ?? false,
    mayRead: (path) => policy.mayRead(path),
    ...webAccess(agent.run),
    seen: agent.state.seen.hashes,
    unsavedText: (path) => agent.run.person?.unsavedText?.(path),
    redact: (text) => shell.secrets.redact(text),
    onOutput: (text) => emit({ type: 'tool_output', agent: agent.name, call_id: callId, text }),
    keepOutput: shell.keep,
    warn(message) {
      emit({ type: 'warning', message });
      remark(message);
    },
    writeTodos: (todos) => writeTodos(agent, todos),
    completeStep: (step, evidence) => completeStep(agent, step, evidence),
    reportBlocker: (reason) => reportBlocker(agent, reason),
    delegate: (prompt) => delegate(agent, callId, prompt, outputLimit),
    ask: async (question) => {
      const { text, images } = await personOf(agent).ask(question, signal);
      return withSaid(ok(`The user answered: ${text}`), text, images);
    },
    enterPlanMode: () => {
      plan.set('plan');
      return ok('You are in plan mode.');
    },
    submitPlan: (text) => submitPlan(agent, text),
  };
}

function personOf({ run }: Agent): Person {
  if (!run.person) throw new Error('Nobody is watching this run.');
  return run.person;
}

function writeTodos({ name, run }: Agent, written: Todo[]): Outcome {
  const list = run.state.readiness.of(name);
  const todos = rewriteTodos(list.todos, written);
  run.emit({ type: 'todos', agent: name, todos });
  const unproven = unfinished(todos, list.needsEvidence).some(({ status }) => status === 'completed');
  return ok(
    `To-do list updated.${unproven ? ' Completed items still need evidence: close each with complete_step.' : ''}`,
  );
}

function completeStep({ name, run }: Agent, step: string, evidence: Evidence): Outcome {
  const { readiness } = run.state;
  const closing = closeTodo(readiness.of(name), step, evidence, readiness.ledger);
  if ('problem' in closing) return failed(closing.problem);
  run.emit({ type: 'todos', agent: name, todos: closing.todos });
  return ok(`Closed: ${closing.receipt}.`);
}

function reportBlocker(agent: Agent, reason: string): Outcome {
  const { firstCall } = agent.run.state.readiness;
  // By the turn, since a second report in the same reply is no answer to the question.
  if (firstCall?.tool === 'report_blocker' && firstCall.turn === agent.state.turn)
    return ok(
      'You have not looked at anything yet. Look first; if it really cannot be done, report it again.',
    );
  agent.blocker = agent.run.shell.secrets.redact(reason);
  return ok('Reported.');
}

async function submitPlan(agent: Agent, text: string): Promise<Outcome> {
  const { signal, emit } = agent.run;
  const { plan } = agent.run.permissions;
  if (!plan.isOn) return failed('You are not in plan mode. Go ahead with the work.');
  const review = await personOf(agent).reviewPlan(text, signal);
  emit({ type: 'feedback', agent: agent.name, on: 'plan' });
  const edited =
    review.plan.trim() === text.trim() ? '' : `\n\nThey edited the plan, which now reads:\n\n${review.plan}`;
  if (!review.approved)
    return withSaid(
      ok(
        `The user sent the plan back; revise it and submit it again. Their comments: ${review.comments}${edited}`,
      ),
      review.comments,
      review.images,
    );
  plan.approve(review.plan);
  return ok(`The user approved the plan. Carry it out.${edited}`);
}
