// In the editor a person is present: a bad value is reported and left out, and all that stands beside it is kept.
import { isList, type KeyPath, type Layer, valueAt } from '../../shared/config/layer';
import {
  type Checker,
  type ConfigSources,
  loadConfig,
  type LoadedConfig,
  type Source,
} from '../../shared/config/load';
import { Config } from '../../shared/config/schema';
import { explain, keyOf, type Locate } from '../../shared/config/validate';
import { parseRule } from '../../shared/policy/rules';
import { messageOf } from '../../shared/protocol/errors';
import { isObject } from '../../shared/protocol/json';
import { toolName } from '../../shared/tools/registry';

export interface Problem {
  message: string;
  /** What was left out; empty where that may be anything. */
  path: KeyPath;
  source: Source;
}

/** How deep a thing lies that is used whole or not at all: a command without one argument is another command. */
const WHOLE_AT: Record<string, number> = { mcpServers: 2, prices: 2, hooks: 3 };
const NAME_LISTS = ['permissions.allow', 'permissions.deny', 'tools.allowed', 'tools.disallowed'];

function without(value: unknown, lost: Set<string>, path: KeyPath = []): unknown {
  const stays = (key: PropertyKey): boolean => !lost.has(JSON.stringify([...path, key]));
  if (isList(value))
    return value.flatMap((item, at) => (stays(at) ? [without(item, lost, [...path, at])] : []));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([key]) => stays(key));
  return Object.fromEntries(entries.map(([key, item]) => [key, without(item, lost, [...path, key])]));
}

/** Why an item of the list with this dotted key cannot be used, if it cannot. */
export function itemProblem(key: string, item: string): string | undefined {
  if (key.startsWith('tools.'))
    return item.startsWith('mcp__') || toolName(item) ? undefined : `there is no tool named ${item}.`;
  try {
    parseRule(item, toolName);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function badValues(written: unknown, locate: Locate): Omit<Problem, 'source'>[] {
  const issues = Config.safeParse(written, { jitless: true }).error?.issues ?? [];
  return issues
    .flatMap<(typeof issues)[number]>((issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map((key) => ({ ...issue, keys: [key] })) : issue,
    )
    .map((issue) => {
      const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys] : issue.path;
      const depth = keyOf(path).startsWith('guard.repeat.thresholds') ? 3 : WHOLE_AT[String(path[0])];
      return { message: explain(issue, written, locate).join(' '), path: path.slice(0, depth) };
    });
}

function badItems(written: unknown, locate: Locate): Omit<Problem, 'source'>[] {
  return NAME_LISTS.flatMap((key) => {
    const items = valueAt(written, key.split('.'));
    return (isList(items) ? items : []).flatMap((item, at) => {
      const problem = typeof item === 'string' && item.trim() && itemProblem(key, item.trim());
      const path = [...key.split('.'), at];
      return problem ? [{ message: `${locate(path)}: ${problem}`, path }] : [];
    });
  });
}

function mayBeDenyRule({ path }: Problem): boolean {
  return path.length === 0 || (path[0] === 'permissions' && path[1] !== 'allow' && path[1] !== 'mode');
}

/** Changes `config` to what is safe without the lost values, and tells of it in their messages. */
function makeUpFor(problems: Problem[], { guard, permissions }: Config): void {
  const asksLess = permissions.mode !== 'default' && permissions.mode !== 'plan';
  for (const problem of problems) {
    if (keyOf(problem.path) === 'guard.repeat.thresholds') {
      guard.repeat.enabled = false;
      problem.message += ' Until that is fixed, repeated calls are not watched.';
    } else if (asksLess && mayBeDenyRule(problem)) {
      permissions.mode = 'default';
      problem.message += ' A deny rule may be lost, so the permission mode is "default".';
    }
  }
}

/** Never throws. */
export function loadLeniently(sources: ConfigSources): LoadedConfig & { problems: Problem[] } {
  const problems: Problem[] = [];
  const checker: Checker = {
    layer(written, locate, source): Layer {
      const found = [...badValues(written, locate), ...badItems(written, locate)];
      problems.push(...found.map((problem) => ({ ...problem, source })));
      const kept = without(written, new Set(found.map(({ path }) => JSON.stringify(path))));
      // The schema looks at some values only once their parts are valid.
      return !isObject(kept) ? {} : found.length > 0 ? checker.layer(kept, locate, source) : kept;
    },
    badFile: (error, file) => void problems.push({ message: messageOf(error), path: [], source: { file } }),
  };
  // The schema's defaults are shared, and must not be changed.
  const loaded = structuredClone(loadConfig(sources, checker));
  makeUpFor(problems, loaded.config);
  return { ...loaded, problems };
}
