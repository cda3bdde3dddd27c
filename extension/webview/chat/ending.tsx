import type { VNode } from 'preact';
import type { Proof } from '../../../shared/protocol/proof';
import { levelSentence } from '../../../shared/views/chat-ending';
import type { EndingItem } from '../../../shared/views/chat-items';
import { checkWords } from '../../../shared/views/proof-words';
import { counted, duration } from '../../../shared/views/words';
import { focusComposer } from './composer';
import { post } from './host';
import { Coded, FileLink, Fold, Icon } from './parts';

const ICONS = { good: 'pass', warn: 'warning', bad: 'error', muted: 'info' };

function Evidence({ checks, concerns, notes }: Proof): VNode {
  return (
    <ul class="evidence" aria-label="Proof">
      {checks.map((check) => (
        <li class="line">
          <Icon name="beaker" tone={check.after?.passed === false ? 'bad' : 'muted'} />
          <div class="verbatim">
            <code>{check.command}</code>
            <div>{checkWords(check)}</div>
          </div>
        </li>
      ))}
      {concerns.map(({ message, paths }) => (
        <li class="line">
          <Icon name="warning" tone="warn" />
          <div class="verbatim">
            <span class="unseen">Concern: </span>
            <Coded text={message} />
            {paths.map((path) => (
              <button class="link change" onClick={() => post({ type: 'showChange', path })}>
                Show the change to {path}
              </button>
            ))}
          </div>
        </li>
      ))}
      {notes.map((note) => (
        <li class="line muted">
          <Icon name="info" />
          <div class="verbatim">
            <Coded text={note} />
          </div>
        </li>
      ))}
    </ul>
  );
}

function retry(): void {
  post({ type: 'retry' });
  // The button goes once the run starts, and would take the focus with it.
  focusComposer();
}

function Remedies({ ending, result }: EndingItem): VNode {
  return (
    <p class="buttons">
      <button class="button" onClick={retry}>
        Retry
      </button>
      {result?.fault === 'key' && (
        <button class="link" onClick={() => post({ type: 'setKey' })}>
          Set the API key
        </button>
      )}
      {ending === 'error_provider' && (
        <button class="link" onClick={() => post({ type: 'chooseModel' })}>
          Change the model
        </button>
      )}
    </p>
  );
}

export function Ending(item: EndingItem): VNode {
  const { ending, title, tone, reason, canRetry, isPast, result } = item;
  const files = result?.files_changed ?? [];
  return (
    <div class={`ending ending-${tone}`}>
      <div class="line">
        <Icon name={tone === 'muted' && ending !== 'success' ? 'stop-circle' : ICONS[tone]} tone={tone} />
        <span class="label">{title}</span>
        {result && result.num_turns > 0 && (
          <span class="clip muted">
            {counted(result.num_turns, 'turn')} · {duration(result.duration_ms)}
          </span>
        )}
      </div>
      {[reason, levelSentence(item)].filter(Boolean).map((text) => (
        <p class="verbatim">
          <Coded text={text} />
        </p>
      ))}
      {result?.proof && <Evidence {...result.proof} />}
      {canRetry && !isPast && <Remedies {...item} />}
      {files.length > 0 && (
        <Fold head={<span class="muted">{counted(files.length, 'file')} changed</span>}>
          {files.map((path) => (
            <div>
              <FileLink path={path} />
            </div>
          ))}
        </Fold>
      )}
    </div>
  );
}
