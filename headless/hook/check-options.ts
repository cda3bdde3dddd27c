// The options with which a hook holds answers to checks, for `hook install` and for the command that it writes.
import { UsageError } from '../../shared/protocol/errors';
import type { Arguments, Option } from '../options';

const DEFAULT_SECONDS = 1800;
const MAX_SECONDS = 86_400;
const group = 'Holding answers to your checks';

// prettier-ignore
export const CHECK_OPTIONS = {
  check: { group, value: 'COMMAND', key: 'checks', kind: 'list', help: 'Must pass once the agent has changed files. Repeatable.' },
  protect: { group, value: 'GLOB', key: 'protect', kind: 'list', help: 'These files must be as the agent found them. Repeatable.' },
  require: { group, value: 'LEVEL', key: 'require', help: 'The proof that an answer needs: proven, passing or doubtful.' },
  timeout: { group, value: 'SECONDS', help: `How long all checks and experiments for one answer may take. Default: ${DEFAULT_SECONDS}.` },
} satisfies Record<string, Option>;

export type CheckArguments = Arguments<keyof typeof CHECK_OPTIONS>;

export function secondsOf({ given }: CheckArguments): number {
  const text = given.timeout?.at(-1) ?? String(DEFAULT_SECONDS);
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_SECONDS) return Number(text);
  throw new UsageError(
    `--timeout must be a whole number from 1 to ${MAX_SECONDS}, not ${JSON.stringify(text)}.`,
  );
}
