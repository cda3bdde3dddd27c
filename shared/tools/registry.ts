import * as z from 'zod';
import { UsageError } from '../protocol/errors';
import type { ToolSpec } from '../protocol/messages';
import { agentTool } from './agent';
import { BUILTIN_TOOLS } from './builtin';
import type { Tool } from './tool';

/** The tools of one agent. What the model is offered and what a call can reach are the same list. */
export class Registry {
  private described?: ToolSpec[];
  private size?: number;

  constructor(private readonly tools: readonly Tool[]) {}

  get names(): string[] {
    return this.tools.map(({ name }) => name);
  }

  get specs(): ToolSpec[] {
    return (this.described ??= this.tools.map(describe));
  }

  /** The size of `specs` in a request. */
  get characters(): number {
    return (this.size ??= JSON.stringify(this.specs).length);
  }

  find(nameOrAlias: string): Tool | undefined {
    return this.tools.find(({ name, aliases }) => name === nameOrAlias || aliases.includes(nameOrAlias));
  }

  /** A subagent starts no subagent and never needs a person. */
  forSubagent(): Registry {
    return new Registry(this.tools.filter((tool) => tool !== agentTool && !tool.needsPerson));
  }
}

function describe({ name, description, schema, parameters: given }: Tool): ToolSpec {
  if (given) return { name, description, parameters: given };
  const parameters: Record<string, unknown> = z.toJSONSchema(schema, {
    io: 'input',
    // Bounds are checked here anyway; in the prompt they only cost tokens.
    override: ({ jsonSchema }) => {
      for (const bound of ['minLength', 'minimum', 'maximum', 'exclusiveMinimum', 'maxItems'])
        Reflect.deleteProperty(jsonSchema, bound);
    },
  });
  delete parameters.$schema;
  return { name, description, parameters };
}

const EVERY_TOOL = new Registry(BUILTIN_TOOLS);

/** The name of a tool of any surface, given that or an alias. */
export function toolName(nameOrAlias: string): string | undefined {
  return EVERY_TOOL.find(nameOrAlias)?.name;
}

export interface ToolChoice {
  allowed?: string[];
  disallowed: string[];
}

/** The configured MCP servers, and the tools of those that started. */
export interface ExternalTools {
  servers: string[];
  tools: Tool[];
}

/** `mcp__SERVER` stands for all of that server's tools, and `mcp` for those of every server. */
function resolve(names: string[], list: string, { servers, tools }: ExternalTools): string[] {
  const external = tools.map(({ name }) => name);
  return names.flatMap((name) => {
    const found = toolName(name) ?? external.find((other) => other === name);
    if (found !== undefined) return found;
    if (name === 'mcp' && servers.length > 0) return external;
    for (const prefix of servers.map((server) => `mcp__${server}__`)) {
      const served = external.filter((other) => other.startsWith(prefix));
      // What a server that did not start would have offered is unknown.
      if (prefix === `${name}__` || (name.startsWith(prefix) && served.length === 0)) return served;
    }
    const known = [...EVERY_TOOL.names, ...external].join(', ');
    throw new UsageError(`The ${list} tools name "${name}", which is no tool. The tools: ${known}.`);
  });
}

/** The main agent's tools. Those that need a person exist only when one is watching. */
export function createRegistry(choice: ToolChoice, watched: boolean, external: ExternalTools): Registry {
  const allowed = choice.allowed && resolve(choice.allowed, 'allowed', external);
  const disallowed = resolve(choice.disallowed, 'disallowed', external);
  const isChosen = ({ name }: Tool): boolean =>
    (allowed?.includes(name) ?? true) && !disallowed.includes(name);
  const chosen = [...BUILTIN_TOOLS, ...external.tools].filter(
    (tool) => isChosen(tool) && (watched || !tool.needsPerson),
  );
  const has = (name: string): boolean => chosen.some((tool) => tool.name === name);
  return new Registry(chosen.filter(({ needs }) => needs === undefined || has(needs)));
}
