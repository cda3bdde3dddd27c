import type { Finding } from '../guard/types';
import { judgeAnswer as judge } from '../proof/readiness';
import { MAIN_AGENT } from '../protocol/stream';
import { type Agent, note } from './agent';
import type { Unmet } from './checks';
import { runHooks } from './hooks';
import type { End } from './run';
import { report } from './verdict';

/** A form that the final answer must have. */
export interface AnswerFormat {
  /** For the system prompt. */
  instruction: string;
  read(text: string): { value: unknown } | { problem: string };
}

/** Judges a reply without calls. Undefined means that it was sent back. */
export async function judgeAnswer(agent: Agent): Promise<End | undefined> {
  const { run, state } = agent;
  const misfit = misfitOf(agent);
  if (run.plan.isOn && misfit.length === 0) {
    await stopHookObjections(agent);
    return { ending: 'success', reason: 'The model answered in plan mode.' };
  }

  await run.workspace.settle();
  const { ledger } = run.state;
  const wrote = ledger.writes > agent.writesAtStart;
  // A person who only asked a question does not want to wait for the test suite.
  const verifies = agent.name === MAIN_AGENT && !run.plan.isOn && (wrote || !run.person);
  const unmet = verifies ? await run.checks.unmet(run) : [];
  unmet.push(...misfit, ...(await stopHookObjections(agent)));
  if (run.halted) return run.halted;
  const checked = verifies && run.config.checks.length > 0;
  const judgement = judge(
    agent.readiness,
    { turn: state.turn, unmet: unmet.map(({ what }) => what), checked, wrote, todos: state.todos, ledger },
    {
      mode: run.config.guard.mode,
      pass: agent.pass,
      watched: agent.name === MAIN_AGENT && run.person !== undefined,
      tools: agent.registry.names,
    },
  );
  const find = (action: Finding['action'], message: string): void =>
    report(agent, { rule: 'readiness', action, message, turns: [state.turn] });

  switch (judgement.verdict) {
    case 'accept':
      if (judgement.leftOpen) find('remind', `${judgement.leftOpen}.`);
      return {
        ending: 'success',
        reason: checked ? 'The model finished and every check passed.' : unchecked(run.denials.length),
      };
    case 'send_back':
      find('refuse', judgement.reason);
      note(
        agent,
        'guard',
        [judgement.note, ...unmet.map(({ detail }) => detail)].filter(Boolean).join('\n\n'),
      );
      return undefined;
    case 'end':
      if (judgement.ending === 'error_unverified') find('stop', judgement.reason);
      return judgement;
  }
}

function misfitOf({ name, run, state }: Agent): Unmet[] {
  const read = name === MAIN_AGENT ? run.answerFormat?.read(state.lastText) : undefined;
  return read && 'problem' in read
    ? [{ what: 'The answer does not fit the schema', detail: read.problem }]
    : [];
}

async function stopHookObjections(agent: Agent): Promise<Unmet[]> {
  if (agent.name !== MAIN_AGENT) return [];
  const fields = { stop_hook_active: agent.heldByStopHook, last_assistant_message: agent.state.lastText };
  const { block } = await runHooks(agent, 'Stop', fields);
  agent.heldByStopHook = block !== undefined;
  return block === undefined ? [] : [{ what: 'A Stop hook objects', detail: block }];
}

function unchecked(refused: number): string {
  if (refused === 0) return 'The model finished.';
  return `The model gave its answer, but ${refused} of its calls had been refused, and no check confirms the work.`;
}
