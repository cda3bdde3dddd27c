import { join } from 'node:path';
import { headwayHome } from '../../shared/config/home';
import { Config } from '../../shared/config/schema';
import { startProof } from '../../shared/host/proof';
import { contentStore } from '../../shared/journal/journal';
import { listed } from '../../shared/proof/verifiers';
import { UsageError } from '../../shared/protocol/errors';
import type { FileChange } from '../../shared/protocol/outcome';
import type { Level, Proof } from '../../shared/protocol/proof';
import { changesSince } from '../../shared/workspace/git';
import { pathMatcher } from '../../shared/workspace/path-pattern';
import { Shell } from '../../shared/workspace/shell';
import { Workspace } from '../../shared/workspace/workspace';
import { exitCodeOf } from '../exit-codes';
import { describeOptions, type Option, parseOptions, wantsJson } from '../options';
import { harmless, jsonLine } from '../output/harmless';
import { complain, stdout } from '../output/streams';
import { proofWords } from '../output/summary';
import { workspaceAt } from '../run/workspace';

const OUTPUT_LIMIT = 100_000;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

// prettier-ignore
const OPTIONS = {
  check: { group: 'Proof', value: 'COMMAND', help: 'Must pass. Repeatable.' },
  base: { group: 'Proof', value: 'REF', help: 'Judge the change since the merge base with this. Default: HEAD.' },
  protect: { group: 'Proof', value: 'GLOB', help: 'These files must be as they were. Repeatable.' },
  require: { group: 'Proof', value: 'LEVEL', help: 'The lowest level that exits with 0: proven, passing or doubtful.' },
  cwd: { group: 'Proof', short: 'C', value: 'DIR', help: 'The workspace. Default: the current folder.' },
  'output-format': { group: 'Output', value: 'FORMAT', help: 'text (the default) or json.' },
  help: { group: 'Output', short: 'h', help: 'Show this help.' },
} satisfies Record<string, Option>;

const HELP = `Says what the checks prove of the change in a git working tree, whoever made it. It calls no model.
It takes the change back while it runs the checks on the old files, so do not edit meanwhile.
Exits with 5 if a check fails, failing tests were dropped or the level is below --require.

Usage: headless-runner proof --check COMMAND [options]
`;

interface Request {
  root: string;
  base: string;
  checks: string[];
  protect: string[];
  required: Level | undefined;
}

async function judge(
  { root, base, checks: commands, protect, required }: Request,
  signal: AbortSignal,
): Promise<{ proof: Proof; objections: string[] }> {
  const config = Config.parse({ checks: commands });
  const store = contentStore(headwayHome(process.env));
  const shell = new Shell({
    root,
    env: process.env,
    passEnv: [],
    defaultTimeout: config.checkTimeout,
    secrets: [],
  });
  const workspace = new Workspace({ root, store, protect: [] });
  const matchers = protect.map((pattern) => pathMatcher(root, pattern, 'deny'));
  let changes: FileChange[] = [];
  let stage = 0;
  const tampered = (): string[] =>
    changes.map(({ path }) => path).filter((path) => matchers.some((matches) => matches(join(root, path))));
  // First, since it mends what a killed experiment left.
  const { checks, prover, without } = startProof({
    ...{ config, workspace, shell, store, signal, required, watched: false },
    emit: (event) => event.type === 'warning' && complain(event.message),
    outputLimit: () => OUTPUT_LIMIT,
    callCount: () => stage,
    changes: () => changes,
    isTampered: () => Promise.resolve(tampered().length > 0),
  });
  try {
    changes = await changesSince(root, base);
    const hasBaseline = (await without(changes, () => checks.baseline())) !== undefined;
    stage = changes.length;
    const found = [...(await checks.verify()), ...(await prover.verify())];
    const objections = found.filter(({ weight }) => !weight).map(({ what }) => `${what}.`);
    if (tampered().length > 0) objections.push(`Protected files have changed: ${listed(tampered())}.`);
    const proof = prover.proof();
    if (!hasBaseline) proof.notes.push('The change could not be taken back, so the checks ran only with it.');
    return { proof, objections };
  } finally {
    await shell.close();
  }
}

export async function execute(args: string[]): Promise<number> {
  const { given, positionals } = parseOptions(OPTIONS, args);
  if (given.help) {
    stdout.write(`${HELP}\n${describeOptions(OPTIONS)}\n`);
    return 0;
  }
  const { check: checks = [], protect = [] } = given;
  if (positionals.length > 0) throw new UsageError(`Unexpected argument ${JSON.stringify(positionals[0])}.`);
  if (checks.length === 0 || checks.some((check) => !check.trim()))
    throw new UsageError('proof needs a command to run: --check COMMAND.');
  const level = Config.shape.require.safeParse(given.require?.at(-1));
  if (!level.success) throw new UsageError('--require must be proven, passing or doubtful.');
  const asJson = wantsJson(given['output-format']?.at(-1));
  const root = workspaceAt(given.cwd?.at(-1));
  const request = { root, base: given.base?.at(-1) ?? 'HEAD', checks, protect, required: level.data };

  // A signal must not end the process while files are taken back.
  const interrupt = new AbortController();
  for (const name of SIGNALS) process.on(name, () => interrupt.abort(name));
  try {
    const { proof, objections } = await judge(request, interrupt.signal);
    const said = new Set([...objections, ...proof.concerns.map(({ message }) => message), ...proof.notes]);
    stdout.write(
      asJson
        ? jsonLine({ type: 'proof', ...proof })
        : `${harmless([proofWords(proof), ...said].join('\n'))}\n`,
    );
    return exitCodeOf(objections.length > 0 ? 'error_unverified' : 'success', false);
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    return exitCodeOf('error_interrupted', false, interrupt.signal.reason as NodeJS.Signals);
  }
}
