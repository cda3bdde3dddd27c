// Puts the checks, the experiments and the prover together, for a run or for a change that is already made.
import { join } from 'node:path';
import { Checks, type CheckOptions } from '../proof/checks';
import { Prover, type ProverOptions, type Trial } from '../proof/prover';
import type { FileChange } from '../protocol/outcome';
import { earlierContent } from '../workspace/git';
import { Experiments, experimentsFolder } from './experiment';
import { currentLender } from './swap/lender';

export interface ProofOptions
  extends CheckOptions, Pick<ProverOptions, 'required' | 'changes' | 'isTampered' | 'wayOut'> {
  /** The folder of earlier contents. */
  store: string;
  /** Whether this file is in use, so that it must not be swapped. An editor is asked through its `Lender` instead. */
  isOpen?: (file: string) => boolean;
}

/** It must end soon after the signal fires. */
type Recallable<Value> = (recalled?: AbortSignal) => Promise<Value>;

interface Proving {
  checks: Checks;
  prover: Prover;
  /** Does `run` with these changes taken back. */
  without: <Value>(changes: FileChange[], run: Recallable<Value>) => Promise<Trial<Value>>;
}

export function startProof(options: ProofOptions): Proving {
  const { config, workspace, store, signal, emit, isOpen } = options;
  const { root } = workspace;
  const warn = (message: string): void => emit({ type: 'warning', message });
  const experiments = new Experiments(root, experimentsFolder(store), warn);
  const checks = new Checks(options);
  const earlier: ProverOptions['earlierContent'] = (path, hash) => earlierContent(store, root, path, hash);

  async function swapped<Value>(
    changes: FileChange[],
    olds: (Buffer | null | undefined)[],
    run: Recallable<Value>,
  ): Promise<Trial<Value>> {
    const files = changes.map(({ path }) => join(root, path));
    const loan = await currentLender()?.(files);
    if (typeof loan === 'string') return { why: loan };
    if (!loan && files.some((file) => isOpen?.(file))) return {};
    const recalled = loan?.recalled;
    const trial: Trial<Value> = {};
    const begin = (): Promise<Value> => ((trial.began = true), run(recalled));
    try {
      trial.value = await experiments.without(changes, olds, begin, recalled);
    } catch (error) {
      if (signal.aborted || !recalled?.aborted) throw error;
    } finally {
      await loan?.end();
    }
    return trial.value === undefined && recalled?.aborted
      ? { ...trial, why: String(recalled.reason) }
      : trial;
  }

  const without: Proving['without'] = async (changes, run) => {
    const olds = [];
    for (const { path, before } of changes) olds.push(before === null ? null : await earlier(path, before));
    const trial = await swapped(changes, olds, run);
    if (changes.length > 0) checks.noteProgram();
    return trial;
  };

  const experiment: ProverOptions['experiment'] = async (parts) => {
    const changes = parts.map(({ change }) => change);
    const olds: (Buffer | null | undefined)[] = [];
    for (const part of parts) olds.push(await part.earlier());
    const started = Date.now();
    const trial = await workspace.during({ actor: 'check', command: config.checks.join('; ') }, () =>
      swapped(changes, olds, (recalled) => checks.tryAll(recalled)),
    );
    if (trial.value)
      emit({
        type: 'experiment',
        paths: changes.map(({ path }) => path),
        passed: trial.value.every(({ passed }) => passed),
        duration_ms: Date.now() - started,
      });
    return trial;
  };

  return { checks, prover: new Prover({ ...options, checks, earlierContent: earlier, experiment }), without };
}
