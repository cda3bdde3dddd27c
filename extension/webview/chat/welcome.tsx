import type { VNode } from 'preact';
import { post } from './host';
import { Icon } from './parts';

const TIPS = [
  ['mention', 'Type @ to attach a file, the selection or the problems.'],
  ['map', 'Choose Plan below to agree on a plan before anything changes.'],
  ['comment', 'Type during a run to steer it.'],
] as const;

export function Welcome({ hasModel }: { hasModel: boolean }): VNode {
  return (
    <div class="welcome">
      <Icon name="pulse" tone="busy" />
      <h1>What shall we work on?</h1>
      <p class="muted">
        Headway edits and runs your code, and pauses for you when it stops getting anywhere.
      </p>
      {hasModel ? (
        <ul class="muted">
          {TIPS.map(([icon, tip]) => (
            <li class="line">
              <Icon name={icon} />
              {tip}
            </li>
          ))}
        </ul>
      ) : (
        <button class="button primary" onClick={() => post({ type: 'chooseModel' })}>
          Choose a model
        </button>
      )}
      <button class="link" onClick={() => post({ type: 'history' })}>
        Resume an earlier session
      </button>
    </div>
  );
}
