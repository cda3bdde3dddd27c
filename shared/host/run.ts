// One run of a session: its parts are put together here, and taken down with a result that says how it went.
import type { End, Run } from '../agent/agent';
import { RunHooks } from '../agent/hooks';
import { Models } from '../agent/models';
import { Permissions } from '../agent/permissions';
import type { Person } from '../agent/person';
import type { PlanMode } from '../agent/plan';
import { systemPrompt } from '../agent/prompts';
import { headwayHome } from '../config/home';
import { Briefing } from '../instructions/briefing';
import type { Baseline } from '../proof/baseline';
import { claims } from '../proof/claims';
import { todoItems } from '../proof/todos';
import { type AnswerFormat, fitsFormat, listed, stopHooks } from '../proof/verifiers';
import { messageOf } from '../protocol/errors';
import type { FileChange } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import { STOP_PRESSED } from '../protocol/stop';
import { MAIN_AGENT } from '../protocol/stream';
import { ProviderError } from '../providers/provider';
import { redactor } from '../workspace/secrets';
import { Shell } from '../workspace/shell';
import { Workspace } from '../workspace/workspace';
import { Attempts } from './attempts';
import { recoverExperiments } from './experiment';
import type { ResourceOptions, Resources } from './resources';
import { proveRun, type RunProof } from './run-proof';

export interface RunOptions extends ResourceOptions {
  /** Where the host stores the events; hooks are told. */
  journalPath?: string;
  /** More files that the host writes during a run. Their changes are no work of the agent's. */
  ownFiles?: string[];
  answerFormat?: AnswerFormat;
  /** Given only where someone is watching. */
  person?: Person;
}

/** What outlasts a run, and so comes from its session. */
interface SessionParts extends Pick<Run, 'state' | 'emit'> {
  resources: Resources;
  plan: PlanMode;
  secrets: string[];
  baseline: Baseline;
  /** The problems with instructions and skills that the user has been told of. */
  warned: Set<string>;
  /** Tells the model something with its next turn. */
  inform: (text: string) => void;
}

export interface StartedRun {
  run: Run;
  proof: RunProof;
  attempts: Attempts;
  /** Ends every process of the run, and gives its result. `started` is when its clock began. */
  finish: (end: End, started: number) => Promise<Result>;
}

