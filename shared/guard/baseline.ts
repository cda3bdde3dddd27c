// The errors that the checks showed before the work began. The model did not cause them, and knows of them.
import { complaintsIn } from './errors';
import { hash, type Key } from './keys';
import type { Step } from './steps';

/** Counts and positions change as some of the errors are fixed. */
const wordingOf = (complaint: string): Key => hash(complaint.replace(/[\d\W]+/g, ''));

export class Baseline {
  private readonly complaints = new Set<Key>();
  /** The errors that no call has met yet. */
  private readonly unmet = new Set<Key>();

  add(output: string): void {
    const complaints = complaintsIn(output);
    for (const complaint of complaints) this.complaints.add(wordingOf(complaint));
    this.unmet.add(hash(complaints.join('\n')));
  }

  /** Line by line, since the model may run a part of a check, cut its output short, or have fixed some of it. */
  mark(step: Step): Step {
    if (!step.error || step.status === 'denied' || this.complaints.size === 0) return step;
    const complaints = complaintsIn(step.result.text.slice(0, step.result.output_length));
    step.isOld =
      complaints.length > 0 && complaints.every((complaint) => this.complaints.has(wordingOf(complaint)));
    step.confirmsBaseline = step.isOld && this.unmet.delete(hash(complaints.join('\n'))) && step.newResult;
    if (step.confirmsBaseline) step.newResult = false;
    return step;
  }
}
