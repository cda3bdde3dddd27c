// Proof within a run: when the baseline is taken, and which changes an answer must answer for.
import type { Run } from '../agent/agent';
import type { PlanMode } from '../agent/plan';
import type { Config } from '../config/schema';
import type { Policy } from '../policy/policy';
import type { Checks } from '../proof/checks';
import type { Prover } from '../proof/prover';
import { protectedFiles, type Verifier } from '../proof/verifiers';
import type { FileChange } from '../protocol/outcome';
import { asItIs } from './drift';
import { type ProofOptions, startProof } from './proof';

interface RunProofOptions extends Omit<ProofOptions, 'required' | 'changes' | 'isTampered'> {
  config: Config;
  policy: Policy;
  plan: PlanMode;
  inform: (text: string) => void;
}

export interface RunProof extends Readonly<Run['proof']> {
  checks: Checks;
  prover: Prover;
  verifiers: Verifier[];
  /** Does nothing in plan mode, or a second time. */
  takeBaseline: () => Promise<void>;
  /** Judges the files of a run that ended without an answer. */
  judge: () => Promise<void>;
}

export function proveRun(options: RunProofOptions): RunProof {
  const { config, workspace, baseline, policy, plan, inform } = options;
  const guarded = protectedFiles(workspace);
  // The record does not say what became of a file between two runs.
  const earlier = new Set(baseline.changes().map(({ path }) => path));
  const changes = (): FileChange[] =>
    baseline
      .changes()
      .map((change) => (earlier.has(change.path) ? asItIs(workspace.root, change) : change))
      .filter(({ before, before_mode, after, after_mode }) => before !== after || before_mode !== after_mode);
  const isTampered = (): boolean => guarded.paths.length > 0;
  const { checks, prover } = startProof({ ...options, required: config.require, changes, isTampered });

  let taking: Promise<void> | undefined;
  const needsBaseline = (): boolean => config.checks.length > 0 && !config.skipBaseline && !plan.isOn;
  const takeBaseline = async (): Promise<void> => {
    if (needsBaseline()) await (taking ??= checks.baseline().then((notices) => notices.forEach(inform)));
  };
  // "Why does it fail?" may be answered while a check fails, but the level must then say so.
  const reviewer: Verifier = {
    name: 'proof',
    appliesTo: (answer) => answer.isMain && !answer.planning && !checks.appliesTo(answer),
    verify: () => checks.review().then(() => []),
  };
  return {
    checks,
    prover,
    verifiers: [checks, guarded, prover, reviewer],
    takeBaseline,
    isOwed: () => baseline.isOwed,
    async beforeCall(tool, access) {
      // Nobody wants to wait for the test suite before a command that plan mode would allow, as it only reads.
      const mayWait =
        needsBaseline() && !taking && (await policy.decide(tool, access, 'plan')).verdict === 'allow';
      if (!mayWait) await takeBaseline();
      if (access.kind !== 'write') checks.noteProgram(access.kind === 'command' ? access.command : undefined);
    },
    async judge() {
      await checks.verify();
      await guarded.verify();
      await prover.verify();
    },
  };
}
