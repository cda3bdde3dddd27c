// For a host with a person present: a bad value is reported and left out, and all that stands beside it is kept.
import { join } from 'node:path';
import type { Node } from 'jsonc-parser';
import { messageOf } from '../protocol/errors';
import { isObject } from '../protocol/json';
import { readEnvironment } from './environment';
import { checkSyntax, readConfigText, treeOf } from './file';
import { headwayHome } from './home';
import { isList, type KeyPath, type Layer, merge, valueAt } from './layer';
import { optionalFile, WORKSPACE_CONFIG } from './load';
import { Config } from './schema';
import { withoutTrust } from './trust';
import { explain, keyOf, type Locate } from './validate';

export interface Problem {
  message: string;
  /** What was left out; empty where that may be anything. */
  path: KeyPath;
  source: { file: string } | 'environment' | 'user settings' | 'workspace settings';
}

export interface LenientSources {
  root: string;
  env: NodeJS.ProcessEnv;
  trusted: boolean;
  userSettings: unknown;
  /** These come with the checkout, so they need trust as its file does. */
  workspaceSettings: unknown[];
  /** Why an item of the list with this dotted key cannot be used, if it cannot. */
  itemProblem: (key: string, item: string) => string | undefined;
}

/** How deep a thing lies that is used whole or not at all: a command without one argument is another command. */
const WHOLE_AT: Record<string, number> = { mcpServers: 2, prices: 2, hooks: 3 };
const NAME_LISTS = ['permissions.allow', 'permissions.deny', 'tools.allowed', 'tools.disallowed'];

/** Of a key that is given twice, both lists or both sections count. */
function joined(earlier: unknown, later: unknown): unknown {
  if (isList(earlier) && isList(later)) return [...earlier, ...later];
  if (!isObject(earlier) || !isObject(later)) return later;
  const entries = Object.entries(later).map(([key, value]) => [key, joined(earlier[key], value)] as const);
  return { ...earlier, ...Object.fromEntries(entries) };
}

function valueOf({ type, children = [], value }: Node): unknown {
  if (type === 'array') return children.map(valueOf);
  if (type !== 'object') return value;
  const section: Layer = {};
  for (const [name, child] of children.map((property) => property.children ?? [])) {
    const key = String(name?.value);
    if (child && key !== '__proto__') section[key] = joined(section[key], valueOf(child));
  }
  return section;
}

function without(value: unknown, lost: Set<string>, path: KeyPath = []): unknown {
  const stays = (key: PropertyKey): boolean => !lost.has(JSON.stringify([...path, key]));
  if (isList(value))
    return value.flatMap((item, at) => (stays(at) ? [without(item, lost, [...path, at])] : []));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([key]) => stays(key));
  return Object.fromEntries(entries.map(([key, item]) => [key, without(item, lost, [...path, key])]));
}

class Reader {
  readonly problems: Problem[] = [];
  /** The user's own file may also be the workspace's. */
  private lastFile?: string;

  constructor(private readonly itemProblem: LenientSources['itemProblem']) {}

  layer(written: unknown, locate: Locate, source: Problem['source']): Layer {
    const found = [...this.badValues(written, locate), ...this.badItems(written, locate)];
    this.problems.push(...found.map((problem) => ({ ...problem, source })));
    const kept = without(written, new Set(found.map(({ path }) => JSON.stringify(path))));
    // The schema looks at some values only once their parts are valid.
    return !isObject(kept) ? {} : found.length > 0 ? this.layer(kept, locate, source) : kept;
  }

  file(file: string): Layer {
    const report = (error: unknown): void =>
      void this.problems.push({ message: messageOf(error), path: [], source: { file } });
    try {
      const real = optionalFile(file);
      if (real === undefined || real === this.lastFile) return {};
      this.lastFile = real;
      const text = readConfigText(file);
      try {
        checkSyntax(text, file);
      } catch (error) {
        report(error);
      }
      const parsed = treeOf(text, file);
      return parsed ? this.layer(valueOf(parsed.tree), parsed.locate, { file }) : {};
    } catch (error) {
      report(error);
      return {};
    }
  }

  private badValues(written: unknown, locate: Locate): Omit<Problem, 'source'>[] {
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

  private badItems(written: unknown, locate: Locate): Omit<Problem, 'source'>[] {
    return NAME_LISTS.flatMap((key) => {
      const items = valueAt(written, key.split('.'));
      return (isList(items) ? items : []).flatMap((item, at) => {
        const problem = typeof item === 'string' && item.trim() && this.itemProblem(key, item.trim());
        const path = [...key.split('.'), at];
        return problem ? [{ message: `${locate(path)}: ${problem}`, path }] : [];
      });
    });
  }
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

/** The layers of `loadConfig`, with the editor's settings last. Never throws. `skipped` waits for trust. */
export function loadLeniently(sources: LenientSources): {
  config: Config;
  problems: Problem[];
  skipped: string[];
} {
  const { root, env, trusted } = sources;
  const reader = new Reader(sources.itemProblem);
  const setting: Locate = (path) => `The setting ${keyOf(['headway', ...path])}`;
  const own = reader.file(join(headwayHome(env), 'config.json'));
  const variables = readEnvironment(env, (layer, locate) => reader.layer(layer, locate, 'environment'));
  const user = reader.layer(sources.userSettings, setting, 'user settings');

  const skipped = new Set<string>();
  const admit = (written: Layer): Layer => {
    if (trusted) return written;
    const admitted = withoutTrust(written, merge(own, user));
    for (const key of admitted.skipped) skipped.add(key);
    return admitted.layer;
  };
  const file = admit(reader.file(join(root, WORKSPACE_CONFIG)));
  const settings = sources.workspaceSettings.map((it) =>
    admit(reader.layer(it, setting, 'workspace settings')),
  );

  const config = structuredClone(
    Config.parse(merge(own, file, variables, user, ...settings), { jitless: true }),
  );
  makeUpFor(reader.problems, config);
  return { config, problems: reader.problems, skipped: [...skipped] };
}
