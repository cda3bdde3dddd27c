// ATIF forbids unknown keys, so all that is ours goes under `extra`.
import { version } from '../../package.json';
import type { Entry } from '../../shared/protocol/entry';
import type { EventOf } from '../../shared/protocol/events';
import { isObject, parseJson } from '../../shared/protocol/json';
import type { ToolCall, Usage } from '../../shared/protocol/messages';
import type { Result } from '../../shared/protocol/result';
import { MAIN_AGENT } from '../../shared/protocol/stream';

type Fields = Record<string, unknown>;

interface Step extends Fields {
  source: 'system' | 'user' | 'agent';
  message: string;
  observation?: { results: Fields[] };
  extra?: Fields & { guard?: Fields[] };
}

interface Thread {
  steps: Step[];
  /** The step of the latest turn, to which results and findings belong. */
  turn?: Step;
  /** The call that started a subagent. */
  callId?: string;
}

const without = (value: object, ...keys: string[]): Fields =>
  Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));

function metricsOf(usage: Usage, cost: number | null, prefix = ''): Fields {
  return {
    [`${prefix}prompt_tokens`]: Math.round(usage.input_tokens),
    [`${prefix}completion_tokens`]: Math.round(usage.output_tokens),
    [`${prefix}cached_tokens`]: Math.round(usage.cache_read_tokens),
    [`${prefix}cost_usd`]: cost ?? undefined,
    extra: { cache_write_tokens: usage.cache_write_tokens },
  };
}

/** Arguments must be an object, whatever the model wrote. */
function toolCallOf({ id, name, arguments: text }: ToolCall): Fields {
  const parsed = parseJson(text);
  return { tool_call_id: id, function_name: name, arguments: isObject(parsed) ? parsed : { _raw: text } };
}

/** Folds a run's events into one trajectory for each agent. */
export class Trajectories {
  private readonly threads = new Map<string, Thread>();
  private readonly findings: Fields[] = [];
  private start?: EventOf<'run_start'>;
  private model?: string;

  add({ event, at }: Entry): void {
    if (event.type === 'run_start') {
      this.start = event;
      this.model = event.model;
    }
    const thread = this.thread('agent' in event ? event.agent : MAIN_AGENT);
    const { turn } = thread;
    const push = (step: Step): Step => {
      const numbered = { step_id: thread.steps.length + 1, timestamp: new Date(at).toISOString(), ...step };
      thread.steps.push(numbered);
      return numbered;
    };
    switch (event.type) {
      case 'agent_start':
        thread.callId = event.call_id;
        push({ source: 'system', message: event.system, extra: { tools: event.tools } });
        return;
      case 'user':
        push({ source: 'user', message: event.text });
        if (event.skill) push({ source: 'system', message: event.skill, extra: { note: 'host' } });
        return;
      case 'note':
        push({ source: 'system', message: event.text, extra: { note: event.source } });
        return;
      case 'reply': {
        const step = push(this.stepOf(event));
        if (event.purpose === 'turn') thread.turn = step;
        return;
      }
      case 'tool_result':
        if (turn) (turn.observation ??= { results: [] }).results.push(this.observationOf(event));
        return;
      case 'guard':
        this.findings.push(without(event, 'type'));
        if (turn?.extra) (turn.extra.guard ??= []).push(without(event, 'type', 'agent'));
        return;
      case 'progress':
        if (turn?.extra) turn.extra.progress = without(event, 'type', 'agent', 'turn');
        return;
      case 'model_change':
        this.model = event.model;
        return;
      case 'compaction': {
        this.model = event.rescue ?? this.model;
        const context_management = { type: 'compaction', boundary: 'replace' };
        const extra = { context_management, ...without(event, 'type', 'agent', 'text') };
        push({ source: 'system', message: event.text, extra });
        return;
      }
      default:
    }
  }

  whole(result: Result): Fields {
    const { session_id, usage, total_cost_usd } = result;
    const { steps } = this.thread(MAIN_AGENT);
    // A trajectory needs a step, and a run can end before its first.
    if (steps.length === 0) steps.push({ step_id: 1, source: 'system', message: result.reason });
    const trajectoryOf = ([name, thread]: [string, Thread]): Fields => ({
      schema_version: 'ATIF-v1.7',
      session_id,
      trajectory_id: this.idOf(name),
      agent: { name: 'headway', version, model_name: this.start?.model },
      steps: thread.steps,
    });
    const subagents = [...this.threads].filter(([name]) => name !== MAIN_AGENT).map(trajectoryOf);
    return {
      ...trajectoryOf([MAIN_AGENT, { steps }]),
      subagent_trajectories: subagents.length > 0 ? subagents : undefined,
      final_metrics: { ...metricsOf(usage, total_cost_usd, 'total_'), total_steps: steps.length },
      extra: {
        result: without(result, 'type', 'session_id', 'usage', 'total_cost_usd'),
        guard: { mode: this.start?.guard_mode, findings: this.findings },
      },
    };
  }

  private idOf(agent: string): string {
    return [this.start?.session_id, agent].filter(Boolean).join('/');
  }

  private thread(agent: string): Thread {
    const thread = this.threads.get(agent) ?? { steps: [] };
    this.threads.set(agent, thread);
    return thread;
  }

  private stepOf({ text, reasoning, calls, usage, cost_usd, turn, purpose, stop }: EventOf<'reply'>): Step {
    return {
      source: 'agent',
      model_name: this.model,
      message: text,
      reasoning_content: reasoning.map((part) => part.text).join('\n') || undefined,
      tool_calls: calls.length > 0 ? calls.map(toolCallOf) : undefined,
      metrics: metricsOf(usage, cost_usd),
      extra: { turn, purpose, stop },
    };
  }

  private observationOf(result: EventOf<'tool_result'>): Fields {
    const [subagent] = [...this.threads].find(([, { callId }]) => callId === result.call_id) ?? [];
    return {
      source_call_id: result.call_id,
      content: result.text,
      subagent_trajectory_ref: subagent === undefined ? undefined : [{ trajectory_id: this.idOf(subagent) }],
      extra: without(result, 'type', 'agent', 'turn', 'call_id', 'text', 'images', 'diff'),
    };
  }
}
