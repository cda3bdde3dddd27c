// An agent is one conversation with a model. A run is one main agent and its subagents.
import type { Config } from '../config/schema';
import type { Briefing } from '../instructions/briefing';
import type { Verifier } from '../proof/verifiers';
import type { AgentEvent } from '../protocol/events';
import type { Image } from '../protocol/messages';
import type { Ending, Fault } from '../protocol/result';
import type { Registry } from '../tools/registry';
import type { Access } from '../tools/tool';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';
import type { RunHooks } from './hooks';
import type { Models } from './models';
import type { Permissions } from './permissions';
import type { Person } from './person';
import type { AgentState, SessionState } from './state';

/** What all the agents of one run share. */
export interface Run {
  config: Config;
  env: NodeJS.ProcessEnv;
  models: Models;
  workspace: Workspace;
  shell: Shell;
  permissions: Permissions;
  hooks: RunHooks;
  briefing: Briefing;
  /** Undefined when nobody is watching. */
  person: Person | undefined;
  /** What a final answer must satisfy. */
  verifiers: readonly Verifier[];
  proof: {
    /** Called just before a call takes effect that may write. */
    beforeCall: (tool: string, access: Access) => Promise<void>;
    isOwed: () => boolean;
  };
  /** Takes the run's changes back, and starts the agent anew. `end` is how it would have ended. */
  tryAgain: (agent: Agent, end: End) => Promise<void>;
  systemPrompt: (isMain: boolean) => string;
  /** Follows from the events, so `emit` is the way to change it. */
  state: SessionState;
  emit: (event: AgentEvent) => void;
  signal: AbortSignal;
}

export interface Agent {
  name: string;
  run: Run;
  registry: Registry;
  system: string;
  state: AgentState;
  /** The person's messages that it has not yet been given. */
  inbox: UserMessage[];
  /** What the person did meanwhile, such as an undo, for its next turn. */
  notices: string[];
  /** What it has just reported to be in its way. */
  blocker?: string;
}

export interface UserMessage {
  text: string;
  images?: Image[];
}

/** How one agent's work ended. */
export interface End {
  ending: Ending;
  reason: string;
  fault?: Fault;
  /** The person chose to stop. */
  byPerson?: boolean;
  /** The result, if that is not the model's last text. */
  answer?: string;
}

/** `callId` is the call that starts a subagent. */
export function startAgent(run: Run, name: string, registry: Registry, callId?: string): Agent {
  const isMain = callId === undefined;
  const system = run.systemPrompt(isMain);
  // With several attempts, the rescue model waits for the second, which starts from clean files.
  const hasRescuer = run.models.rescuer !== undefined && run.config.attempts === 1;
  const can_rescue = (isMain && (run.config.rescue || hasRescuer)) || undefined;
  run.emit({ type: 'agent_start', agent: name, system, tools: registry.names, call_id: callId, can_rescue });
  return { name, run, registry, system, state: run.state.of(name), inbox: [], notices: [] };
}

/** Adds words to the agent's history, which the model sees with its next request. */
export function note(agent: Agent, source: 'guard' | 'plan' | 'host', text: string): void {
  agent.run.emit({ type: 'note', agent: agent.name, source, text });
}

export function remindOfMode(agent: Agent): void {
  const { permissions } = agent.run;
  const { plan } = permissions;
  const reminder = plan.reminder(agent.name, agent.state.turn, agent.registry);
  if (reminder) note(agent, 'plan', reminder);
  const change = plan.change(agent.name, (mode) => permissions.summary(mode));
  if (change) note(agent, 'host', change);
}
