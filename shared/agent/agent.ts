import type { Pass } from '../proof/pass';
import { initialReadiness, type ReadinessState } from '../proof/readiness';
import type { Image } from '../protocol/messages';
import type { Registry } from '../tools/registry';
import { systemPrompt } from './prompts';
import type { Run } from './run';
import type { AgentState } from './state';

export interface Agent {
  name: string;
  run: Run;
  registry: Registry;
  system: string;
  state: AgentState;
  pass: Pass;
  readiness: ReadinessState;
  /** The ledger's count of writes when it started. */
  writesAtStart: number;
  /** The person's messages that it has not yet been given. */
  inbox: UserMessage[];
  /** Whether a Stop hook sent its last answer back. */
  heldByStopHook: boolean;
}

export interface UserMessage {
  text: string;
  images?: Image[];
}

/** `callId` is the call that starts a subagent. */
export function startAgent(run: Run, name: string, registry: Registry, callId?: string): Agent {
  const isMain = callId === undefined;
  const tools = registry.names;
  const system = systemPrompt(run, isMain);
  const can_rescue = (isMain && (run.config.rescue || run.rescuer !== undefined)) || undefined;
  run.emit({ type: 'agent_start', agent: name, system, tools, call_id: callId, can_rescue });
  const writesAtStart = run.state.ledger.writes;
  return {
    name,
    run,
    registry,
    system,
    state: run.state.of(name),
    ...freshProof(),
    writesAtStart,
    inbox: [],
    heldByStopHook: false,
  };
}

/** A task or a person's message starts the guard afresh. Receipts and to-dos stay. */
export function tell(agent: Agent, { text, images }: UserMessage): void {
  const { run } = agent;
  run.emit({ type: 'user', agent: agent.name, text, images });
  Object.assign(agent, freshProof());
}

export const freshProof = (): Pick<Agent, 'pass' | 'readiness'> => ({
  pass: 'none',
  readiness: initialReadiness(),
});

export function note(agent: Agent, source: 'guard' | 'plan' | 'host', text: string): void {
  agent.run.emit({ type: 'note', agent: agent.name, source, text });
}
