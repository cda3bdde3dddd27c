import type { Config, Price } from '../config/schema';
import { Policy } from '../policy/policy';
import { messageOf, UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import type { PermissionMode } from '../protocol/outcome';
import type { Result } from '../protocol/result';
import { MAIN_AGENT } from '../protocol/stream';
import { priceOf } from '../providers/prices';
import { type Provider, ProviderError } from '../providers/provider';
import { createRegistry, type Registry, toolName } from '../tools/registry';
import { redactor } from '../workspace/secrets';
import { Shell } from '../workspace/shell';
import { Workspace } from '../workspace/workspace';
import { type Agent, startAgent, tell, type UserMessage } from './agent';
import { Budget } from './budget';
import { catchUp } from './changes';
import { Checks, checkWhatWasLeft } from './checks';
import { runAgent } from './loop';
import type { Person } from './person';
import { PlanMode } from './plan';
import { redactEvent } from './redact';
import type { End, Run } from './run';
import { SessionState } from './state';

const OUTPUT_LIMIT = 30_000;

export interface SessionOptions {
  id: string;
  /** The workspace's real path. */
  root: string;
  config: Config;
  provider: Provider;
  env: NodeJS.ProcessEnv;
  /** A private folder outside the workspace, for earlier contents of files. */
  store: string;
  /** Values to redact besides those in `env`. */
  secrets?: string[];
  /** The surface: given only where someone is watching. */
  person?: Person;
  /** Gets every event, already redacted. */
  onEvent: (event: AgentEvent) => void;
}

/** One conversation: a run for each message that it is given. */
export class Session {
  private readonly state = new SessionState();
  private readonly registry: Registry;
  private readonly policy: Policy;
  private readonly plan: PlanMode;
  private readonly price: Price | undefined;
  private readonly redact: (text: string) => string;
  private main?: Agent;

  /** Throws a `UsageError` for a configuration that cannot work, before any request. */
  constructor(private readonly options: SessionOptions) {
    const { root, config, provider, env, person } = options;
    const { permissions, checks, protect } = config;
    this.registry = createRegistry(config.tools, person !== undefined);
    this.policy = new Policy({
      root,
      allow: permissions.allow,
      deny: permissions.deny,
      checks,
      protect,
      toolName,
    });
    this.plan = new PlanMode(permissions.mode, this.registry.find('exit_plan_mode') !== undefined, this.emit);
    this.redact = redactor(env, options.secrets);
    this.price = priceOf(provider.model, config.prices);
    if (config.budget.maxCost !== undefined && !this.price) {
      throw new UsageError(
        `--max-cost needs a price, and none is known for "${provider.model}". Add it under "prices" in the config, or use --max-total-tokens.`,
      );
    }
  }

  /** Never rejects: however the run ends, its last event is the one result, and no process is left. */
  async run(message: UserMessage, interrupt: AbortSignal): Promise<Result> {
    const started = Date.now();
    const { timeout } = this.options.config.budget;
    const deadline = new AbortController();
    const timer = timeout === undefined ? undefined : setTimeout(() => deadline.abort(), timeout * 1000);
    const run = this.startRun(AbortSignal.any([interrupt, deadline.signal]));

    let end: End;
    try {
      this.main = startAgent(run, MAIN_AGENT, this.registry);
      tell(this.main, message);
      end = await runAgent(this.main);
      await checkWhatWasLeft(run, end);
    } catch (error) {
      if (interrupt.aborted)
        end = { ending: 'error_interrupted', reason: `Interrupted: ${messageOf(interrupt.reason)}` };
      else if (deadline.signal.aborted)
        end = { ending: 'error_budget', reason: `The budget of ${String(timeout)} seconds ran out.` };
      else
        end = {
          ending: error instanceof ProviderError ? 'error_provider' : 'error_internal',
          reason: messageOf(error),
        };
    }
    clearTimeout(timer);
    this.main = undefined;
    return this.finish(run, end, started);
  }

  /** Gives the running agent a person's message before its next turn. False when no run is going. */
  steer(message: UserMessage): boolean {
    this.main?.inbox.push(message);
    this.main?.run.rejections.clear();
    return this.main !== undefined;
  }

  setMode(mode: PermissionMode): void {
    this.plan.set(mode);
  }

  private readonly emit = (raw: AgentEvent): void => {
    const event = redactEvent(raw, this.redact);
    this.state.apply(event);
    this.options.onEvent(event);
  };

  private startRun(signal: AbortSignal): Run {
    const { id, root, config, provider, env, store, person, secrets } = this.options;
    this.emit({
      type: 'run_start',
      session_id: id,
      cwd: root,
      surface: person ? 'interactive' : 'headless',
      provider: provider.name,
      model: provider.model,
      permission_mode: this.plan.mode,
      guard_mode: config.guard.mode,
    });
    return {
      config,
      provider,
      person,
      signal,
      workspace: new Workspace({ root, store, protect: config.protect }),
      shell: new Shell({
        root,
        env,
        passEnv: config.passEnv,
        defaultTimeout: config.commandTimeout,
        secrets,
      }),
      policy: this.policy,
      plan: this.plan,
      state: this.state,
      budget: new Budget(config.budget, this.price),
      checks: new Checks(config.checks),
      denials: [],
      rejections: new Map(),
      leftRunning: false,
      outputLimit: OUTPUT_LIMIT,
      emit: this.emit,
    };
  }

  private async finish(run: Run, end: End, started: number): Promise<Result> {
    const { budget, workspace } = run;
    // Read first: a server that writes a last log line as it is stopped does not undo a check.
    const checks = run.checks.results(workspace.fingerprint);
    try {
      await run.shell.close();
      await catchUp(run);
    } catch (error) {
      this.emit({ type: 'warning', message: `Could not tidy up after the run: ${messageOf(error)}` });
    }
    const result: Result = {
      type: 'result',
      subtype: end.ending,
      is_error: end.ending !== 'success',
      result: this.state.of(MAIN_AGENT).lastText,
      reason: end.reason,
      session_id: this.options.id,
      num_turns: budget.turns,
      duration_ms: Date.now() - started,
      usage: budget.usage,
      total_cost_usd: budget.cost(),
      files_changed: workspace.changedFiles(),
      checks,
      permission_denials: run.denials,
    };
    this.emit(result);
    return redactEvent(result, this.redact) as Result;
  }
}
