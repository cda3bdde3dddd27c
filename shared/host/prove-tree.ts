// What the checks prove of the change in a git working tree, whoever made it.
import { join } from 'node:path';
import { headwayHome } from '../config/home';
import type { Config } from '../config/schema';
import { contentStore } from '../journal/journal';
import { Baseline } from '../proof/baseline';
import { listed } from '../proof/verifiers';
import { UsageError } from '../protocol/errors';
import type { AgentEvent } from '../protocol/events';
import type { FileChange } from '../protocol/outcome';
import type { Proof } from '../protocol/proof';
import { blobId, Contents } from '../workspace/contents';
import { tryRead } from '../workspace/files';
import { changedOutside, changesSince, mergeBase, type TreeChanges } from '../workspace/git-changes';
import { pathMatcher, tryLocate } from '../workspace/path-pattern';
import { Workspace } from '../workspace/workspace';
import { withCheckShell } from './check-shell';
import { awaitLock, experimentsFolder, recoverExperiments, topOf, tryLock } from './experiment';
import { tidyAfterChecks } from './leftovers';
import { startProof } from './proof';

const OUTPUT_LIMIT = 100_000;

export interface TreeOptions {
  /** The workspace's real path. */
  root: string;
  /** The change is that since the merge base with this. */
  base: string;
  config: Config;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Is told of checks and warnings. */
  emit: (event: AgentEvent) => void;
  /** Files that the host itself writes, which are no part of the change. */
  ownFiles?: string[];
  /** A person goes on working meanwhile, so new files may well be theirs, and stay. */
  isWatched?: boolean;
}

export interface TreeProof {
  proof: Proof;
  /** Why the change is not accepted. Empty if it is. */
  objections: string[];
  /** Their earlier contents are in the store. */
  changes: FileChange[];
}

/** Throws a `UsageError` if there is no check, no repository or no such base. */
export async function proveTree(options: TreeOptions): Promise<TreeProof> {
  const { root, config, env, signal, emit, ownFiles = [] } = options;
  if (config.checks.length === 0) throw new UsageError('proof needs a command to run: --check COMMAND.');
  const home = headwayHome(env);
  const store = contentStore(home);
  const folder = experimentsFolder(store);
  const warn = (message: string): void => emit({ type: 'warning', message });
  const base = await mergeBase(root, options.base);
  const own = [home, ...ownFiles].flatMap((path) => tryLocate(root, path)?.relative ?? []);
  const contents = new Contents(store);
  const read = async (): Promise<TreeChanges> => {
    const { changes, unread } = await changesSince(root, base, contents);
    const isOwn = (path: string): boolean => own.some((name) => `${path}/`.startsWith(`${name}/`));
    return { changes: changes.filter(({ path }) => !isOwn(path)), unread };
  };

  const unlock = await awaitTurn(root, join(folder, 'trees'), signal, warn);
  try {
    await recoverExperiments({ root, store, warn, signal });
    const tree = await read();
    // A check may write over work that no commit holds.
    for (const { path, after } of tree.changes) {
      const content = after && tryRead(join(root, path));
      if (content) contents.keep(content);
    }
    const outside = base ? await changedOutside(root, base) : 0;
    const notes = [
      !base && 'The repository has no commit, so every file counts as new.',
      tree.changes.length + tree.unread.length === 0 &&
        `No file differs from ${options.base}. To judge commits, name where they start with --base.`,
      tree.unread.length > 0 &&
        `These differ too, but stayed as they are for every check: ${listed(tree.unread)}.`,
      outside > 0 && `Changes outside this folder stayed as they are for every check (files: ${outside}).`,
    ].filter((note) => note !== false);
    try {
      const judged = await judge(options, store, tree);
      judged.proof.notes.push(...notes);
      return judged;
    } finally {
      const known = new Set(tree.changes.map(({ path }) => path));
      const now = (await read()).changes.filter(({ path }) => !options.isWatched || known.has(path));
      tidyAfterChecks({ root, folder, contents, before: tree.changes, now }).forEach(warn);
    }
  } finally {
    unlock();
  }
}

/** One proof at a time in a repository, since each would see the files that the other takes back. */
async function awaitTurn(
  root: string,
  locks: string,
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<() => void> {
  const id = blobId(Buffer.from(topOf(root)));
  const unlock = tryLock(locks, id);
  if (!unlock) warn('Waiting for another proof in this repository to end.');
  return unlock ?? awaitLock(locks, id, signal);
}

async function judge(
  options: TreeOptions,
  store: string,
  { changes, unread }: TreeChanges,
): Promise<TreeProof> {
  const { root, config, signal, ownFiles } = options;
  const baseline = new Baseline();
  const emit = (event: AgentEvent): void => {
    baseline.observe(event);
    options.emit(event);
  };
  const matchers = config.protect.map((pattern) => pathMatcher(root, pattern, 'deny'));
  const tampered = [...changes.map(({ path }) => path), ...unread].filter((path) =>
    matchers.some((matches) => matches(join(root, path))),
  );
  return withCheckShell(options, async (shell) => {
    const workspace = new Workspace({
      root,
      store,
      protect: [],
      own: ownFiles,
      confined: config.sandbox.enabled,
    });
    const { checks, prover, without } = startProof({
      ...{ config, workspace, shell, store, signal, emit, baseline, required: config.require },
      outputLimit: () => OUTPUT_LIMIT,
      changes: () => changes,
      isTampered: () => tampered.length > 0,
    });
    const start = await without(changes, (recalled) =>
      checks.baseline(recalled).finally(() => shell.close()),
    );
    const found = await checks.verify();
    // What a check left running would keep the experiments from being made.
    await shell.close();
    found.push(...(await prover.verify()));
    const objections = found.filter(({ weight }) => !weight).map(({ what }) => `${what}.`);
    if (tampered.length > 0) objections.push(`Protected files have changed: ${listed(tampered)}.`);
    const proof = prover.proof();
    if (!start.value) proof.notes.push('The change could not be taken back, so the checks ran only with it.');
    if (start.why && !proof.notes.includes(start.why)) proof.notes.push(start.why);
    return { proof, objections, changes };
  });
}
