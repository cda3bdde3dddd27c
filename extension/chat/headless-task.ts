import { type Config, PROVIDER_NAMES } from '../../shared/config/schema';
import type { AgentEvent } from '../../shared/protocol/events';
import { MAIN_AGENT } from '../../shared/protocol/stream';
import { shellLine } from '../../shared/workspace/quote';

/** All that the person has said, each answer with what it answers. */
function requestIn(events: readonly AgentEvent[]): string[] {
  const subjects = new Map<string, string>();
  const noted = (text: string, images = 0): string =>
    images > 0 ? `${text}\n\n(An image went with this, and is not in this file.)` : text;
  return events.flatMap((event) => {
    if (event.type === 'tool_start') subjects.set(event.call_id, event.subject);
    if (event.type === 'user' && event.agent === MAIN_AGENT)
      return noted([event.text, event.skill ?? []].flat().join('\n\n'), event.images?.length);
    if (event.type !== 'tool_result' || !event.said) return [];
    const subject = subjects.get(event.call_id) ?? '';
    const said = noted(event.said.text, event.said.images);
    if (event.kind === 'blocked') return `Rejected: ${event.tool} ${subject}\nReason: ${said}`;
    return event.tool === 'ask_user'
      ? `Question: ${subject}\nAnswer: ${said}`
      : `On an earlier plan: ${said}`;
  });
}

/** A plan alone leaves out why, so the request that led to it goes along. */
export function taskFileOf(events: readonly AgentEvent[], plan: string): string {
  const request = requestIn(events).join('\n\n');
  return `Carry out the plan below.\n\n# The request\n\n${request}\n\n# The plan\n\n${plan}\n`;
}

interface HandOver {
  runner: string;
  root: string;
  taskFile: string;
  config: Config;
  events: readonly AgentEvent[];
  /** Rules beyond the configured ones. */
  allow: string[];
}

/** The editor's settings do not reach the runner, so those that bound or judge the work become flags. */
export function headlessCommand(
  { runner, root, taskFile, config, events, allow }: HandOver,
  platform: NodeJS.Platform,
): string {
  const start = events.findLast((event) => event.type === 'run_start');
  // The editor's own models cannot be reached from outside it.
  const model = PROVIDER_NAMES.some((name) => name === start?.provider) ? start : undefined;
  const isGuess = model?.provider === 'openai' && config.provider === undefined;
  const flags: Record<string, string | number | string[] | undefined> = {
    cwd: root,
    'task-file': taskFile,
    'permission-mode': 'accept-edits',
    // Chat completions may have been a guess, which the runner must be as free to correct.
    provider: isGuess ? undefined : model?.provider,
    model: model?.model,
    'base-url': model && config.baseUrl,
    'fallback-model': model && config.fallbackModel,
    'api-key-command': model && config.apiKeyCommand,
    allow: [...new Set([...config.permissions.allow, ...allow])],
    deny: config.permissions.deny,
    'disallowed-tools': config.tools.disallowed,
    'allowed-tools': config.tools.allowed,
    check: config.checks,
    protect: config.protect,
    'max-turns': config.budget.maxTurns,
    'max-total-tokens': config.budget.maxTotalTokens,
    'max-cost': config.budget.maxCost,
    timeout: config.budget.timeout,
  };
  const words = Object.entries(flags).flatMap(([flag, values]) =>
    [values ?? []].flat().flatMap((value) => [`--${flag}`, String(value)]),
  );
  if (config.sandbox.enabled) words.push('--sandbox');
  return shellLine(['node', runner, ...words], platform === 'win32' ? 'powershell' : 'posix');
}
