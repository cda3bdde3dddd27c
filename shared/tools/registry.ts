import * as z from 'zod';
import { UsageError } from '../protocol/errors';
import type { ToolSpec } from '../protocol/messages';
import { agentTool } from './agent';
import { BUILTIN_TOOLS } from './builtin';
import type { Tool } from './tool';

/** The tools of one agent. What the model is offered and what a call can reach are the same list. */
export class Registry {
  private described?: ToolSpec[];

  constructor(private readonly tools: readonly Tool[]) {}

  get names(): string[] {
    return this.tools.map(({ name }) => name);
  }

  get specs(): ToolSpec[] {
    return (this.described ??= this.tools.map(describe));
  }

  find(nameOrAlias: string): Tool | undefined {
    return this.tools.find(({ name, aliases }) => name === nameOrAlias || aliases.includes(nameOrAlias));
  }

  /** A subagent starts no subagent and never needs a person. */
  forSubagent(): Registry {
    return new Registry(this.tools.filter((tool) => tool !== agentTool && !tool.needsPerson));
  }
}

function describe({ name, description, schema }: Tool): ToolSpec {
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

function resolve(names: string[], list: string): string[] {
  return names.map((name) => {
    const known = toolName(name);
    if (known) return known;
    throw new UsageError(
      `The ${list} tools name "${name}", which is no tool. The tools: ${EVERY_TOOL.names.join(', ')}.`,
    );
  });
}

/** The main agent's tools. Those that need a person exist only when one is watching. */
export function createRegistry(choice: ToolChoice, watched: boolean): Registry {
  const allowed = choice.allowed && resolve(choice.allowed, 'allowed');
  const disallowed = resolve(choice.disallowed, 'disallowed');
  const isChosen = ({ name }: Tool): boolean =>
    (allowed?.includes(name) ?? true) && !disallowed.includes(name);
  const chosen = BUILTIN_TOOLS.filter((tool) => isChosen(tool) && (watched || !tool.needsPerson));
  const has = (name: string): boolean => chosen.some((tool) => tool.name === name);
  return new Registry(chosen.filter(({ needs }) => needs === undefined || has(needs)));
}
