// The agent loop: ask the model, run its calls, do what the guard decides, and judge its final answer.
import type { Finding, Halt, Verdict } from '../guard/types';
import { preview } from '../guard/words';
import { verify } from '../proof/verifiers';
import { messageOf } from '../protocol/errors';
import type { Outcome } from '../protocol/outcome';
import { MAIN_AGENT } from '../protocol/stream';
import { failed, ok } from '../tools/tool';
import { type Agent, type End, note, remindOfMode, startAgent } from './agent';
import { runBatch } from './calls';
import { askWithinWindow, makeRoom } from './compaction';
import { clipped, rescue } from './history';

/** Replies in a row that neither act nor answer, after which even a run without an enforcing guard ends. */
const MAX_IDLE_REPLIES = 6;

/**
 * Runs one agent, turn by turn, until it ends. Rejects when the run's signal fires or the provider
 * fails for good.
 */
export async function runAgent(agent: Agent): Promise<End> {
  const { run, name } = agent;
  let idle = 0;
  let isWarned = false;
  for (;;) {
    await deliver(agent);
    run.signal.throwIfAborted();
    if (run.hooks.halted) return run.hooks.halted;
    const exhausted = run.models.budget.takeTurn();
    if (exhausted) return outOfBudget(agent, exhausted);
    isWarned ||= warnOfBudget(agent);

    await makeRoom(agent);
    const reply = await askWithinWindow(agent, 'turn');
    if (reply.stop === 'refusal') return { ending: 'error_blocked', reason: 'The model refused to go on.' };
    await runBatch(agent, reply, delegate);
    run.signal.throwIfAborted();
    if (agent.blocker !== undefined) return blocked(agent.blocker);
    const verdict = run.state.monitor.verdictOf(name);
    idle = verdict?.flaw ? idle + 1 : 0;

    let end: End | undefined;
    if (verdict) {
      if (verdict.flaw && !verdict.note && !verdict.halt)
        note(agent, 'host', 'That was no answer. Make a tool call, or give a short final answer.');
      end = await applyVerdict(agent, verdict);
      if (verdict.halt) idle = 0;
      if (idle >= MAX_IDLE_REPLIES)
        end = {
          ending: 'error_stuck',
          reason: `${idle} replies in a row held neither a call nor an answer.`,
        };
    } else if (agent.inbox.length === 0) {
      end = await judgeAnswer(agent);
    }
    // A person who wrote while the answer was being checked is still owed a reply.
    if (end && !(end.ending === 'success' && agent.inbox.length > 0)) return end;
  }
}

function blocked(answer: string): End {
  return { ending: 'error_blocked', reason: `The model reported a blocker: ${preview(answer, 300)}`, answer };
}

function warnOfBudget(agent: Agent): boolean {
  const left = agent.run.models.budget.nearEnd();
  if (left)
    note(agent, 'host', `[budget] ${left}. Leave the files in a working state, and give your answer.`);
  return left !== undefined;
}

async function outOfBudget(agent: Agent, reason: string): Promise<End> {
  if (agent.name === MAIN_AGENT && agent.run.models.budget.requestsLeft() >= 1) {
    note(
      agent,
      'host',
      `[budget] ${reason} Without calling a tool, say what is done and what is left to do.`,
    );
    await wrapUp(agent);
  }
  return { ending: 'error_budget', reason };
}

/** Gives an agent all that has come for it since its last turn. */
async function deliver(agent: Agent): Promise<void> {
  const { run, name } = agent;
  for (const message of agent.inbox.splice(0)) {
    const { block, context } = await run.hooks.run(name, 'UserPromptSubmit', { prompt: message.text });
    if (block !== undefined) {
      run.hooks.halt(`A UserPromptSubmit hook refused the message: ${block}`);
      return;
    }
    if (message.images?.length) await run.models.current.limits.discover(run.signal);
    const blind = Boolean(message.images?.length) && run.models.current.limits.images === false;
    if (blind) run.emit({ type: 'warning', message: 'This model takes no images, so they were left out.' });
    const images = blind ? undefined : message.images;
    const skill = run.briefing.skillFor(message.text);
    run.emit({ type: 'user', agent: name, text: message.text, images, skill });
    if (context) note(agent, 'host', context);
  }
  for (const { id, exitCode } of name === MAIN_AGENT ? run.shell.takeFinishedJobs() : []) {
    note(
      agent,
      'host',
      `[job ${id} has ended${exitCode === undefined ? '' : ` with exit code ${exitCode}`}]`,
    );
  }
  for (const text of agent.notices.splice(0)) note(agent, 'host', text);
  remindOfMode(agent);
}

