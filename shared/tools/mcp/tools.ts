import type { Tool as Declaration } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { messageOf } from '../../protocol/errors';
import type { Outcome } from '../../protocol/outcome';
import { shorten } from '../../workspace/output-clip';
import { defineTool, failed, type Tool } from '../tool';
import type { Connection } from './connection';
import { claimName } from './names';
import { outcomeOf } from './result';

/** The server checks them against its own schema. */
const Arguments = z.record(z.string(), z.unknown());

type Redact = (text: string) => string;

export function toolsOf(connections: Connection[], redact: Redact): Tool[] {
  const taken = new Set<string>();
  return connections.flatMap((connection) =>
    [...new Map(connection.declarations.map((declared) => [declared.name, declared])).values()]
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((declared) =>
        toolOf(claimName(connection.name, declared.name, taken), declared, connection, redact),
      ),
  );
}

function toolOf(name: string, declared: Declaration, connection: Connection, redact: Redact): Tool {
  return defineTool({
    name,
    aliases: [],
    description: declared.description ?? declared.name,
    schema: Arguments,
    parameters: declared.inputSchema,
    access: () => ({ kind: 'external', readOnly: declared.annotations?.readOnlyHint === true }),
    subject: (args) => JSON.stringify(args),
    async run(args, { signal, takesImages, outputLimit, keepOutput }) {
      let outcome: Outcome;
      try {
        outcome = outcomeOf(await connection.call(declared.name, args, signal), takesImages);
      } catch (error) {
        signal.throwIfAborted();
        outcome = failed(messageOf(error));
      }
      // Redacted first, since a cut could leave half of a secret.
      return { ...outcome, text: shorten(redact(outcome.text), outputLimit, keepOutput) };
    },
  });
}
