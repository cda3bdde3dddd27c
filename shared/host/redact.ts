import type { AgentEvent } from '../protocol/events';

/** The fields that hold free text. Ids, kinds and signatures must stay as they are. */
const FREE_TEXT = new Set(
  'text system arguments subject diff command output message reason result content evidence plan tool_input'.split(
    ' ',
  ),
);

export function redactEvent(event: AgentEvent, redact: (text: string) => string): AgentEvent {
  const visit = (value: unknown, isText: boolean): unknown => {
    if (typeof value === 'string') return isText ? redact(value) : value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => visit(item, isText));
    const copy: Record<string, unknown> = { ...value };
    for (const key in copy) copy[key] = visit(copy[key], isText || FREE_TEXT.has(key));
    return copy;
  };
  const safe = visit(event, false) as AgentEvent;
  if (safe.type !== 'reply' || event.type !== 'reply') return safe;
  const reasoning = safe.reasoning.map((thought, index) =>
    thought.text === event.reasoning[index]?.text ? thought : { ...thought, redacted: true },
  );
  return { ...safe, reasoning };
}
