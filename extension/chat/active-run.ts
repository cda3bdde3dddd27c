import type { AgentEvent } from '../../shared/protocol/events';
import { STOP_PRESSED } from '../../shared/protocol/stop';
import type { ModelsOfRun, StopCause } from './live';

/** Each follows "Interrupted: " in the run's result. */
const REASONS: Record<StopCause, string> = {
  person: STOP_PRESSED,
  session: 'you went to another session.',
  undo: 'you went back to an earlier point.',
  window: 'the window was reloaded or closed.',
};

/** The run that is going. */
export class ActiveRun {
  readonly ended: Promise<void>;
  private readonly stopper = new AbortController();
  private inUse: string;

  constructor(
    private readonly firstModel: string,
    /** The name of the chosen model when the run began. */
    private readonly firstChoice: string | undefined,
    work: (signal: AbortSignal) => Promise<void>,
  ) {
    this.inUse = firstModel;
    this.ended = work(this.stopper.signal);
  }

  /** Whether the event has put another model in use. */
  follow(event: AgentEvent): boolean {
    const model = event.type === 'model_change' ? event.model : event.type === 'compaction' && event.rescue;
    if (model) this.inUse = model;
    return Boolean(model);
  }

  models(chosen: string | undefined): ModelsOfRun {
    const isSame = chosen === this.firstChoice || chosen === this.firstModel;
    return { inUse: this.inUse, next: isSame ? undefined : chosen };
  }

  stop(cause: StopCause): Promise<void> {
    this.stopper.abort(new Error(REASONS[cause]));
    return this.ended;
  }
}
