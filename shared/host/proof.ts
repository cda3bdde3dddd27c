// Puts the checks, the experiments and the prover together, for a run or for a change that is already made.
import { join } from 'node:path';
import type { Experiment } from '../proof/assess';
import { Checks, type CheckOptions } from '../proof/checks';
import { Prover, type ProverOptions } from '../proof/prover';
import type { FileChange } from '../protocol/outcome';
import { earlierContent } from '../workspace/git';
import { Experiments, experimentsFolder } from './experiment';

export interface ProofOptions
  extends CheckOptions, Pick<ProverOptions, 'required' | 'changes' | 'isTampered' | 'wayOut'> {
  /** The folder of earlier contents. */
  store: string;
  /** Whether a person has this file open, so that it must not change under them. */
  isOpen?: (file: string) => boolean;
}

interface Proving {
  checks: Checks;
  prover: Prover;
  /** Does `run` with these changes taken back. Undefined if that cannot be done safely. */
  without: <Value>(changes: FileChange[], run: () => Promise<Value>) => Promise<Value | undefined>;
}

export function startProof(options: ProofOptions): Proving {
  const { config, workspace, store, emit, isOpen } = options;
  const { root } = workspace;
  const warn = (message: string): void => emit({ type: 'warning', message });
  const experiments = new Experiments(root, experimentsFolder(store), warn);
  const checks = new Checks(options);
  const earlier: ProverOptions['earlierContent'] = (path, hash) => earlierContent(store, root, path, hash);

  const without: Proving['without'] = async (changes, run) => {
    const olds = [];
    for (const { path, before } of changes) olds.push(before === null ? null : await earlier(path, before));
    const value = await experiments.without(changes, olds, run);
    if (changes.length > 0) checks.noteProgram();
    return value;
  };

  const experiment: Experiment = async (parts) => {
    const changes = parts.map(({ change }) => change);
    const olds: (Buffer | null | undefined)[] = [];
    for (const part of parts) olds.push(await part.earlier());
    const started = Date.now();
    const runs = await workspace.during({ actor: 'check', command: config.checks.join('; ') }, () =>
      changes.some(({ path }) => isOpen?.(join(root, path)))
        ? undefined
        : experiments.without(changes, olds, () => checks.tryAll()),
    );
    if (runs)
      emit({
        type: 'experiment',
        paths: changes.map(({ path }) => path),
        passed: runs.every(({ passed }) => passed),
        duration_ms: Date.now() - started,
      });
    return runs;
  };

  return { checks, prover: new Prover({ ...options, checks, earlierContent: earlier, experiment }), without };
}
