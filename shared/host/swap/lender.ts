// An editor has files open that an experiment would swap, so it is asked for them first.
// Its buffers belong to the whole process, whichever session or proof makes the experiment.

export interface Loan {
  /** Fires when the person wants one of the files. Its reason is a sentence for them. */
  recalled: AbortSignal;
  /** Call once the files are back. Never rejects. */
  end(): Promise<void>;
}

/** Takes real paths. A text is a refusal, and says why. */
export type Lender = (files: string[]) => Promise<Loan | string>;

let editor: Lender | undefined;

export const currentLender = (): Lender | undefined => editor;

export function setLender(lender: Lender | undefined): void {
  editor = lender;
}
