import type { Config, Price } from '../config/schema';
import type { Monitor } from '../guard/monitor';
import type { Hooks } from '../policy/hooks';
import type { Policy } from '../policy/policy';
import type { AgentEvent } from '../protocol/events';
import type { Ending, Result } from '../protocol/result';
import type { Provider } from '../providers/provider';
import type { Sandbox } from '../workspace/sandbox';
import type { Shell } from '../workspace/shell';
import type { Workspace } from '../workspace/workspace';
import type { AnswerFormat } from './answer';
import type { Budget } from './budget';
import type { Checks } from './checks';
import type { ModelLimits } from './model-limits';
import type { Person } from './person';
import type { PlanMode } from './plan';
import type { SessionState } from './state';

export interface Model {
  provider: Provider;
  limits: ModelLimits;
  price: Price | undefined;
  hasAnswered: boolean;
  /** Why its latest request is being retried. */
  failure?: string;
}

/** What all the agents of one run share. */
export interface Run {
  sessionId: string;
  journalPath: string | undefined;
  config: Config;
  model: Model;
  /** The model that takes over at a fresh start, if it is another. */
  rescuer: Model | undefined;
  /** The model that takes over when the first stays unavailable. */
  fallback: Model | undefined;
  monitor: Monitor;
  workspace: Workspace;
  shell: Shell;
  policy: Policy;
  sandbox: Sandbox | undefined;
  hooks: Hooks | undefined;
  /** Undefined when nobody is watching. */
  person: Person | undefined;
  plan: PlanMode;
  state: SessionState;
  budget: Budget;
  checks: Checks;
  answerFormat: AnswerFormat | undefined;
  denials: Result['permission_denials'];
  /** Calls that the person has rejected since their last message, with their reasons. */
  rejections: Map<string, string>;
  /** What the result's reason must say besides how the run ended. */
  caveats: string[];
  /** What the person did, for the main agent's next turn. */
  notices: string[];
  /** Set when a hook has ended the run. */
  halted?: End;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
}

/** How one agent's work ended. */
export interface End {
  ending: Ending;
  reason: string;
}