/** Does what the guard decided about a batch. Undefined means that the agent goes on. */
async function applyVerdict(agent: Agent, verdict: Verdict): Promise<End | undefined> {
  const { progress, onlyBookkeeping, failingTests, findings, halt } = verdict;
  const counters = agent.run.state.monitor.counters(agent.name);
  agent.run.emit({
    type: 'progress',
    agent: agent.name,
    turn: agent.state.turn,
    progress,
    only_bookkeeping: onlyBookkeeping || undefined,
    failing_tests: failingTests,
    counters,
  });
  for (const finding of findings) report(agent, finding);
  if (verdict.note) note(agent, 'guard', verdict.note);
  if (!halt) return undefined;
  if (halt.action === 'rescue') {
    await rescue(agent, halt);
    return undefined;
  }
  if (halt.action === 'pause') {
    if (await goesOn(agent, halt)) return undefined;
    return { ending: halt.ending, reason: `You chose to stop at the pause. ${halt.reason}`, byPerson: true };
  }
  if (halt.action === 'wrap_up') await wrapUp(agent);
  if (halt.action !== 'stop')
    report(agent, { rule: halt.rule, action: 'stop', message: halt.reason, turns: halt.turns });
  return { ending: halt.ending, reason: `The guard ended the run (${halt.rule}). ${halt.reason}` };
}

/** Lets the person decide what a stuck agent does next. False means stop. */
async function goesOn(agent: Agent, halt: Halt): Promise<boolean> {
  const answer = await agent.run.person?.pause(halt.reason, agent.run.signal);
  if (!answer || answer.choice === 'stop') return false;
  if (answer.choice === 'hint') agent.inbox.push({ text: answer.text, images: answer.images });
  else if (answer.choice === 'rescue') await rescue(agent, halt);
  else if (answer.choice === 'retry')
    await agent.run.tryAgain(agent, { ending: halt.ending, reason: halt.reason });
  else agent.run.emit({ type: 'feedback', agent: agent.name, on: 'pause' });
  return true;
}

/** Asks for a closing report. It is a courtesy: the run has ended whether or not one can be had. */
async function wrapUp(agent: Agent): Promise<void> {
  const { run } = agent;
  if (run.models.budget.spent()) return;
  try {
    await askWithinWindow(agent, 'wrap_up');
  } catch (error) {
    run.signal.throwIfAborted();
    run.emit({ type: 'warning', message: `The model gave no closing report. ${messageOf(error)}` });
  }
}

/** Has the verifiers judge a reply without calls. Undefined means that it was sent back. */
async function judgeAnswer(agent: Agent): Promise<End | undefined> {
  const { name, run, state } = agent;
  const { readiness } = run.state;
  const planning = run.permissions.plan.isOn;
  if (!planning) await run.workspace.settle();
  const isMain = name === MAIN_AGENT;
  const verification = await verify(run.verifiers, {
    agent: name,
    text: state.lastText,
    isMain,
    wrote: readiness.hasWritten(name),
    owesProof: run.proof.isOwed(),
    planning,
    watched: isMain && run.person !== undefined,
  });
  const { format = true, checks } = verification.passed;
  if (planning && format) return { ending: 'success', reason: 'The model answered in plan mode.' };
  if (run.hooks.halted) return run.hooks.halted;

  const judgement = readiness.judge(name, verification);
  const find = (action: Finding['action'], message: string): void =>
    report(agent, { rule: 'readiness', action, message, turns: [state.turn] });
  switch (judgement.verdict) {
    case 'accept':
      for (const text of judgement.notes) find('remind', text);
      return {
        ending: 'success',
        reason: checks
          ? 'The model finished and every check passed.'
          : unchecked(run.permissions.denials.length),
      };
    case 'send_back':
      find('refuse', judgement.reason);
      note(agent, 'guard', judgement.note);
      return undefined;
    case 'end':
      if (judgement.ending === 'error_unverified') find('stop', judgement.reason);
      return judgement;
  }
}

function unchecked(refused: number): string {
  if (refused === 0) return 'The model finished.';
  return `The model gave its answer, but ${refused} of its calls had been refused, and no check confirms the work.`;
}

function report({ name, run, state }: Agent, { rule, action, message, turns, spent }: Finding): void {
  run.emit({ type: 'guard', rule, action, turn: state.turn, agent: name, message, turns, spent });
}

/** Runs a subagent with a history and a guard of its own, on the run's budget and permissions. */
async function delegate(
  { run, registry }: Agent,
  callId: string,
  prompt: string,
  outputLimit: number,
): Promise<Outcome> {
  const subagent = startAgent(run, `agent-${run.state.agentCount}`, registry.forSubagent(), callId);
  run.emit({ type: 'user', agent: subagent.name, text: prompt });
  const { ending, reason, answer: reported } = await runAgent(subagent);
  const answer = clipped(reported ?? subagent.state.lastText, outputLimit);
  return ending === 'success'
    ? ok(answer)
    : failed(`The subagent did not finish. ${reason}\n\n${answer}`.trim());
}
