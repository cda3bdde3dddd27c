import type { Image } from '../protocol/messages';
import type { Outcome } from '../protocol/outcome';
import type { CallToApprove } from '../protocol/prompts';
import type { ProposedEdit, Question } from '../tools/tool';

export interface ApprovalRequest extends CallToApprove {
  edit?: ProposedEdit;
}

/** `rules` allows the request's rules for the session; storing them for good is the host's job. */
export type Approval = { answer: 'once' | 'rules' } | { answer: 'reject'; reason: string; images?: Image[] };

/** `plan` is the text as the person left it. */
export type PlanReview =
  { approved: true; plan: string } | { approved: false; plan: string; comments: string; images?: Image[] };

export type PauseChoice =
  { choice: 'continue' | 'rescue' | 'retry' | 'stop' } | { choice: 'hint'; text: string; images?: Image[] };

/**
 * The surface: a host that has someone watching passes one of these, and all else follows from that.
 * Each question may wait for ever, and rejects when the signal fires.
 */
export interface Person {
  ask(question: Question, signal: AbortSignal): Promise<{ text: string; images?: Image[] }>;
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval>;
  reviewPlan(plan: string, signal: AbortSignal): Promise<PlanReview>;
  /** The guard would have ended an unattended run for this reason. */
  pause(reason: string, signal: AbortSignal): Promise<PauseChoice>;
  /** All the rules that they allow now beyond the configuration, where they can also take one back. */
  granted?(): string[];
  /** The text of a file in which they have typed without saving. */
  unsavedText?(path: string): string | undefined;
  /** Whether they have a file open, so that no experiment may swap it. */
  isOpen?(path: string): boolean;
  /** Saves what they have typed in a file, so that an edit builds on it. Throws if that fails. */
  saveBuffer?(path: string): Promise<void>;
  /** Called before a file tool's write. What it returns is called after, for words to add to the result. */
  watchEdit?(path: string): (signal: AbortSignal) => Promise<string | undefined>;
}

/** An outcome whose text quotes the person, with what they said kept apart for the views. */
export function withSaid(outcome: Outcome, text: string, images: Image[] = []): Outcome {
  if (!text.trim() && images.length === 0) return outcome;
  return { ...outcome, ...(images.length > 0 && { images }), said: { text, images: images.length } };
}
