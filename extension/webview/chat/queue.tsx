import type { VNode } from 'preact';
import { splitAttachments } from '../../../shared/views/chat-attachments';
import type { Queued } from '../../chat/live';
import { focusComposer } from './composer';
import { post } from './host';
import { IconButton } from './parts';
import { useSettled } from './settled';

export function Queue({ queued }: { queued: Queued[] }): VNode {
  const settled = useSettled(queued);
  function withdraw(id: number, toEdit: boolean): void {
    post({ type: 'withdraw', id, toEdit });
    focusComposer();
  }
  return (
    <>
      {queued.map(({ id, text: whole, images }) => {
        const { text, attached } = splitAttachments(whole);
        const count = attached.length + images;
        return (
          <div key={id} class="user queued" role="group" aria-label="Queued message">
            <div class="verbatim">{text}</div>
            <div class="queued-foot">
              <span class="receipt">Queued for the next turn{count > 0 && `, with ${count} attached`}</span>
              <IconButton icon="edit" label="Edit" onClick={() => withdraw(id, true)} />
              <IconButton
                icon="trash"
                label="Remove"
                disabled={!settled}
                onClick={() => withdraw(id, false)}
              />
            </div>
          </div>
        );
      })}
    </>
  );
}
