import type { AgentEvent } from '../protocol/events';
import type { PermissionMode } from '../protocol/outcome';
import { MAIN_AGENT } from '../protocol/stream';
import type { Registry } from '../tools/registry';

const REMIND_EVERY = 10;

const REMINDER =
  'Plan mode is on. Read and search as you need, but change nothing: edits and commands that write are refused. ' +
  'Work out a plan: the files to change, the steps, and how to verify them.';
const SHORT_REMINDER = 'Plan mode is still on: change nothing.';
const SUBMIT = 'Submit the plan with exit_plan_mode; only approval ends plan mode.';
const NON_INTERACTIVE_ADDENDUM =
  'This run is non-interactive: nobody can answer a question or approve the plan. Give the plan as your final answer.';
const LEFT = 'Plan mode is off: you may make changes.';
const CHANGED = 'The permissions have changed.';

/** The session's permission mode, and what each agent has been told of it. */
export class PlanMode {
  /** The mode that an approved plan is carried out in. */
  private working: PermissionMode;
  /** For each agent that believes plan mode is on, the turn of its last reminder. */
  private readonly reminded = new Map<string, number>();
  /** For each agent that has been told of a change of mode, the mode that it believes in. */
  private readonly told = new Map<string, PermissionMode | 'unknown'>();
  /** The mode that the system prompt names. Changes are appended, so that the prompt cache holds. */
  readonly initial: PermissionMode;

  constructor(
    public mode: PermissionMode,
    /** Read from the registry, not from a request, so that it is right on the first request too. */
    private readonly canBeLeft: boolean,
    private readonly emit: (event: AgentEvent) => void,
  ) {
    this.initial = mode;
    this.working = mode === 'plan' ? 'default' : mode;
  }

  get isOn(): boolean {
    return this.mode === 'plan';
  }

  set(mode: PermissionMode, plan?: string): void {
    if (mode === this.mode && plan === undefined) return;
    if (mode !== 'plan') this.working = mode;
    this.mode = mode;
    this.emit({ type: 'mode', mode, plan });
  }

  approve(plan: string): void {
    this.set(this.working, plan);
  }

  /** A resumed model may still believe in a mode that is now off. */
  recall(history: readonly AgentEvent[]): void {
    const last = history.findLast(
      (event) => event.type === 'note' && event.source === 'plan' && event.agent === MAIN_AGENT,
    );
    if (last?.type === 'note' && last.text !== LEFT) this.reminded.set(MAIN_AGENT, -Infinity);
    const wasChanged = history.some(
      (event) => event.type === 'note' && event.agent === MAIN_AGENT && event.text.startsWith(CHANGED),
    );
    if (wasChanged) this.told.set(MAIN_AGENT, 'unknown');
  }

  /** Compaction has removed an agent's reminders. */
  forget(agent: string): void {
    this.reminded.delete(agent);
    this.told.delete(agent);
  }

  /** What to tell an agent that believes in another mode. Plan mode has its own reminders. */
  change(agent: string, summaryOf: (mode: PermissionMode) => string): string | undefined {
    if (this.isOn || this.mode === (this.told.get(agent) ?? this.initial)) return undefined;
    this.told.set(agent, this.mode);
    return `${CHANGED} ${summaryOf(this.mode)}`;
  }

  /** What to tell an agent before its next turn: at once, and then sparingly. */
  reminder(agent: string, turn: number, registry: Registry): string | undefined {
    if (!this.isOn) return this.reminded.delete(agent) ? LEFT : undefined;
    const last = this.reminded.get(agent);
    if (last !== undefined && turn - last < REMIND_EVERY) return undefined;
    this.reminded.set(agent, turn);
    const reminder = [
      last === undefined ? REMINDER : SHORT_REMINDER,
      ...(registry.find('exit_plan_mode') ? [SUBMIT] : []),
    ].join(' ');
    return this.canBeLeft ? reminder : `${reminder}\n\n${NON_INTERACTIVE_ADDENDUM}`;
  }
}
