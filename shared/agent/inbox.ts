import { MAIN_AGENT } from '../protocol/stream';
import { type Agent, note, tell } from './agent';
import { runHooks } from './hooks';

/** Gives an agent all that has come for it since its last turn. */
export async function deliver(agent: Agent): Promise<void> {
  const { run, state } = agent;
  for (const message of agent.inbox.splice(0)) {
    const { block, context } = await runHooks(agent, 'UserPromptSubmit', { prompt: message.text });
    if (block !== undefined) {
      run.halted ??= {
        ending: 'error_blocked',
        reason: `A UserPromptSubmit hook refused the message: ${block}`,
      };
      return;
    }
    if (message.images?.length) await run.model.limits.discover(run.signal);
    const blind = Boolean(message.images?.length) && run.model.limits.images === false;
    if (blind) run.emit({ type: 'warning', message: 'This model takes no images, so they were left out.' });
    tell(agent, blind ? { text: message.text } : message);
    if (context) note(agent, 'host', context);
  }
  for (const { id, exitCode } of agent.name === MAIN_AGENT ? run.shell.takeFinishedJobs() : []) {
    note(
      agent,
      'host',
      `[job ${id} has ended${exitCode === undefined ? '' : ` with exit code ${exitCode}`}]`,
    );
  }
  for (const text of agent.name === MAIN_AGENT ? run.notices.splice(0) : []) note(agent, 'host', text);
  const reminder = run.plan.reminder(agent.name, state.turn, agent.registry);
  if (reminder) note(agent, 'plan', reminder);
}
