// What an answer must satisfy, as a list of verifiers. None of them asks a model or takes its word.
import type { Workspace } from '../workspace/workspace';

/** A final answer, and the circumstances in which it was given. */
export interface Answer {
  agent: string;
  text: string;
  /** Whether it is the user's answer, and not a subagent's report. */
  isMain: boolean;
  /** Whether the agent's work has written to the workspace. */
  wrote: boolean;
  /** Whether the session has tried work, in this run or an earlier one, that no success has covered. */
  owesProof: boolean;
  planning: boolean;
  /** Whether a person reads it as it comes. */
  watched: boolean;
}

export interface Objection {
  /** One sentence without its full stop. */
  what: string;
  /** What the model needs to see, such as a check's output. */
  detail?: string;
  /** What the model should do, if not simply put it right. */
  advice?: string;
  /** A `minor` one sends an answer back only once while the checks pass. A `note` is only shown. */
  weight?: 'minor' | 'note';
  /** The run ends as blocked at once. A model that may not give up learns to cheat. */
  blocks?: boolean;
}

export interface Verifier {
  name: 'checks' | 'protected' | 'proof' | 'format' | 'hooks' | 'claims' | 'todos';
  appliesTo(answer: Answer): boolean;
  /** Empty if the answer may stand. */
  verify(answer: Answer): Objection[] | Promise<Objection[]>;
}

export interface Verification {
  objections: Objection[];
  /** For each verifier that applied, whether it had no objection. */
  passed: Partial<Record<Verifier['name'], boolean>>;
}

/** Runs the verifiers that apply, one after another. */
export async function verify(verifiers: readonly Verifier[], answer: Answer): Promise<Verification> {
  const { objections, passed }: Verification = { objections: [], passed: {} };
  for (const verifier of verifiers) {
    if (!verifier.appliesTo(answer)) continue;
    const found = await verifier.verify(answer);
    passed[verifier.name] = found.length === 0;
    // A changed protected file is named first, since it voids what the checks say.
    objections.splice(verifier.name === 'protected' ? 0 : objections.length, 0, ...found);
  }
  return { objections, passed };
}

/** A person who only asked a question does not want to wait for the test suite. */
export const claimsWork = ({ isMain, planning, wrote, owesProof, watched }: Answer): boolean =>
  isMain && !planning && (wrote || owesProof || !watched);

const LISTED = 10;

/** The first ten, and how many more there are. */
export function listed(items: readonly string[]): string {
  const more = items.length > LISTED ? ` and ${items.length - LISTED} more` : '';
  return items.slice(0, LISTED).join(', ') + more;
}

interface ProtectedFiles extends Verifier {
  /** Those that differed when it last looked. */
  paths: string[];
  verify(): Promise<Objection[]>;
}

/** List it after the checks, since a check can run code that the model wrote. */
export function protectedFiles(workspace: Pick<Workspace, 'tampered'>): ProtectedFiles {
  return {
    name: 'protected',
    paths: [],
    appliesTo: claimsWork,
    async verify() {
      this.paths = await workspace.tampered();
      return this.paths.length > 0
        ? [{ what: `Protected files must be put back as they were: ${listed(this.paths)}` }]
        : [];
    },
  };
}

/** A form that the final answer must have. */
export interface AnswerFormat {
  /** For the system prompt. */
  instruction: string;
  read(text: string): { value: unknown } | { problem: string };
}

export function fitsFormat(format: AnswerFormat | undefined): Verifier {
  return {
    name: 'format',
    appliesTo: ({ isMain }) => isMain,
    verify({ text }) {
      const read = format?.read(text);
      return read && 'problem' in read
        ? [{ what: 'The answer does not fit the schema', detail: read.problem }]
        : [];
    },
  };
}

/** `ask` runs the user's Stop hooks with these fields of their input. */
export function stopHooks(ask: (fields: object) => Promise<{ block?: string }>): Verifier {
  let objectedLast = false;
  return {
    name: 'hooks',
    appliesTo: ({ isMain }) => isMain,
    async verify({ text }) {
      const { block } = await ask({ stop_hook_active: objectedLast, last_assistant_message: text });
      objectedLast = block !== undefined;
      return block === undefined ? [] : [{ what: 'A Stop hook objects', detail: block }];
    },
  };
}
