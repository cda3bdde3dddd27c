import type { VNode } from 'preact';
import { focusComposer } from './composer';
import { post } from './host';

function accept(): void {
  post({ type: 'useTestCommand' });
  // The button goes once the check is set, and would take the focus with it.
  focusComposer();
}

export function CheckOffer({ command }: { command: string }): VNode {
  return (
    <div class="check-offer">
      <p class="muted">No check is set, so nothing shows whether the work is done.</p>
      <button class="button" onClick={accept}>
        Use {command} as the check
      </button>
    </div>
  );
}
