// Puts the checks, the experiments and the prover together, for a run or for a change that is already made.
import { Checks, type CheckOptions } from '../proof/checks';
import { Prover, type ProverOptions } from '../proof/prover';
import type { FileChange } from '../protocol/outcome';
import { earlierContent } from '../workspace/git';
import { Experiments } from './experiment';

interface ProofOptions extends CheckOptions, Pick<ProverOptions, 'required' | 'changes' | 'isTampered'> {
  /** The folder of earlier contents. */
  store: string;
  /** A person is at work in the same folder. */
  watched: boolean;
}

interface Proving {
  checks: Checks;
  prover: Prover;
  /** Does `run` with these changes taken back. Undefined if that cannot be done safely. */
  without: <Value>(changes: FileChange[], run: () => Promise<Value>) => Promise<Value | undefined>;
}

export function startProof(options: ProofOptions): Proving {
  const { config, workspace, shell, store, watched, emit } = options;
  const { root } = workspace;
  const warn = (message: string): void => emit({ type: 'warning', message });
  const experiments = new Experiments(root, `${store}.experiments`, warn);
  experiments.recover();
  const checks = new Checks(options);
  const without: Proving['without'] = async (changes, run) => {
    // A person or a job would see the files change under them.
    if (watched || shell.busy) return undefined;
    const olds = [];
    for (const { path, before } of changes)
      olds.push(before === null ? null : await earlierContent(store, root, path, before));
    return experiments.without(changes, olds, run);
  };
  const passesWithout: ProverOptions['passesWithout'] = (changes) =>
    workspace.during({ actor: 'check', command: config.checks.join('; ') }, async () => {
      const passes = await without(changes, () => checks.tryAll());
      // What the checks build must again come from the files as they are.
      if (passes !== undefined) await checks.tryAll();
      return passes;
    });
  const prover = new Prover({ ...options, checks, fingerprint: () => workspace.fingerprint, passesWithout });
  return { checks, prover, without };
}