export async function startRun(
  options: RunOptions,
  session: SessionParts,
  signal: AbortSignal,
): Promise<StartedRun> {
  const { id, root, config, provider, env, store, person, journalPath, ownFiles, answerFormat } = options;
  const { resources, plan, secrets, state, emit, baseline, inform } = session;
  const { policy, servers, sandbox } = resources;
  const { passEnv } = config;
  const watched = person !== undefined;
  emit({
    type: 'run_start',
    session_id: id,
    cwd: root,
    surface: person ? 'interactive' : 'headless',
    provider: provider.name,
    model: provider.model,
    permission_mode: plan.mode,
    guard_mode: config.guard.mode,
  });
  const warn = (message: string): void => emit({ type: 'warning', message });
  [...policy.warnings.splice(0), ...(servers?.warnings.splice(0) ?? [])].forEach(warn);
  // Before the workspace is first looked at. A run that is stopped while it waits ends with its first turn.
  await recoverExperiments({ root, store, warn, signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  const defaultTimeout = config.commandTimeout;
  const shell = new Shell({
    root,
    env,
    passEnv,
    defaultTimeout,
    secrets,
    sandbox,
    watched,
    keep: resources.keep,
  });
  const batches: FileChange[][] = [];
  const workspace = new Workspace({
    root,
    store,
    protect: config.protect,
    confined: sandbox !== undefined,
    own: [journalPath ?? [], ownFiles ?? []].flat(),
    watched,
    hasJobs: () => shell.busy,
    onChanges(changes, call_id) {
      batches.push(changes);
      emit({ type: 'changes', changes, call_id });
    },
  });
  const caveats = workspace
    .idlePatterns()
    .map((pattern) => `The protected pattern ${pattern} matches no file.`);
  caveats.forEach(warn);

  const commands =
    Object.keys(config.hooks).length > 0
      ? new (await import('../policy/hooks')).Hooks({ hooks: config.hooks, root, env, passEnv })
      : undefined;
  const hooks = new RunHooks({ hooks: commands, sessionId: id, journalPath, workspace, plan, signal, emit });
  const models = new Models(resources.models, config.budget, { watched, signal, emit });
  const outputLimit = (): number => models.current.limits.outputLimit();
  const proving = proveRun({
    ...{ config, workspace, shell, store, signal, emit, outputLimit },
    ...{ baseline, policy, plan, inform },
    isOpen: person?.isOpen?.bind(person),
  });
  const { checks, prover } = proving;
  const attempts = new Attempts({ id, store, env, workspace, shell, person, batches }, proving, baseline);
  const briefing = await Briefing.open({
    root,
    home: headwayHome(env),
    mayRead: (path) => policy.mayRead(path),
    warned: session.warned,
    warn,
  });
  policy.openForReading(briefing.readable);
  const facts = {
    root,
    config,
    watched,
    permissions: redactor(env, secrets)(policy.summary(plan.initial, watched)),
    sandbox: sandbox?.describe,
    format: answerFormat?.instruction,
    instructions: briefing.opening,
  };
  const run: Run = {
    config,
    env,
    models,
    workspace,
    shell,
    permissions: new Permissions(policy, plan, person),
    hooks,
    briefing,
    person,
    proof: proving,
    verifiers: [
      ...proving.verifiers,
      fitsFormat(answerFormat),
      stopHooks((fields) => hooks.run(MAIN_AGENT, 'Stop', fields)),
      claims(
        () => state.readiness.facts,
        () => shell.busy,
        // What an earlier run proved says nothing of this one's task.
        () => prover.proof().level === 'proven' && workspace.fingerprint !== '',
      ),
      todoItems(state.readiness, config.guard.mode, caveats),
    ],
    tryAgain: (agent, end) => attempts.tryAgain(agent, end),
    systemPrompt: (isMain) => systemPrompt(facts, isMain),
    state,
    emit,
    signal,
  };

  async function finish(end: End, started: number): Promise<Result> {
    const { budget } = models;
    // Read first: a server that writes a last log line as it is stopped does not undo a check.
    const { checks: checked, proof } = attempts.findings ?? {
      checks: checks.results(),
      proof: prover.proof(),
    };
    const doubts = proof.concerns.map(({ message }) => message).filter((text) => !end.reason.includes(text));
    const notes = [end.reason, ...doubts, ...proof.notes, ...caveats, ...hooks.failures];
    try {
      await Promise.all([shell.close(), commands?.close()]);
      await workspace.settle();
      const lost = lossIn(await workspace.discarded(), id);
      if (lost) warn(lost);
      notes.push(lost);
    } catch (error) {
      warn(`Could not tidy up after the run: ${messageOf(error)}`);
    }
    const { lastText } = state.of(MAIN_AGENT);
    const read = end.ending === 'success' ? answerFormat?.read(lastText) : undefined;
    const answer =
      read && 'value' in read
        ? { result: JSON.stringify(read.value), structured_output: read.value }
        : { result: end.answer ?? lastText };
    const tried = attempts.list();
    const work = workspace.modelsChanges();
    const diffstat =
      work[0] &&
      (await (
        await import('../workspace/diffstat')
      ).diffstat(work, { root, store, redact: redactor(env, secrets) }));
    return {
      type: 'result',
      subtype: end.ending,
      is_error: end.ending !== 'success',
      ...answer,
      reason: notes.filter(Boolean).join(' '),
      ...(end.fault && { fault: end.fault }),
      ...(end.byPerson && { by_person: true }),
      session_id: id,
      num_turns: budget.turns,
      duration_ms: Date.now() - started,
      usage: budget.usage,
      total_cost_usd: budget.cost,
      files_changed: workspace.changedFiles(),
      ...(diffstat && { diffstat }),
      checks: checked,
      proof,
      ...(tried && { attempts: tried }),
      permission_denials: run.permissions.denials,
    };
  }

  return { run, proof: proving, attempts, finish };
}

function lossIn(paths: string[], sessionId: string): string {
  if (paths.length === 0) return '';
  return `A command discarded uncommitted work in ${listed(paths)}; \`headless-runner sessions undo ${sessionId}\` brings it back.`;
}

/** How a run ended that was cut off by `error`. */
export function endByError(error: unknown, { config, signal, models }: Run, interrupt: AbortSignal): End {
  const { failure } = models.current;
  if (interrupt.aborted) {
    const why = messageOf(interrupt.reason);
    return { ending: 'error_interrupted', reason: `Interrupted: ${why}`, byPerson: why === STOP_PRESSED };
  }
  if (signal.aborted)
    return {
      ending: 'error_budget',
      reason: `The budget of ${String(config.budget.timeout)} seconds ran out${failure ? ` while waiting for the model: ${failure}` : '.'}`,
    };
  return error instanceof ProviderError
    ? { ending: 'error_provider', reason: error.message, fault: error.fault }
    : { ending: 'error_internal', reason: messageOf(error) };
}
